"""The workloads of 8 and 16 bits."""

from collections.abc import Callable
from functools import partial
from typing import Any

import anysize
import faiss
import ml_dtypes
import numpy as np
import torch
from anysize import Array

from .race import Race, Row, Side, aligned, blank, noise, onnx_side, random


def quantized_linear(rows: int, depth: int, columns: int) -> tuple[Callable[..., Any], Array, Side]:
    """Our call to bind, its output, and ONNX Runtime's side. The weights have 7 bits, since without
    VNNI its sums saturate."""
    x = aligned(random.integers(0, 256, (rows, depth), np.uint8))
    weight = aligned(random.integers(-64, 64, (columns, depth), np.int8))
    out, scale = blank(rows, columns, dtype=np.uint8), np.full(1, 0.01 / depth**0.5, np.float32)
    one, zero = np.ones((), np.float32), np.full((), 128, np.uint8)
    constants: dict[str, Array] = {
        "x_scale": one,
        "x_zero": zero,
        "w": weight.T.copy(),
        "w_scale": scale,
    }
    constants |= {"w_zero": np.zeros((), np.int8), "y_scale": one, "y_zero": zero}
    options: dict[str, Any] = {"input_zero": 128, "output_zero": 128, "scale": scale}
    bind = partial(anysize.linear_quantized.bind, out, x, weight, **options)
    return bind, out, onnx_side("QLinearMatMul", {"x": x}, aligned(out), constants)


def quantized(rows: int, depth: int, columns: int) -> Race:
    bind, out, peer = quantized_linear(rows, depth, columns)
    traffic = rows * depth + depth * columns + rows * columns
    return Race(Side(bind(), lambda _: [out]), {"ORT": peer}, traffic, tolerance=0)


def in_bf16(side: int) -> Race:
    x, weight, out = (aligned(noise(side, side).astype(ml_dtypes.bfloat16)) for _ in range(3))
    a, b, c = (
        torch.from_numpy(each.view(np.int16)).view(torch.bfloat16)
        for each in (x, weight, aligned(out))
    )
    peer = Side(partial(torch.mm, a, b.T, out=c), lambda found: [found.float()])
    ours = Side(anysize.linear.bind(out, x, weight), lambda _: [out])
    return Race(ours, {"torch": peer}, 3 * x.nbytes, tolerance=1e-2)


def narrow_weights(side: int) -> Race:
    """Against our own f32, which has twice the bytes to read."""
    x, weight = noise(1, side), aligned(noise(side, side).astype(np.float16))
    out, wide = blank(1, side), blank(1, side)
    peer = Side(anysize.linear.bind(wide, x, aligned(weight.astype(np.float32))), lambda _: [wide])
    return Race(
        Side(anysize.linear.bind(out, x, weight), lambda _: [out]),
        {"f32 weights": peer},
        weight.nbytes,
    )


def knn(rows: int, columns: int, depth: int) -> Race:
    x, y = (aligned(random.integers(-128, 128, (n, depth), np.int8)) for n in (rows, columns))
    distances, indices = blank(rows, 10), blank(rows, 10, dtype=np.int64)
    index = faiss.IndexScalarQuantizer(depth, faiss.ScalarQuantizer.QT_8bit_direct_signed)
    index.add(y.astype(np.float32))
    peer = Side(partial(index.search, x.astype(np.float32), 10), lambda found: [found[0]])
    ours = anysize.knn.bind(distances, indices, x, y, metric="sqeuclidean")
    return Race(
        Side(ours, lambda _: [distances]), {"faiss": peer}, x.nbytes + y.nbytes, tolerance=0
    )


ROWS = [
    Row("linear u8 1x1024x1024", 1, partial(quantized, 1, 1024, 1024)),
    Row("linear u8 16x1024x1024", 0.9, partial(quantized, 16, 1024, 1024)),
    Row("linear u8 300x256x1024", 0.9, partial(quantized, 300, 256, 1024)),
    Row("linear bf16 1024x1024x1024", 0.9, partial(in_bf16, 1024)),
    Row("linear 1x4096x4096, f16 weights", 1.8, partial(narrow_weights, 4096)),
    Row("knn i8 1x200000x128, k = 10", 1.1, partial(knn, 1, 200000, 128)),
    Row("knn i8 2000x2000x128, k = 10", 3, partial(knn, 2000, 2000, 128)),
]
