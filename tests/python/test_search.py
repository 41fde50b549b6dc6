"""Search from anysize.numpy and anysize.torch, against SciPy."""

import tracemalloc

import anysize.numpy as asn
import anysize.torch as ast
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree
from search_cases import POINTS, QUERIES, SEARCHES, check_search

from_each = pytest.mark.parametrize("library", [asn, ast], ids=["numpy", "torch"])


@from_each
@pytest.mark.parametrize("name", SEARCHES)
def test_results(library, name):
    inputs = (each if library is asn else torch.from_numpy(each) for each in (QUERIES, POINTS))
    check_search(name, SEARCHES[name](library, *inputs))


@pytest.mark.parametrize("name", SEARCHES)
def test_under_torch_compile(name):
    compiled = torch.compile(
        lambda *given: SEARCHES[name](ast, *given), backend="aot_eager", fullgraph=True
    )
    check_search(name, compiled(torch.from_numpy(QUERIES), torch.from_numpy(POINTS)))


def test_a_tree_from_a_file_or_from_anywhere_in_memory(tmp_path):
    asn.tree_build(POINTS.astype(np.float64)).tofile(tmp_path / "tree")
    stored = (tmp_path / "tree").read_bytes()
    wanted = KDTree(POINTS).query(QUERIES)[1]
    for tree in stored, memoryview(b"." + stored)[1:], np.memmap(tmp_path / "tree", mode="r"):
        found = asn.tree_search(QUERIES.tolist(), tree)
        assert found.distances.dtype == np.float64
        assert_array_equal(found.indices[:, 0], wanted)
    with pytest.raises(ValueError, match="its header says"):
        asn.tree_search(QUERIES, stored[:-1])


def test_a_narrow_base_is_not_copied():
    base = np.random.default_rng(0).integers(-99, 99, (100_000, 16), np.int8)
    query = base[7:8].astype(np.float32) + 0.25
    tracemalloc.start()
    found = asn.search(query, base, metric="negative_dot", out=(None, np.empty((1, 1), "i4"), None))
    assert tracemalloc.get_traced_memory()[1] < base.nbytes / 10
    tracemalloc.stop()
    assert found.indices.item() == (base @ query[0]).argmax()
    assert_allclose(found.distances.item(), -(base @ query[0]).max())


def test_a_tree_has_no_gradients():
    queries = torch.from_numpy(QUERIES).requires_grad_()
    found = ast.tree_search(queries, ast.tree_build(queries))
    with pytest.raises(NotImplementedError, match="at its indices"):
        found.distances.sum().backward()


REFUSALS = {
    "k is -1": lambda: asn.search(QUERIES, POINTS, -1),
    "radius is NaN": lambda: asn.search(QUERIES, POINTS, radius=np.nan),
    "D from 1 to 16": lambda: asn.tree_build(POINTS.T),
    "tree has dtype float32": lambda: asn.tree_search(QUERIES, POINTS),
    "first is 300": lambda: asn.farthest_points(POINTS, 2, 300),
    r"out\[0\] has shape": lambda: asn.farthest_points(POINTS, 2, out=(np.empty(3, "i8"), None)),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_refusals(words):
    with pytest.raises((TypeError, ValueError), match=words):
        REFUSALS[words]()
