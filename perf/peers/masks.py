"""The masked workloads. Each side changes its own copy in place, where it can."""

from functools import partial
from typing import Any

import anysize
import numpy as np
import torch

from .race import Race, Row, Side, aligned, noise, random

LARGE = (4, 2, 16, 256, 128)


def scatter(dtype: Any, shape: tuple[int, ...], mask_shape: tuple[int, ...] | None = None) -> Race:
    data, mask = (
        aligned((100 * noise(*shape)).astype(dtype)),
        aligned(random.random(mask_shape or shape) < 0.5),
    )
    rows = mask[..., 0] if mask_shape else mask
    source, theirs = aligned(data[rows][::-1]), aligned(data)
    tensors = map(torch.from_numpy, (aligned(data), mask, source))
    sides = {
        "torch": Side(partial(torch.Tensor.masked_scatter_, *tensors)),
        "NumPy": Side(partial(theirs.__setitem__, rows, source), lambda _: [theirs]),
    }
    moved = source.nbytes + mask.nbytes + (source.nbytes if mask_shape else 2 * data.nbytes)
    return Race(
        Side(anysize.masked_scatter.bind(data, mask, source), lambda _: [data]),
        sides,
        moved,
        tolerance=0,
    )


def select() -> Race:
    data, mask = noise(*LARGE), aligned(random.random(LARGE) < 0.5)
    out = aligned(np.zeros_like(data[mask]))
    sides = {
        "torch": Side(
            partial(
                torch.masked_select,
                torch.from_numpy(data),
                torch.from_numpy(mask),
                out=torch.empty(out.shape),
            )
        ),
        "NumPy": Side(partial(data.__getitem__, mask)),
        "NumPy compress": Side(partial(np.compress, mask.ravel(), data)),
    }
    return Race(
        Side(anysize.masked_select.bind(out, data, mask), lambda _: [out]),
        sides,
        data.nbytes + mask.nbytes + out.nbytes,
        tolerance=0,
    )


def fill() -> Race:
    data, mask = noise(*LARGE), aligned(random.random(LARGE) < 0.5)
    theirs = aligned(data)
    sides = {
        "torch": Side(
            partial(torch.from_numpy(aligned(data)).masked_fill_, torch.from_numpy(mask), 2)
        ),
        "NumPy": Side(partial(np.putmask, theirs, mask, 2), lambda _: [theirs]),
    }
    return Race(
        Side(anysize.masked_fill.bind(data, mask, 2), lambda _: [data]),
        sides,
        2 * data.nbytes + mask.nbytes,
        tolerance=0,
    )


def copy() -> Race:
    data, source, mask = noise(*LARGE), noise(*LARGE), aligned(random.random(LARGE) < 0.5)
    theirs = aligned(data)
    chosen, given, kept = map(torch.from_numpy, (mask, source, aligned(data)))
    sides = {
        "torch": Side(partial(torch.where, chosen, given, kept, out=kept)),
        "NumPy": Side(partial(np.putmask, theirs, mask, source), lambda _: [theirs]),
    }
    return Race(
        Side(anysize.masked_copy.bind(data, mask, source), lambda _: [data]),
        sides,
        3 * data.nbytes + mask.nbytes,
        tolerance=0,
    )


ROWS = [
    Row("mask scatter f32 4x2x16x256x128", 8, partial(scatter, np.float32, LARGE)),
    Row("mask scatter i32 4x2x16x256x128", 8, partial(scatter, np.int32, LARGE)),
    Row("mask scatter f64 4x2x16x256x128", 4, partial(scatter, np.float64, LARGE)),
    Row("mask scatter f32 128x128", 4, partial(scatter, np.float32, (128, 128))),
    Row("mask select f32 4x2x16x256x128", 3, select),
    Row("mask fill f32 4x2x16x256x128", 8, fill),
    Row("mask copy f32 4x2x16x256x128", 1, copy),
    Row(
        "mask scatter f16 4x512x2048 by rows",
        0.9,
        partial(scatter, np.float16, (4, 512, 2048), (4, 512, 1)),
    ),
]
