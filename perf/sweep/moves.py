"""Masks of every density and layout, and copies between layouts and dtypes."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import anysize
import numpy as np
import torch
from peers.race import Side, aligned, blank, random

from .case import Case, data, name_of, tensor, with_last


def masked(
    call: str,
    dtype: Any,
    density: float,
    shape: tuple[int, ...] = (1000, 1001),
    mask_shape: tuple[int, ...] = (),
    turned: bool = False,
) -> Case:
    mine, theirs, numpys = (with_last(a, 0 if turned else -1) for a in [data(shape, dtype)] * 3)
    mask = aligned(random.random(mask_shape or shape) < density)
    whole = np.broadcast_to(mask, shape)
    compact = aligned(mine[whole][::-1])
    name = f"masked {call} {name_of(dtype)} {'x'.join(map(str, shape))} {density:.1%}"
    name += f" under {'x'.join(map(str, mask_shape))}" * bool(mask_shape) + " transposed" * turned
    if call == "select":
        peers = {
            "torch": Side(partial(torch.masked_select, tensor(theirs), tensor(mask))),
            "NumPy": Side(partial(numpys.__getitem__, whole)),
        }
        return Case(
            name, partial(anysize.masked_select.bind, compact, mine, mask), [compact], peers, 0
        )
    given = compact if call == "scatter" else 2
    peers = {
        "torch": Side(
            partial(
                getattr(tensor(theirs), f"masked_{call}_"),
                tensor(mask),
                tensor(compact) if call == "scatter" else 2,
            )
        ),
        "NumPy": Side(partial(numpys.__setitem__, whole, given), lambda _: [numpys]),
    }
    return Case(
        name, partial(getattr(anysize, f"masked_{call}").bind, mine, mask, given), [mine], peers, 0
    )


def copy(channels: int, source: Any, target: Any, from_last: bool, to_last: bool) -> Case:
    shape = (channels, 60, 3000 // channels)
    src = with_last(data(shape, np.uint8).astype(source), 0 if from_last else -1)
    dst, theirs, numpys = (
        with_last(blank(*shape, dtype=target), 0 if to_last else -1) for _ in range(3)
    )
    peers = {
        "torch": Side(partial(tensor(theirs).copy_, tensor(src))),
        "NumPy": Side(partial(np.copyto, numpys, src, "unsafe"), lambda _: [numpys]),
    }
    name = f"copy {channels} channels, {name_of(source)}{' last' * from_last}"
    name += f" to {name_of(target)}{' last' * to_last}"
    return Case(name, partial(anysize.copy.bind, dst, src), [dst], peers, 0)


def cases() -> Iterator[Case]:
    for call in ("scatter", "select", "fill"):
        for dtype, density in product(
            (np.uint8, np.float32, np.float64), (0.001, 0.02, 0.5, 0.98, 0.999)
        ):
            yield masked(call, dtype, density)
        yield masked(call, np.float32, 0.5, (7,))
        yield masked(call, np.float32, 0.5, (500, 501), turned=True)
        yield masked(call, np.float32, 0.5, (1024, 1024), turned=True)
        yield masked(call, np.float32, 0.5, (80000, 3), (80000, 1))
        yield masked(call, np.float32, 0.5, (80000, 3), (3,))
        yield masked(call, np.float32, 0.5, (4000, 64), (4000, 1))
    pairs: list[tuple[Any, Any]] = [
        (np.float32, np.float32),
        (np.uint8, np.uint8),
        (np.uint8, np.float32),
        (np.float32, np.uint8),
        (np.float16, np.float16),
        (np.float32, np.float16),
        (np.float64, np.float32),
    ]
    for (source, target), channels, from_last in product(pairs, (3, 50), (False, True)):
        yield copy(channels, source, target, from_last, not from_last)
    whole = np.bool_, np.uint8, np.int8, np.uint16, np.int16, np.int32, np.int64
    for source, target in product((*whole, np.float16, np.float32, np.float64), repeat=2):
        yield copy(3, source, target, False, False)
    kinds = np.bool_, np.uint8, np.int32, np.int64, np.float32, np.float64
    for source, target, from_last in product(kinds, kinds, (False, True)):
        if (source, target) not in pairs:
            yield copy(3, source, target, from_last, not from_last)
