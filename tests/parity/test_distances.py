"""Distances against live PyTorch in f64, and SciPy."""

import anysize
import numpy as np
import pytest
import torch
from layouts import output_like, scrambled
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance

METHODS = ["auto", "direct", "matmul"]


def points(random, dtype, *shape):
    return scrambled(random, (random.normal(size=shape) + random.choice([0, 4000])).astype(dtype))


def check_gradient(ours, theirs):
    tolerance = 1e-4 if ours.dtype == np.float32 else 1e-10
    assert_allclose(ours, theirs.numpy(), rtol=0, atol=tolerance * float(theirs.abs().max()))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("p", [0, 0.5, 1, 1.5, 2, 2.7, 3, np.inf])
def test_torch(context, p, dtype):
    for seed in range(12):
        random = np.random.default_rng(seed)
        rows, columns, depth = *random.integers(2, 90, 2), random.choice([1, 3, 17, 70])
        both = points(random, dtype, 3, max(rows, columns), depth)
        x, y = both[:2, :rows], both[2, :columns]
        leaves = [
            torch.tensor(array.astype(np.float64).copy(), requires_grad=True) for array in (x, y)
        ]
        options = {"metric": "minkowski", "p": p, "method": METHODS[seed % 3], "context": context}
        close = {"rtol": 2e-5 if dtype == np.float32 else 1e-12}

        wanted = torch.cdist(*leaves, p, "donot_use_mm_for_euclid_dist")
        grad_out = random.uniform(-1, 1, wanted.shape).astype(dtype)
        out, grad_x, grad_y = (output_like(random, array) for array in (grad_out, x, y))
        anysize.cdist(out, x, y, **options)
        anysize.cdist_backward(grad_x, grad_y, grad_out, x, y, out, **options)
        assert_allclose(out, wanted.detach().numpy(), **close)
        gradients = torch.autograd.grad(wanted, leaves, torch.from_numpy(grad_out).double())
        for ours, theirs in zip((grad_x, grad_y), gradients, strict=True):
            check_gradient(ours, theirs)

        wanted = torch.pdist(leaves[1], p)
        grad_out = random.uniform(-1, 1, wanted.shape).astype(dtype)
        anysize.pdist(out := output_like(random, grad_out), y, **options)
        anysize.pdist_backward(grad_y, grad_out, y, out, **options)
        assert_allclose(out, wanted.detach().numpy(), **close)
        check_gradient(
            grad_y, *torch.autograd.grad(wanted, leaves[1], torch.from_numpy(grad_out).double())
        )


@pytest.mark.parametrize("method", METHODS)
def test_gradient_at_a_nan_distance(context, method):
    x, y = np.array([[np.nan, 6], [1, 2]], np.float32), np.array([[4, 6]], np.float32)
    leaf = torch.tensor(x, requires_grad=True)
    torch.cdist(leaf, torch.tensor(y), 2, "donot_use_mm_for_euclid_dist").sum().backward()
    out, grad_x = np.empty((2, 1), np.float32), np.empty_like(x)
    options = {"method": method, "context": context}
    anysize.cdist(out, x, y, **options)
    anysize.cdist_backward(grad_x, None, np.ones_like(out), x, y, out, **options)
    assert_allclose(grad_x, leaf.grad.numpy(), rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.float64, np.float16, np.uint8, np.int8])
@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine"])
def test_scipy(context, metric, dtype):
    random = np.random.default_rng(0)
    x, y = (random.uniform(0, 120, (rows, 45)).astype(dtype) for rows in (70, 130))
    result = np.float64 if dtype == np.float64 else np.float32
    close = {"rtol": 1e-5, "atol": 1e-5 if metric == "cosine" else 0}
    anysize.cdist(out := np.empty((70, 130), result), x, y, metric=metric, context=context)
    assert_allclose(out, distance.cdist(x, y, metric), **close)
    anysize.pdist(out := np.empty(70 * 69 // 2, result), x, metric=metric, context=context)
    assert_allclose(out, distance.pdist(x, metric), **close)


def test_hamming(context):
    x, y = np.random.default_rng(0).integers(0, 256, (2, 50, 61), np.uint8)
    anysize.cdist(out := np.empty((50, 50), np.float32), x, y, metric="hamming", context=context)
    assert_array_equal(
        out, np.rint(8 * 61 * distance.cdist(np.unpackbits(x, 1), np.unpackbits(y, 1), "hamming"))
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("k", [1, 7, 3000])
def test_knn_far_from_the_origin(context, k, method):
    cloud = np.random.default_rng(0).normal(size=(3100, 40)) + 4000
    wanted = distance.cdist(cloud[:100], cloud[100:])
    found, indices = np.empty((100, k)), np.empty((100, k), np.int64)
    anysize.knn(found, indices, cloud[:100], cloud[100:], method=method, context=context)
    assert_array_equal(indices, np.argsort(wanted, 1, kind="stable")[:, :k])
    assert_allclose(found, np.sort(wanted, 1)[:, :k], rtol=1e-12)
