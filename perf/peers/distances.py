"""The distance and nearest-neighbour workloads."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import anysize
import faiss
import numpy as np
import torch
from anysize import Array

from .race import Race, Row, Side, blank, noise
from .search import tree_sides

np.seterr(invalid="ignore")  # faiss's squares can be just below 0

# PyTorch has a matmul mode and a direct one, and each gets a side where it has a chance.
MODES = {"torch mm": "use_mm_for_euclid_dist", "torch direct": "donot_use_mm_for_euclid_dist"}


def modes(p: float, depth: int) -> dict[str, str]:
    names = ["torch direct"] if p != 2 else list(MODES) if depth <= 3 else ["torch mm"]
    return {name: MODES[name] for name in names}


def faiss_squares(x: Array, y: Array) -> Callable[[], Array]:
    squares = blank(len(x), len(y))
    of_x, of_y, to = (faiss.swig_ptr(array) for array in (x, y, squares))

    def run() -> Array:
        faiss.pairwise_L2sqr(x.shape[1], len(x), of_x, len(y), of_y, to)
        return squares

    return run


def squared(rows: int, columns: int, depth: int) -> Race:
    """What faiss computes by itself."""
    x, y, out = noise(rows, depth), noise(columns, depth), blank(rows, columns)
    ours = Side(anysize.cdist.bind(out, x, y, metric="sqeuclidean"), lambda _: [out])
    return Race(ours, {"faiss": Side(faiss_squares(x, y))}, out.nbytes, rows * columns * depth)


def cdist(rows: int, columns: int, depth: int, p: float = 2) -> Race:
    x, y, out = noise(rows, depth), noise(columns, depth), blank(rows, columns)
    pair = (torch.from_numpy(x), torch.from_numpy(y))
    sides = {
        name: Side(partial(torch.cdist, *pair, p, mode)) for name, mode in modes(p, depth).items()
    }
    if p == 2:
        squares = faiss_squares(x, y)
        sides["faiss + sqrt"] = Side(
            lambda: np.sqrt(found := squares(), out=found), lambda found: [np.nan_to_num(found)]
        )
    ours = Side(anysize.cdist.bind(out, x, y, metric="minkowski", p=p), lambda _: [out])
    return Race(
        ours, sides, x.nbytes + y.nbytes + out.nbytes, rows * columns * depth, tolerance=1e-3
    )


def both_ways(batch: int, rows: int, columns: int, depth: int, p: float = 2) -> Race:
    x, y, grad_out = (
        noise(batch, rows, depth),
        noise(batch, columns, depth),
        noise(batch, rows, columns),
    )
    out, grad_x, grad_y = (blank(*array.shape) for array in (grad_out, x, y))
    forward = anysize.cdist.bind(out, x, y, metric="minkowski", p=p)
    backward = anysize.cdist_backward.bind(
        grad_x, grad_y, grad_out, x, y, out, metric="minkowski", p=p
    )
    leaves = [torch.from_numpy(array).requires_grad_() for array in (x, y)]

    def ours() -> None:
        forward()
        backward()

    def with_torch() -> Any:
        return torch.autograd.grad(torch.cdist(*leaves, p), leaves, torch.from_numpy(grad_out))

    fmas = 3 * batch * rows * columns * depth
    return Race(
        Side(ours, lambda _: [grad_x, grad_y]),
        {"torch": Side(with_torch, list)},
        3 * out.nbytes,
        fmas,
        tolerance=1e-3,
    )


def pdist(rows: int, depth: int) -> Race:
    x, out = noise(rows, depth), blank(rows * (rows - 1) // 2)
    side = Side(partial(torch.pdist, torch.from_numpy(x)))
    return Race(
        Side(anysize.pdist.bind(out, x), lambda _: [out]),
        {"torch": side},
        out.nbytes,
        out.size * depth,
    )


def knn(rows: int, columns: int, depth: int, k: int) -> Race:
    x, y = noise(rows, depth), noise(columns, depth)
    distances, indices = blank(rows, k), blank(rows, k, dtype=np.int64)
    pair = (torch.from_numpy(x), torch.from_numpy(y))

    def with_torch(mode: str) -> Any:
        matrix = torch.cdist(*pair, 2, mode)
        return (matrix.min(1) if k == 1 else matrix.topk(k, largest=False)).values

    sides = {
        name: Side(partial(with_torch, mode))
        for name, mode in modes(2, depth if rows > 1 else 0).items()
    }
    sides["faiss"] = Side(partial(faiss.knn, x, y, k), lambda found: [np.sqrt(found[0])])
    if depth == 3:
        sides |= tree_sides(x, y, k)
    ours = Side(anysize.knn.bind(distances, indices, x, y), lambda _: [distances])
    # The peers' matrix products lose the smallest distances.
    return Race(ours, sides, x.nbytes + y.nbytes, rows * columns * depth, tolerance=1e-2)


ROWS = [
    Row("cdist 2048x2048x3", 5, partial(cdist, 2048, 2048, 3)),
    Row("cdist 1024x1024x64", 1.3, partial(cdist, 1024, 1024, 64)),
    Row("cdist 1024x1024x256", 1, partial(cdist, 1024, 1024, 256)),
    Row("cdist squared 2048x2048x3", 0.9, partial(squared, 2048, 2048, 3)),
    Row("cdist squared 1024x1024x64", 0.9, partial(squared, 1024, 1024, 64)),
    Row("cdist and backward 133x972800x12", 3, partial(both_ways, 1, 133, 972800, 12)),
    Row("cdist and backward 8 of 2500x2500x256", 1, partial(both_ways, 8, 2500, 2500, 256)),
    *(
        Row(f"cdist 1024x1024x64, p = {p:g}", target, partial(cdist, 1024, 1024, 64, p))
        for p, target in {1: 7, math.inf: 7, 3: 50, 2.7: 15}.items()
    ),
    Row("cdist and backward 1024x1024x64, p = 1", 4, partial(both_ways, 1, 1024, 1024, 64, 1)),
    Row("pdist 2048x64", 3, partial(pdist, 2048, 64)),
    Row("knn 4096x4096x64, k = 1", 1.3, partial(knn, 4096, 4096, 64, 1)),
    Row("knn 5000x5000x3, k = 1", 3, partial(knn, 5000, 5000, 3, 1)),
    Row("knn 100000x16x3, k = 2", 2, partial(knn, 100000, 16, 3, 2)),
    Row("knn 784x16000x384, k = 9", 1, partial(knn, 784, 16000, 384, 9)),
    Row("knn 1x1000000x64, k = 10", 1, partial(knn, 1, 1000000, 64, 10)),
    Row("knn 256x50000x64, k = 1000", 1, partial(knn, 256, 50000, 64, 1000)),
]
