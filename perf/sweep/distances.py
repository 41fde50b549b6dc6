"""Distances: dimensions, lopsided shapes, dtypes, metrics and k."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import anysize
import faiss
import numpy as np
import torch
from peers.distances import MODES
from peers.race import Side, blank

from .case import SUBNORMAL, Case, data, name_of, tensor, with_last


def cdist(
    shape: tuple[int, ...],
    p: float = 2,
    dtype: Any = np.float32,
    scale: float = 1,
    turned: bool = False,
    backward: bool = False,
) -> Case:
    """The shape is [batch,] rows, columns, dimensions."""
    *batch, rows, columns, depth = shape
    x, y = (data((*batch, count, depth), dtype, scale) for count in (rows, columns))
    x, y = (with_last(x, -2), with_last(y, -2)) if turned else (x, y)
    out = blank(*batch, rows, columns, dtype=np.float64 if dtype == np.float64 else np.float32)
    name = f"cdist{' backward' * backward} {name_of(dtype)} {'x'.join(map(str, shape))} p = {p:g}"
    name += " transposed" * turned + " subnormal" * (scale != 1)
    options: dict[str, Any] = {"metric": "minkowski", "p": p}
    modes = {mode: MODES[mode] for mode in (MODES if p == 2 else ["torch direct"])}
    if backward:
        anysize.cdist(out, x, y, **options)
        grad_out = data(out.shape, dtype)
        gradients = (blank(*x.shape, dtype=dtype), blank(*y.shape, dtype=dtype))
        leaves = [tensor(array).requires_grad_() for array in (x, y)]
        peers = {
            label: Side(
                partial(
                    torch.autograd.grad,
                    torch.cdist(*leaves, p, mode),
                    leaves,
                    tensor(grad_out),
                    retain_graph=True,
                ),
                list,
            )
            for label, mode in modes.items()
        }
        bind = partial(anysize.cdist_backward.bind, *gradients, grad_out, x, y, out, **options)
        return Case(name, bind, gradients, peers, tolerance=1e-2, outliers=0.02)
    # PyTorch takes neither narrow dtypes nor, at p = 2, gives anything but 0 for subnormals.
    offered = dtype in (np.float32, np.float64) and (scale == 1 or p == 1)
    peers = {
        label: Side(partial(torch.cdist, tensor(x), tensor(y), p, mode))
        for label, mode in modes.items()
        if offered
    }
    return Case(
        name, partial(anysize.cdist.bind, out, x, y, **options), [out], peers, tolerance=1e-2
    )


def pdist(rows: int, depth: int) -> Case:
    x, out = data((rows, depth)), blank(rows * (rows - 1) // 2)
    return Case(
        f"pdist {rows}x{depth}",
        partial(anysize.pdist.bind, out, x),
        [out],
        {"torch": Side(partial(torch.pdist, tensor(x)))},
    )


def knn(rows: int, columns: int, depth: int, k: int, metric: str = "sqeuclidean") -> Case:
    x, y = (
        data((count, depth), np.uint8 if metric == "hamming" else np.float32)
        for count in (rows, columns)
    )
    distances, indices = blank(rows, k), blank(rows, k, dtype=np.int64)
    search = faiss.knn_hamming if metric == "hamming" else faiss.knn
    peers = {"faiss": Side(partial(search, x, y, k), lambda found: [found[0]])}
    bind = partial(anysize.knn.bind, distances, indices, x, y, metric=metric)
    return Case(
        f"knn {metric} {rows}x{columns}x{depth} k = {k}",
        bind,
        [distances],
        {} if metric == "cosine" else peers,
        tolerance=1e-2,
    )


def cases() -> Iterator[Case]:
    for depth, p in product((1, 2, 3, 4, 5, 17, 33, 129), (2, 1)):
        yield cdist((301, 299, depth), p)
        yield cdist((301, 299, depth), p, backward=True)
    lopsided = [
        (1, 20000, 3),
        (20000, 1, 3),
        (1, 5000, 128),
        (5000, 1, 128),
        (7, 5000, 128),
        (5000, 7, 128),
        (20, 20, 5000),
        (3, 3, 3),
        (500, 8, 8, 8),
    ]
    for shape, p in product(lopsided, (2, 1)):
        yield cdist(shape, p)
        yield cdist(shape, p, backward=True)
    for power in (0, 0.5, 1.5, 2.7, 3, 8, np.inf):
        yield cdist((151, 149, 17), power)
        yield cdist((151, 149, 17), power, np.float64)
        yield cdist((151, 149, 17), power or 2, backward=True)
    for dtype, depth in product((np.float64, np.float16, np.uint8), (3, 64)):
        yield cdist((301, 299, depth), dtype=dtype)
    yield cdist((301, 299, 64), turned=True)
    yield from (cdist((101, 99, 17), p, scale=SUBNORMAL) for p in (1, 2))
    yield from (pdist(*shape) for shape in ((5, 3), (40, 3), (700, 3), (40, 1000), (300, 65)))
    for rows, depth, k in product((1, 5, 19, 300), (3, 64), (1, 10, 200)):
        yield knn(rows, 5000, depth, k)
    yield from (knn(5000, columns, 16, 1) for columns in (3, 16, 100))
    for rows, metric in product((1, 300), ("hamming", "cosine")):
        yield knn(rows, 5000, 32, 5, metric)
