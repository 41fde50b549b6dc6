"""Search against live SciPy, faiss and fpsample."""

import anysize
import faiss
import fpsample
import numpy as np
import pytest
from layouts import scrambled
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree


@pytest.mark.parametrize("in_tree", [False, True])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("p", [1, 2, np.inf])
def test_scipy(context, p, dtype, in_tree):
    for seed in range(10):
        random = np.random.default_rng(seed)
        count, depth, k = (
            random.choice([9, 700, 9000]),
            random.integers(1, 9),
            random.choice([1, 12]),
        )
        x, y = (
            scrambled(random, random.normal(size=(n, depth)).astype(dtype)) for n in (40, count)
        )
        radius, peer = random.choice([0.7, np.inf]), KDTree(y)
        found = np.empty((40, k), dtype), np.empty((40, k), np.int32), np.empty(40, np.int32)
        among, search = y, anysize.search
        if in_tree:
            among, search = np.empty(anysize.tree_bytes(y), np.uint8), anysize.tree_search
            anysize.tree_build(among, y, context=context)
        search(*found, x, among, radius, metric="minkowski", p=p, context=context)
        distances, indices = peer.query(x, range(1, k + 1), p=p, distance_upper_bound=radius)
        assert_allclose(found[0], distances, rtol=1e-5)
        assert_array_equal(found[1], np.where(indices == count, -1, indices))
        assert_array_equal(found[2], peer.query_ball_point(x, radius, p, return_length=True))


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int8])
@pytest.mark.parametrize("queries", [1, 50])
def test_the_inner_product_of_faiss(context, queries, dtype):
    random = np.random.default_rng(0)
    x, y = (
        random.normal(size=(queries, 100)).astype("f"),
        random.normal(0, 30, (3000, 100)).astype(dtype),
    )
    found = np.empty((queries, 5), np.float32), np.empty((queries, 5), np.int64)
    anysize.knn(*found, x, y, metric="negative_dot", context=context)
    products, indices = faiss.knn(x, y.astype("f"), 5, faiss.METRIC_INNER_PRODUCT)
    assert_allclose(found[0], -products, rtol=2e-5)
    assert_array_equal(found[1], indices)


@pytest.mark.parametrize("depth", [2, 3, 40])
def test_fpsample(context, depth):
    points = np.random.default_rng(depth).random((20000, depth), np.float32)
    indices, squares = np.empty(100, np.int64), np.empty(20000, np.float32)
    anysize.farthest_points(indices, squares, points, 7, context=context)
    assert_array_equal(indices, fpsample.fps_sampling(points, 100, start_idx=7))
    assert_allclose(squares, KDTree(points[indices]).query(points)[0] ** 2, rtol=1e-5)
