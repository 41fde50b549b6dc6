"""Products: odd, tiny and skinny shapes, transposed operands, strides and dtypes."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import anysize
import numpy as np
import torch
from peers.narrow import quantized_linear
from peers.race import Side, blank

from .case import SUBNORMAL, Case, data, name_of, tensor, with_last


def matmul(
    shape: tuple[int, ...],
    turned: str = "",
    dtype: Any = np.float32,
    scale: float = 1,
    pitch: int = 0,
) -> Case:
    """The shape is [batch,] rows, depth, columns. `turned` names the transposed operands."""
    *batch, rows, depth, columns = shape
    a = data((*batch, rows, max(depth, pitch)), dtype, scale)[..., :depth]
    b = data((*batch, depth, max(columns, pitch)), dtype)[..., :columns]
    a, b = (with_last(m, -2) if name in turned else m for name, m in (("a", a), ("b", b)))
    out = blank(*batch, rows, columns, dtype=dtype)
    peers = {"torch": Side(partial(torch.matmul, tensor(a), tensor(b), out=tensor(out.copy())))}
    if dtype != np.float16:
        peers["NumPy"] = Side(partial(np.matmul, a, b, out=blank(*out.shape, dtype=dtype)))
    name = f"matmul {name_of(dtype)} {'x'.join(map(str, shape))}" + "".join(
        f" {m}.T" for m in turned
    )
    name += " subnormal" * (scale != 1) + f" rows {pitch} apart" * bool(pitch)
    return Case(name, partial(anysize.matmul.bind, out, a, b), [out], peers, tolerance=1e-2)


def quantized(*shape: int) -> Case:
    bind, out, peer = quantized_linear(*shape)
    return Case(f"linear u8 {'x'.join(map(str, shape))}", bind, [out], {"ORT": peer}, tolerance=0)


def cases() -> Iterator[Case]:
    shapes = [
        *((side,) * 3 for side in (3, 17, 33, 65, 127, 257, 512)),
        *((rows, 512, 512) for rows in (1, 2, 5, 13, 24)),
        *((512, 512, columns) for columns in (1, 3, 9, 17)),
        (1000, 3, 1000),
        (20000, 3, 3),
        *((side, 20000, side) for side in (2, 3, 4, 6)),
        (1, 100000, 1),
        (32, 8000, 32),
    ]
    for shape, turned in product(shapes, ("", "a", "b", "ab")):
        yield matmul(shape, turned)
    for side in (2, 3, 4, 8, 16, 24, 32, 48):
        yield matmul((40000 // side**2, side, side, side))
        yield matmul((40000 // side**2, side, side, side), "b")
    yield from (matmul((1, 4096, 4096), turned) for turned in ("", "b"))
    yield matmul((2000, 1, 64, 1))
    yield matmul((12, 197, 64, 197), "b")
    for sizes, dtype in product(
        ((1, 512, 512), (65,) * 3, (257,) * 3, (600, 8, 8, 8)), (np.float64, np.float16)
    ):
        yield matmul(sizes, dtype=dtype)
    yield matmul((257,) * 3, pitch=1024)
    yield matmul((257,) * 3, pitch=4096)
    yield matmul((127,) * 3, scale=SUBNORMAL)
    for rows, (depth, columns) in product((1, 3, 8, 50, 500), ((27, 32), (100, 10), (500, 300))):
        yield quantized(rows, depth, columns)
