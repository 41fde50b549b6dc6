"""The Linear and matrix product workloads."""

import ctypes
import ctypes.util
from functools import partial
from typing import Any

import anysize
import numpy as np
import torch
from anysize import Array

from .race import Race, Row, Side, aligned, blank, noise, onnx_side

ROW_MAJOR, AS_IS, TRANSPOSED = 101, 111, 112


def openblas_side(x: Array, weight: Array, bias: Array | None) -> Side:
    """The system's OpenBLAS, called directly."""
    library = ctypes.CDLL(ctypes.util.find_library("openblas"))
    (rows, depth), columns = x.shape, len(weight)
    out = blank(rows, columns)
    a, b, c = (ctypes.c_void_p(array.ctypes.data) for array in (x, weight, out))
    one, beta = ctypes.c_float(1), ctypes.c_float(bias is not None)
    if rows == 1:
        call = partial(
            library.cblas_sgemv, ROW_MAJOR, AS_IS, columns, depth, one, b, depth, a, 1, beta, c, 1
        )
    else:
        sizes = (rows, columns, depth)
        call = partial(
            library.cblas_sgemm,
            ROW_MAJOR,
            AS_IS,
            TRANSPOSED,
            *sizes,
            one,
            a,
            depth,
            b,
            depth,
            beta,
            c,
            columns,
        )

    def run() -> None:
        if bias is not None:
            out[...] = bias
        call()

    return Side(run, lambda _: [out])


def linear(rows: int, depth: int, columns: int) -> Race:
    x, weight, bias = noise(rows, depth), noise(columns, depth), noise(columns)
    out, theirs = blank(rows, columns), blank(rows, columns)
    tensors = [torch.from_numpy(array) for array in (bias, x, weight.T)]

    def with_numpy() -> Any:
        return np.add(np.matmul(x, weight.T, out=theirs), bias, out=theirs)

    sides = {
        "torch": Side(partial(torch.addmm, *tensors, out=torch.empty(rows, columns))),
        "ORT": onnx_side("Gemm", {"x": x}, aligned(out), {"w": weight, "b": bias}, transB=1),
        "NumPy": Side(with_numpy),
        "OpenBLAS": openblas_side(x, weight, bias),
    }
    ours = Side(anysize.linear.bind(out, x, weight, bias), lambda _: [out])
    return Race(ours, sides, x.nbytes + weight.nbytes + out.nbytes, rows * depth * columns)


def through_adapter(side: int) -> Race:
    x, weight, out = noise(side, side), noise(side, side), blank(side, side)
    ours = anysize.linear.bind(out, x, weight, context=anysize.Context(blas=True))
    sides = {"OpenBLAS": openblas_side(x, weight, None)}
    return Race(Side(ours, lambda _: [out]), sides, 3 * x.nbytes, side**3)


def linear_backward(rows: int, depth: int, columns: int) -> Race:
    grad_out, x, weight = noise(rows, columns), noise(rows, depth), noise(columns, depth)
    gradients = [blank(rows, depth), blank(columns, depth), blank(columns)]
    g, tx, tw = map(torch.from_numpy, (grad_out, x, weight))
    gx, gw, gb = (torch.empty(array.shape) for array in gradients)

    def with_torch() -> list[Any]:
        return [torch.mm(g, tw, out=gx), torch.mm(g.T, tx, out=gw), torch.sum(g, 0, out=gb)]

    ours = anysize.linear_backward.bind(
        gradients[0], gradients[1], gradients[2], grad_out, x, weight
    )
    moved = grad_out.nbytes + 2 * (x.nbytes + weight.nbytes)
    return Race(
        Side(ours, lambda _: gradients),
        {"torch": Side(with_torch, list)},
        moved,
        2 * rows * depth * columns,
    )


def batched(batch: int, side: int) -> Race:
    a, b, out = noise(batch, side, side), noise(batch, side, side), blank(batch, side, side)
    sides = {
        "torch": Side(
            partial(torch.bmm, torch.from_numpy(a), torch.from_numpy(b), out=torch.empty(out.shape))
        ),
        "NumPy": Side(partial(np.matmul, a, b, out=aligned(out))),
    }
    return Race(
        Side(anysize.matmul.bind(out, a, b), lambda _: [out]), sides, 3 * a.nbytes, batch * side**3
    )


SHAPES = {
    (1, 256, 256): 1,
    (8, 256, 256): 1,
    (64, 64, 64): 1,
    (1, 1024, 1024): 1,
    (300, 256, 1024): 0.9,
    (1024, 1024, 1024): 0.9,
}
ROWS = [
    *(
        Row("linear {}x{}x{}".format(*shape), target, partial(linear, *shape))
        for shape, target in SHAPES.items()
    ),
    Row("linear 1024x1024x1024 through OpenBLAS", 0.95, partial(through_adapter, 1024)),
    Row("linear backward 300x256x1024", 0.9, partial(linear_backward, 300, 256, 1024)),
    Row("matmul 4096 of 4x4x4", 0.9, partial(batched, 4096, 4)),
    Row("matmul 1024 of 16x16x16", 0.9, partial(batched, 1024, 16)),
]
