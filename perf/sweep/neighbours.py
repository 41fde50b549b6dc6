"""Shapes, layouts and dtypes, each beside its nearest neighbour on the fast path."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import anysize
import numpy as np
from peers.race import aligned, blank, noise

from .case import Case, data, name_of, with_last


def beside(usual: Case, odd: Case) -> Case:
    return replace(odd, name=f"beside: {odd.name}", usual=usual)


def patches(with_grid: bool) -> Case:
    image, out = noise(1, 3, 240, 320), blank(2000, 3, 7, 7)
    theta = aligned(np.concatenate([noise(2000, 2, 2) / 30, noise(2000, 2, 1) - 0.5], 2))
    grid = blank(2000, 7, 7, 2)
    anysize.affine_grid(grid, theta)
    call, positions = (anysize.grid_sample, grid) if with_grid else (anysize.warp, theta)
    return Case("warp to 2000 patches of 7x7", partial(call.bind, out, image, positions), [], {})


def quarter_turn(side: int) -> Case:
    turn = np.array([[[0, 1, 0], [-1, 0, 0]]], np.float32)
    bind = partial(anysize.warp.bind, blank(1, 3, side, side), noise(1, 3, side, side), turn)
    return Case(f"a quarter turn of {side}x{side}", bind, [], {})


def interleaved(channels: int, dtype: Any) -> Case:
    image, out = (with_last(data((1, channels, 240, 320), dtype), 1) for _ in range(2))
    turn = np.array([[[0.9, 0.1, 0], [-0.1, 0.9, 0]]], np.float32)
    name = f"warp {name_of(dtype)} of {channels} channels"
    return Case(name, partial(anysize.warp.bind, out, image, turn), [], {})


def small_products(side: int, dtype: Any) -> Case:
    out, a, b = (data((2000, side, side), dtype) for _ in range(3))
    name = f"2000 products of {side}x{side} {name_of(dtype)}"
    return Case(name, partial(anysize.matmul.bind, out, a, b), [], {})


def cases() -> Iterator[Case]:
    yield beside(patches(with_grid=True), patches(with_grid=False))
    yield beside(quarter_turn(1000), quarter_turn(1024))
    for dtype in np.uint8, np.float32:
        yield from (beside(interleaved(4, dtype), interleaved(each, dtype)) for each in (5, 6, 7))
    for side in 2, 3, 4, 8, 16:
        yield beside(small_products(side, np.float32), small_products(side, np.float16))
