"""The Python binding, on arguments as people really pass them."""

import multiprocessing

import anysize
import numpy as np
import pytest
from numpy.testing import assert_array_equal


def test_minkowski_is_euclidean_unless_p_says_otherwise():
    out, x, y = np.empty((1, 1)), np.zeros((1, 2)), np.array([[3.0, 4.0]])
    for options, wanted in (({}, 5), ({"p": 0}, 2), ({"p": 1}, 7)):
        anysize.cdist(out, x, y, metric="minkowski", **options)
        assert out == wanted


def multiply(side):
    out, ones = np.empty((300, 300), np.float32), np.ones((side, side), np.float32)
    anysize.matmul(out, ones, ones, context=anysize.Context(threads=np.int64(2)))
    return out.min()


def test_results_and_errors_come_back_from_a_forked_pool():
    assert multiply(300) == 300
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(multiply, [300]).get(60) == 300
        with pytest.raises(anysize.Error, match="matmul: out has shape") as raised:
            pool.apply_async(multiply, [7]).get(60)
    assert raised.value.status == 2


def test_select_returns_its_count():
    out, data = np.zeros(5), np.arange(5.0)
    assert anysize.masked_select(out, data, data > 2) == 2
    assert anysize.masked_select.bind(out, data, data > 0)() == 4


@pytest.mark.parametrize(
    ("value", "wanted"),
    [(2**53 + 1, 2**53 + 1), (np.int64(1 - 2**63), 1 - 2**63), (2**70, 2**63 - 1), (3.7, 4)],
)
def test_a_fill_of_int64_is_exact(value, wanted):
    data = np.zeros(2, np.int64)
    anysize.masked_fill(data, np.array([True, False]), value)
    assert data.tolist() == [wanted, 0]


def test_scale_and_bias_may_be_lists():
    out, image = np.empty((1, 3, 1, 1), np.float32), np.full((1, 3, 1, 1), 10, np.uint8)
    grid = np.zeros((1, 1, 1, 2), np.float32)
    anysize.grid_sample(out, image, grid, scale=[1, 2, 3], bias=(0.5, 0, 0))
    assert_array_equal(out.ravel(), [10.5, 20, 30])
