"""Shapes, layouts and dtypes, each beside its nearest neighbour on the fast path."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import anysize
import numpy as np
from peers.race import aligned, blank, noise

from .case import Case, data, name_of, with_last
from .detection import attention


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


def products(dtype: Any, batch: int, rows: int, depth: int, columns: int) -> Case:
    shapes = (rows, columns), (rows, depth), (depth, columns)
    out, a, b = (data((batch, *shape), dtype) for shape in shapes)
    name = f"{batch} products of {rows}x{depth}x{columns} {name_of(dtype)}"
    return Case(name, partial(anysize.matmul.bind, out, a, b), [], {})


def turned_weights(columns: int) -> Case:
    out, x = data((4, columns), np.uint8), data((4, 1024), np.uint8)
    weight, scale = data((1024, columns), np.int8).T, np.full(1, 1e-4, np.float32)
    bind = partial(anysize.linear_quantized.bind, out, x, weight, scale=scale)
    return Case(f"linear u8 4x1024x{columns}, weights transposed", bind, [], {})


def nearest(dtype: Any, metric: str, queries: int, depth: int) -> Case:
    results = blank(queries, 8), blank(queries, 8, dtype=np.int64)
    x, y = (data((count, depth), dtype) for count in (queries, 5000))
    name = f"knn {name_of(dtype)} {metric} {queries}x5000x{depth}"
    return Case(name, partial(anysize.knn.bind, *results, x, y, metric=metric), [], {})


def shrunk(channels: int) -> Case:
    out, image = (with_last(data((1, channels, side, side), np.uint8), 1) for side in (70, 200))
    name = f"resize u8 of {channels} channels"
    return Case(name, partial(anysize.resize.bind, out, image), [], {})


def pooled(channels: int) -> Case:
    shapes = (30, channels, 7, 7), (1, channels, 50, 50)
    out, image = (with_last(data(shape, np.float16), 1) for shape in shapes)
    boxes = aligned(np.sort(50 * noise(30, 2, 2), 1).reshape(30, 4))
    name = f"roi_align f16 of {channels} channels"
    return Case(name, partial(anysize.roi_align.bind, out, image, boxes, samples=2), [], {})


def nearest_gradient(channels: int) -> Case:
    grad_input, grad_out, image = (with_last(noise(1, channels, 64, 64), 1) for _ in range(3))
    grid = aligned(2 * noise(1, 64, 64, 2) - 1)
    tensors = grad_input, blank(*grid.shape), grad_out, image, grid
    bind = partial(anysize.grid_sample_backward.bind, *tensors, interpolation="nearest")
    return Case(f"nearest's gradient, {channels} channels", bind, [], {})


def masked_columns(columns: int) -> Case:
    mask = aligned(noise(1, columns) < 0.5)
    bind = partial(anysize.masked_fill.bind, noise(2000, columns), mask, 1.0)
    return Case(f"masked fill of 2000x{columns} by columns", bind, [], {})


def smaller_than_usual() -> Iterator[Case]:
    """Each has less work than its neighbour, and sizes that fill no whole vector or tile."""
    yield beside(products(np.float16, 2000, 3, 2, 2), products(np.float16, 2000, 3, 1, 2))
    for usual, odd in (16, 15), (64, 33):
        yield beside(products(np.float16, 1, 4, 999, usual), products(np.float16, 1, 4, 999, odd))
    yield beside(turned_weights(16), turned_weights(15))
    for dtype, metric, usual_sizes, odd_sizes in (
        (np.float16, "cosine", (1, 16), (1, 7)),
        (np.uint8, "hamming", (1, 8), (1, 4)),
        (np.uint8, "hamming", (4, 64), (4, 61)),
        (np.int8, "sqeuclidean", (12, 128), (11, 128)),
        (np.int8, "sqeuclidean", (8, 128), (8, 100)),
        (np.int8, "sqeuclidean", (12, 64), (12, 60)),
        (np.int8, "sqeuclidean", (40, 32), (40, 24)),
    ):
        yield beside(nearest(dtype, metric, *usual_sizes), nearest(dtype, metric, *odd_sizes))
    yield beside(shrunk(8), shrunk(5))
    yield from (beside(pooled(usual), pooled(odd)) for usual, odd in ((16, 12), (32, 31)))
    yield beside(attention(100, 8, 8, 4), attention(100, 8, 4, 4))
    yield beside(nearest_gradient(8), nearest_gradient(7))
    yield beside(masked_columns(64), masked_columns(48))


def cases() -> Iterator[Case]:
    yield beside(patches(with_grid=True), patches(with_grid=False))
    yield beside(quarter_turn(1000), quarter_turn(1024))
    for dtype in np.uint8, np.float32:
        yield from (beside(interleaved(4, dtype), interleaved(each, dtype)) for each in (5, 6, 7))
    for side in 2, 3, 4, 8, 16:
        yield beside(*(products(each, 2000, side, side, side) for each in (np.float32, np.float16)))
    yield from smaller_than_usual()
