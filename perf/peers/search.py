"""The workloads of point clouds, and of one query in a large base."""

import math
from functools import partial
from typing import Any

import anysize
import faiss
import fpsample
import numpy as np
from anysize import Array
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree

from .race import Race, Row, Side, aligned, blank, noise, random


def tree_sides(x: Array, y: Array, k: int, radius: float = math.inf) -> dict[str, Side]:
    """Each builds its tree, and searches it. SciPy's is quickest unbalanced, and on doubles."""
    bound = {} if math.isinf(radius) else {"distance_upper_bound": radius}
    doubles = x.astype(np.float64), y.astype(np.float64)

    def with_scipy() -> Any:
        return cKDTree(doubles[1], balanced_tree=False).query(doubles[0], k, **bound)

    def distances(found: Any) -> list[Array]:
        return [np.nan_to_num(found[0], posinf=0)]

    return {
        "pykdtree": Side(lambda: KDTree(y).query(x, k, **bound), distances),
        "cKDTree": Side(with_scipy, distances),
    }


def in_tree(queries: int, points: int, k: int, radius: float = math.inf) -> Race:
    x, y = noise(queries, 3), noise(points, 3)
    tree = blank(anysize.tree_bytes(y), dtype=np.uint8)
    distances, indices = blank(queries, k), blank(queries, k, dtype=np.int32)
    build = anysize.tree_build.bind(tree, y)
    search = anysize.tree_search.bind(distances, indices, None, x, tree, radius)

    def ours() -> None:
        build()
        search()

    side = Side(ours, lambda _: [np.nan_to_num(distances, posinf=0)])
    traffic = x.nbytes + y.nbytes + tree.nbytes + 2 * distances.nbytes
    return Race(side, tree_sides(x, y, k, radius), traffic, outliers=1e-5)


def farthest(points: int, k: int) -> Race:
    y, indices, squares = noise(points, 3), blank(k, dtype=np.int64), blank(points)
    ours = Side(anysize.farthest_points.bind(indices, squares, y), lambda _: [indices])
    peer = Side(partial(fpsample.fps_sampling, y, k, start_idx=0))
    return Race(ours, {"fpsample": peer}, y.nbytes + squares.nbytes, 3 * points * k, tolerance=0)


def one_query(metric: str, dtype: Any) -> Race:
    """faiss has no cosine, so its side gets points that are unit vectors already."""
    x, y = noise(1, 384) - 0.5, aligned((noise(200000, 384) - 0.5).astype(dtype))
    distances, indices = blank(1, 10), blank(1, 10, dtype=np.int64)
    ours = Side(anysize.knn.bind(distances, indices, x, y, metric=metric), lambda _: [distances])
    index = faiss.IndexFlatIP(384)
    if dtype == np.float16:
        index = faiss.IndexScalarQuantizer(
            384, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        )
    query, base = x.copy(), y.astype(np.float32)
    if metric == "cosine":
        faiss.normalize_L2(query)
        faiss.normalize_L2(base)
    index.add(base)
    peer = Side(partial(index.search, query, 10), lambda found: [(metric == "cosine") - found[0]])
    return Race(ours, {"faiss": peer}, y.nbytes // 2, y.size)


def hamming(points: int, width: int) -> Race:
    x, y = (aligned(random.integers(0, 256, (n, width), np.uint8)) for n in (1, points))
    distances, indices = blank(1, 10), blank(1, 10, dtype=np.int64)
    ours = Side(anysize.knn.bind(distances, indices, x, y, metric="hamming"), lambda _: [distances])
    index = faiss.IndexBinaryFlat(8 * width)
    index.add(y)
    peer = Side(partial(index.search, x, 10), lambda found: [found[0]])
    return Race(ours, {"faiss": peer}, y.nbytes // 2, tolerance=0)


ROWS = [
    Row("tree 5000x5000x3, k = 1", 1.5, partial(in_tree, 5000, 5000, 1)),
    Row("tree 100000x100000x3, k = 1", 2, partial(in_tree, 100000, 100000, 1)),
    Row("tree 100000x100000x3, k = 8", 2, partial(in_tree, 100000, 100000, 8)),
    Row("tree 4096x100000x3, k = 32 within 0.04", 1.5, partial(in_tree, 4096, 100000, 32, 0.04)),
    Row("1024 farthest of 100000x3", 10, partial(farthest, 100000, 1024)),
    Row("one query 200000x384, dot", 1, partial(one_query, "negative_dot", np.float32)),
    Row("one query 200000x384, dot, f16", 1.3, partial(one_query, "negative_dot", np.float16)),
    Row("one query 200000x384, cosine, f16", 1, partial(one_query, "cosine", np.float16)),
    Row("one query 1000000x32, Hamming", 1, partial(hamming, 1000000, 32)),
    Row("one query 50000x61, Hamming", 1, partial(hamming, 50000, 61)),
]
