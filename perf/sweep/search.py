"""Search: the tree's dimensions, sizes and clouds, farthest points, and points of bytes."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import anysize
import faiss
import fpsample
import numpy as np
from anysize import Array
from peers.race import Side, aligned, blank, noise, random
from peers.search import tree_sides

from .case import Case, data
from .values import along_a_path


def on_a_sphere(points: int, depth: int) -> Array:
    directions = random.standard_normal((points, depth), np.float32)
    return aligned(directions / np.linalg.norm(directions, axis=1, keepdims=True))


def in_clusters(points: int, depth: int) -> Array:
    centres = np.random.default_rng(1).random((20, depth), np.float32)
    return aligned(centres[random.integers(0, 20, points)] + noise(points, depth) / 100)


METRICS = {"dot": "negative_dot", "bits": "hamming"}
CLOUDS: dict[str, Callable[..., Array]] = {
    "uniform": noise,
    "on a sphere": on_a_sphere,
    "in clusters": in_clusters,
    "along a path": along_a_path,
}


def tree(queries: int, points: int, depth: int, k: int, cloud: str = "uniform") -> Case:
    x, y = (CLOUDS[cloud](count, depth) for count in (queries, points))
    memory = blank(anysize.tree_bytes(y), dtype=np.uint8)
    distances, indices = blank(queries, k), blank(queries, k, dtype=np.int32)

    def bind(**context: Any) -> Callable[[], object]:
        build = anysize.tree_build.bind(memory, y, **context)
        search = anysize.tree_search.bind(distances, indices, None, x, memory, **context)
        return lambda: (build(), search())

    name = f"tree {queries}x{points}x{depth} k = {k}, {cloud}"
    return Case(name, bind, [distances], tree_sides(x, y, k))


def farthest(points: int, depth: int, k: int) -> Case:
    y, indices = noise(points, depth), blank(k, dtype=np.int64)
    return Case(
        f"farthest {k} of {points}x{depth}",
        partial(anysize.farthest_points.bind, indices, blank(points), y),
        [indices],
        {"fpsample": Side(partial(fpsample.fps_sampling, y, k, start_idx=0))},
        tolerance=0,
    )


def flat_index(kind: str, depth: int) -> Any:
    if kind == "dot":
        return faiss.IndexFlatIP(depth)
    if kind == "bits":
        return faiss.IndexBinaryFlat(8 * depth)
    quantizer = faiss.ScalarQuantizer
    return faiss.IndexScalarQuantizer(
        depth, quantizer.QT_fp16 if kind == "f16" else quantizer.QT_8bit_direct
    )


def in_flat_index(rows: int, depth: int, kind: str) -> Case:
    """The 10 nearest of 5000 points, which faiss holds in an index that is ready."""
    dtype = {"dot": np.float32, "f16": np.float16, "u8": np.uint8, "bits": np.uint8}[kind]
    x, y = (data((count, depth), dtype) for count in (rows, 5000))
    index, metric = flat_index(kind, depth), METRICS.get(kind, "sqeuclidean")
    queries, base = (x, y) if kind == "bits" else (x.astype(np.float32), y.astype(np.float32))
    index.add(base)
    sign = -1 if kind == "dot" else 1
    distances, indices = blank(rows, 10), blank(rows, 10, dtype=np.int64)
    return Case(
        f"search {kind} {rows}x5000x{depth}",
        partial(anysize.knn.bind, distances, indices, x, y, metric=metric),
        [distances],
        {"faiss": Side(partial(index.search, queries, 10), lambda found: [sign * found[0]])},
    )


def cases() -> Iterator[Case]:
    for depth, k in product((1, 2, 3, 6, 12), (1, 8, 100)):
        yield tree(500, 5000, depth, k)
    yield from (tree(*sizes, 3, 1) for sizes in ((1, 20000), (20000, 30), (100, 100)))
    yield from (tree(2000, 5000, 3, 4, cloud) for cloud in CLOUDS)
    for points, depth, k in (100, 3, 100), (5000, 2, 8), (5000, 3, 500), (2000, 64, 50):
        yield farthest(points, depth, k)
    for each in product((1, 4, 100), (8, 32, 100), ("dot", "f16", "u8", "bits")):
        yield in_flat_index(*each)
