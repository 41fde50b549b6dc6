"""Searches that any of the bindings can make, and SciPy's answers."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

QUERIES, POINTS = np.split(np.random.default_rng(0).random((320, 3), np.float32), [20])
WANTED = {"radius": 0.15, "counts": True}

SEARCHES = {
    "search": lambda lib, x, y: tuple(lib.search(x, y, 4, **WANTED)),
    "tree": lambda lib, x, y: tuple(lib.tree_search(x, lib.tree_build(y), 4, **WANTED)),
    "uncounted": lambda lib, x, y: lib.search(x, y, 4, radius=0.15)[:2],
    "farthest": lambda lib, x, y: tuple(lib.farthest_points(y, 9, 5)),
}


def answers(name):
    if name == "farthest":
        chosen = [5]
        while len(chosen) < 9:
            chosen.append(cdist(POINTS, POINTS[chosen]).min(1).argmax())
        return chosen, cdist(POINTS, POINTS[chosen], "sqeuclidean").min(1)
    tree = KDTree(POINTS)
    distances, indices = tree.query(QUERIES, 4, distance_upper_bound=0.15)
    found = distances, np.where(indices == len(POINTS), -1, indices)
    counts = tree.query_ball_point(QUERIES, 0.15, return_length=True)
    return found if name == "uncounted" else (*found, counts)


def check_search(name, results):
    for got, wanted in zip(results, answers(name), strict=True):
        assert_allclose(np.asarray(got), wanted, rtol=1e-5)
