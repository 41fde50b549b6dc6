"""anysize.numpy, against NumPy, SciPy and PyTorch."""

import array
import inspect
import multiprocessing
import sys
import threading
from importlib import metadata

import anysize
import anysize.numpy as asn
import ml_dtypes
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance
from scipy.special import expit

random = np.random.default_rng(0)


def noise(*shape, dtype=np.float64):
    return random.uniform(-1, 1, shape).astype(dtype)


def same(ours, wanted, dtype=None):
    assert isinstance(ours, np.ndarray)
    assert (ours.shape, ours.dtype) == (np.shape(wanted), dtype or np.asarray(wanted).dtype)
    tolerance = 1e-11 if ours.dtype == np.float64 else 2e-5
    assert_allclose(ours, wanted, rtol=tolerance, atol=tolerance)


def autograd(function, *arrays):
    """PyTorch's result, a gradient of it, and the gradients of the arrays."""
    leaves = [torch.tensor(each, requires_grad=True) for each in arrays]
    result = function(*leaves)
    grad = noise(*result.shape)
    result.backward(torch.tensor(grad))
    return result.detach().numpy(), grad, [leaf.grad.numpy() for leaf in leaves]


def test_the_package_has_a_version_and_needs_only_numpy():
    assert anysize.__version__ == metadata.version("anysize")
    assert [each for each in metadata.requires("anysize") if "extra" not in each] == ["numpy>=1.23"]


def test_every_operator_is_there_with_a_signature_and_a_docstring():
    operators = {name for name in anysize.__all__ if hasattr(getattr(anysize, name), "bind")}
    assert {name for name in operators if "async" not in name} <= set(asn.__all__)
    for function in filter(inspect.isfunction, map(vars(asn).get, asn.__all__)):
        signature = inspect.signature(function)
        assert function.__doc__ and signature.return_annotation is not signature.empty
        for parameter in signature.parameters.values():
            assert parameter.annotation is not parameter.empty
            assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("metric", "options"),
    [("euclidean", {}), ("sqeuclidean", {}), ("cosine", {}), ("minkowski", {"p": 3})],
)
def test_distances(dtype, metric, options):
    x, y = noise(7, 5, dtype=dtype), noise(9, 5, dtype=dtype)
    matrix = distance.cdist(x, y, metric, **options)
    same(asn.cdist(x, y, metric=metric, **options), matrix, dtype)
    same(asn.pdist(x, metric, **options), distance.pdist(x, metric, **options), dtype)
    found = asn.knn(x, y, 3, metric, **options)
    same(found.distances, np.sort(matrix)[:, :3], dtype)
    same(found.indices, np.argsort(matrix)[:, :3])


def test_batches_broadcast_and_may_be_empty():
    x, y = noise(2, 1, 4, 3), noise(5, 6, 3)
    same(asn.cdist(x, y), torch.cdist(torch.tensor(x), torch.tensor(y)).numpy())
    same(asn.matmul(x, y.swapaxes(1, 2)), x @ y.swapaxes(1, 2))
    same(asn.cdist(x[:0], y), np.empty((0, 5, 4, 6)))
    same(asn.pdist(noise(0, 3)), np.empty(0))
    same(asn.linear(noise(2, 0), noise(3, 0), [1, 2, 3]), [[1.0, 2, 3]] * 2)
    same(asn.masked_select(noise(0, 2), [True, False]), np.empty(0))


def test_gradients_of_distances():
    x, y = noise(2, 4, 3), noise(5, 3)
    distances, grad, wanted = autograd(lambda a, b: torch.cdist(a, b, 3), x, y)
    for ours, theirs in zip(
        asn.cdist_backward(grad, x, y, distances, "minkowski", p=3), wanted, strict=True
    ):
        same(ours, theirs)
    of_x, of_y = asn.cdist_backward(grad, x, y, distances, "minkowski", p=3, wanted=(False, True))
    assert of_x is None
    same(of_y, wanted[1])
    distances, grad, wanted = autograd(torch.pdist, y)
    same(asn.pdist_backward(grad, y, distances), wanted[0])


@pytest.mark.parametrize("size", [(5, 6), (3, 4, 5)])
@pytest.mark.parametrize("aligned", [False, True])
def test_sampling_and_its_gradients(size, aligned):
    image, theta = noise(2, 3, *size[::-1]), noise(2, len(size), len(size) + 1)
    grid, grad, wanted = autograd(lambda t: F.affine_grid(t, (2, 3, *size), aligned), theta)
    same(asn.affine_grid(theta, size, align_corners=aligned), grid)
    same(asn.affine_grid(theta, np.array([2, 3, *size]), align_corners=aligned), grid)
    same(asn.affine_grid_backward(grad, align_corners=aligned), wanted[0])

    options = {"padding": "reflection", "align_corners": aligned}
    samples, grad, wanted = autograd(
        lambda *both: F.grid_sample(*both, "bilinear", "reflection", aligned), image, grid
    )
    same(asn.grid_sample(image, grid, **options), samples)
    same(asn.warp(image, theta, size, **options), samples)
    same(asn.warp(image, theta, out=np.empty_like(samples), **options), samples)
    ours = asn.grid_sample_backward(grad, image, grid, **options)
    for each, theirs in zip(ours, wanted, strict=True):
        same(each, theirs)


def test_a_picture_stays_interleaved():
    picture = random.integers(256, size=(6, 8, 3), dtype=np.uint8)
    image, shift = picture.transpose(2, 0, 1)[None], [[1, 0, 2], [0, 1, 0]]
    wanted = np.pad(picture[:, 2:], ((0, 0), (0, 2), (0, 0)), constant_values=7)
    moved = asn.warp(image, shift, coordinates="pixels", fill=7)[0].transpose(1, 2, 0)
    same(moved, wanted)
    assert moved.flags.c_contiguous
    options = {"scale": 0.5, "bias": [1, 2, 3], "dtype": np.float32, "interpolation": "nearest"}
    scaled = asn.warp(image, shift, coordinates="pixels", fill=7, **options)
    same(scaled[0].transpose(1, 2, 0), wanted / 2 + [1, 2, 3], np.float32)


def test_resize():
    image = noise(2, 3, 9, 12)
    wanted = F.interpolate(torch.tensor(image), (3, 4), mode="bicubic", antialias=True).numpy()
    same(asn.resize(image, (3, 4), filter="cubic", antialias=True), wanted)
    assert asn.letterbox((9, 12), (6, 4)) == asn.Box(top=1, left=0, height=3, width=4)
    options = {"filter": "cubic", "antialias": True, "letterbox": 5, "scale": 2, "bias": [1] * 3}
    padded = np.pad(wanted, ((0, 0), (0, 0), (1, 2), (0, 0)), constant_values=5)
    same(asn.resize(image, out=np.empty((2, 3, 6, 4)), **options), 2 * padded + 1)
    labels = np.array([[[[2**60 + 1, 7]]]])
    assert (
        asn.resize(labels, (1, 4), filter="nearest").ravel().tolist() == [2**60 + 1] * 2 + [7] * 2
    )
    same(
        asn.resize(np.uint8([[[[0, 255]]]]), (1, 2), bias=-128, dtype="i1"), [[[[-128, 127]]]], "i1"
    )


@pytest.mark.parametrize(
    ("a", "b"), [((3, 4), (4, 5)), ((4,), (2, 4, 5)), ((2, 3, 4), (4,)), ((4,), (4,))]
)
def test_matmul_takes_vectors_as_numpy_does(a, b):
    a, b = noise(*a), noise(*b)
    same(asn.matmul(a, b), a @ b)
    out = np.empty((*np.shape(a @ b), 2))[..., 0]
    assert asn.matmul(a, b, out=out) is out
    same(out, a @ b)


def test_products():
    a, b, c = noise(3, 4), noise(4, 5), noise(5)
    same(asn.addmm(c, a, b, beta=2, alpha=3), 2 * c + 3 * a @ b)
    same(asn.addmm(None, a, b, beta=0), a @ b)
    wanted = 5 * c + b.T @ a[0]
    same(asn.addmv(c, b.T, a[0], beta=5, out=c), wanted)
    sums = a @ b + c
    same(asn.linear(a, b.T, c, activation="silu"), sums * expit(sums))
    _, grad, wanted = autograd(F.linear, a, b.T, c)
    for ours, theirs in zip(asn.linear_backward(grad, a, b.T), wanted, strict=True):
        same(ours, theirs)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_sixteen_bits(dtype):
    x, weight, bias = noise(3, 8, dtype=dtype), noise(4, 8, dtype=dtype), noise(4)
    wanted = x.astype(float) @ weight.astype(float).T + bias
    same(asn.linear(x, weight, bias, out=np.empty((3, 4), np.float32)), wanted, np.float32)
    assert asn.linear(x, weight, bias).dtype == dtype
    same(asn.cdist(x, weight), distance.cdist(x.astype(float), weight.astype(float)), np.float32)


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "u4", "u8", "f2", "f8", "c8", ">i4"])
def test_masks(dtype):
    data, other = (random.integers(99, size=(3, 4)).astype(dtype) for _ in range(2))
    mask, native = np.array([True, False, True, True]), np.dtype(dtype).newbyteorder("=")
    before, scattered = data.copy(), data.astype(native)
    scattered[:, mask] = other.ravel()[:9].reshape(3, 3)
    assert_array_equal(asn.masked_scatter(data, mask, other), scattered, strict=True)
    assert_array_equal(asn.masked_copy(data, mask, other), np.where(mask, other, data))
    assert_array_equal(asn.masked_fill(data, mask, 1), np.where(mask, 1, data))
    assert_array_equal(asn.masked_select(data, mask), data[:, mask].ravel())
    assert_array_equal(data, before)
    assert asn.masked_scatter(data, mask, other, out=data) is data
    assert_array_equal(data, scattered)


def test_masks_as_people_write_them():
    assert asn.mask_count([0, 2, -1, 0.5]) == 3
    same(asn.masked_fill([1.0, 2], [[1, 0], [0, 1]], 9), [[9.0, 2], [1, 9]])
    same(asn.masked_select([4, 5, 6], [1, 0, 1], out=np.zeros(5, int)), [4, 6])
    same(asn.masked_fill(np.zeros(2, complex), [1, 0], 1j), [1j, 0])
    for value, wanted in (2**53 + 1, 2**53 + 1), (2**70, 2**63 - 1), (3.7, 4):
        assert asn.masked_fill([0, 0], [1, 0], value).tolist() == [wanted, 0]
    assert asn.masked_fill(np.zeros(1, "u8"), [1], 2**64 - 1).tolist() == [2**64 - 1]
    mask = np.array([[True, False, True]] * 2)
    _, grad, wanted = autograd(
        lambda a, b: a.masked_scatter(torch.tensor(mask), b), noise(2, 3), noise(5)
    )
    for ours, theirs in zip(asn.masked_scatter_backward(grad, mask, [5]), wanted, strict=True):
        same(ours, theirs)


def test_a_refused_scatter_writes_nothing():
    data, out = np.zeros(3), np.full(3, 7.0)
    for target in data, out:
        with pytest.raises(anysize.Error, match="source"):
            asn.masked_scatter(data, [1, 1, 1], [1.0, 2], out=target)
    assert (data.tolist(), out.tolist()) == ([0, 0, 0], [7, 7, 7])


def test_copy_rounds_and_saturates():
    same(asn.copy([3.7, 2.5, -9, 300, np.nan], dtype=np.uint8), [4, 2, 0, 255, 0], np.uint8)
    same(asn.copy([1, 2], out=np.empty((2, 2), np.float32)), [[1, 2]] * 2, np.float32)


def misaligned(values):
    made = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    made[...] = values
    return made


def in_records(values):
    made = np.zeros(values.shape, [("value", values.dtype), ("flag", "u1")])["value"]
    made[...] = values
    return made


@pytest.mark.parametrize(
    ("disguise", "dtype"),
    [
        (np.ndarray.tolist, np.float32),
        (lambda x: x.astype(int).tolist(), np.float32),
        (lambda x: x.astype(np.int64), np.float64),
        (lambda x: x.astype(np.uint32), np.float64),
        (lambda x: x.astype(np.uint8), np.float32),
        (lambda x: x.astype(ml_dtypes.bfloat16), np.float32),
        (lambda x: x.astype(">f4"), np.float32),
        (lambda x: x[::-1].copy()[::-1], np.float32),
        (np.asfortranarray, np.float32),
        (misaligned, np.float32),
        (in_records, np.float32),
        (memoryview, np.float32),
        (torch.tensor, np.float32),
    ],
)
def test_arrays_as_people_have_them(disguise, dtype):
    x, y = np.array([[0, 0], [6, 8]], np.float32), np.array([[3, 4]], np.float32)
    same(asn.cdist(disguise(x), y), [[5], [5]], dtype)


def test_lists_alone():
    same(asn.cdist([[0, 0]], [[3, 4]], "minkowski"), [[5.0]])
    same(asn.cdist([[255, 1]], [[0, 3]], "hamming"), [[9]], np.float32)
    same(asn.cdist(np.zeros((1, 1), np.uint8), [[300.5]]), [[300.5]])


class OnlyDLPack:
    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


@pytest.mark.parametrize("wrap", [OnlyDLPack, memoryview, torch.from_numpy])
def test_foreign_memory_is_used_where_it_is(wrap):
    """Only an input that was not copied can overlap the output."""
    a, out = noise(4, 4), np.empty((4, 4))
    with pytest.raises(anysize.Error, match="overlaps"):
        asn.matmul(wrap(a), np.eye(4), out=a)
    asn.matmul(a, np.eye(4), out=wrap(out))
    same(out, a)


def test_plain_buffers():
    same(asn.matmul(array.array("f", [1, 2]), array.array("f", [3, 4])), 11, np.float32)
    assert asn.mask_count(b"\0\1\2") == 2


X, IMAGE, GRID = noise(3, 2), noise(1, 2, 3, 3), noise(1, 2, 2, 2)
REFUSALS = {
    "x has 2 columns but y has 3": lambda: asn.cdist(X, X.T),
    r"y has shape \[2\]": lambda: asn.cdist(X, X[0]),
    "batches of x and y": lambda: asn.cdist(noise(2, 1, 1), noise(3, 1, 1)),
    "y has dtype complex": lambda: asn.cdist(X, X + 1j),
    "x has dtype <U": lambda: asn.cdist([["a"]], X),
    "y cannot be read": lambda: asn.cdist(X, [[1], [1, 2]]),
    "x cannot be read.*detach": lambda: asn.pdist(torch.ones(2, 2, requires_grad=True)),
    "x has 9 dimensions": lambda: asn.pdist(np.ones((1,) * 9)),
    "x has dtype.*bytes": lambda: asn.pdist([[256]], "hamming"),
    "unknown metric 'l2'.*euclidean": lambda: asn.pdist(X, "l2"),
    "p is set.*MINKOWSKI": lambda: asn.pdist(X, p=3),
    "p is 'two'": lambda: asn.pdist(X, "minkowski", p="two"),
    "threads is -1": lambda: asn.pdist(X, threads=-1),
    "out has shape": lambda: asn.pdist(X, out=np.empty(4)),
    "out has dtype": lambda: asn.pdist(X, out=np.empty(3, np.float32)),
    "out is read-only": lambda: asn.pdist(X, out=np.broadcast_to(0.0, 3)),
    "out is a list": lambda: asn.pdist(X, out=[0, 0, 0]),
    "out must be aligned": lambda: asn.pdist(X, out=np.empty(3, ">f8")),
    "out must be a tuple": lambda: asn.knn(X, X, out=np.empty((3, 1))),
    r"out\[0\] has shape": lambda: asn.knn(X, X, 2, out=(np.empty((3, 1)), None)),
    "k is 4": lambda: asn.knn(X, X, 4),
    "k: 'float'": lambda: asn.knn(X, X, 1.5),
    "input has shape": lambda: asn.grid_sample(IMAGE[0], GRID),
    "grid has shape": lambda: asn.grid_sample(IMAGE, GRID[0]),
    "dtype is uint32": lambda: asn.grid_sample(IMAGE, GRID, dtype=np.uint32),
    "fill is None": lambda: asn.grid_sample(IMAGE, GRID, fill=None),
    "scale has shape": lambda: asn.grid_sample(IMAGE, GRID, scale=[1, 2, 3]),
    "size is negative": lambda: asn.warp(IMAGE, np.eye(3), (-1, 2)),
    r"size is \[4\]": lambda: asn.warp(IMAGE, np.eye(3), (4,)),
    "size must be given": lambda: asn.resize(IMAGE),
    "resize: out has shape": lambda: asn.resize(IMAGE, (2, 2), out=np.empty((1, 2, 4, 4))),
    "theta has shape": lambda: asn.affine_grid(np.eye(3), (4, 4)),
    "weight has shape": lambda: asn.linear(X, X[0]),
    "bias has shape": lambda: asn.linear(X, X, [1, 2]),
    "input and mask do not": lambda: asn.masked_fill(X, [1, 0, 1], 0),
    "source is complex": lambda: asn.masked_copy(X, [1, 0], 1j),
    "value has values": lambda: asn.masked_fill(np.zeros(2, "u4"), [1, 0], -1),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_an_error_names_its_argument(words):
    with pytest.raises((TypeError, ValueError), match=words):
        REFUSALS[words]()


def test_other_threads_run_during_a_call():
    """With no forced switch, this thread gets a turn only if the call gives up the GIL."""
    a, out, calls = noise(400, 400), np.empty((400, 400)), [0]

    def multiply():
        while calls[0] < 200 and not has_run.is_set():
            asn.matmul(a, a, out=out, threads=1)
            calls[0] += 1

    has_run, worker = threading.Event(), threading.Thread(target=multiply)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        has_run.set()
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert calls[0] < 200


def multiply_ones(columns):
    return asn.matmul(np.ones((300, 300)), np.ones((columns, 300)), threads=np.int64(2)).min()


def test_results_and_errors_come_back_from_a_forked_pool():
    assert multiply_ones(300) == 300
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(multiply_ones, [300]).get(60) == 300
        with pytest.raises(anysize.Error, match="matmul: "):
            pool.apply_async(multiply_ones, [7]).get(60)


def test_sizes_and_strides_past_32_bits():
    memory = np.zeros(2**32 + 8, np.uint8)  # Only two pages are touched.
    memory[0], memory[2**32 + 3] = 3, 10
    same(asn.pdist(memory[:: 2**32 + 3, None]), [7], np.float32)
    assert asn.mask_count(np.broadcast_to(True, (2**17, 2**16))) == 2**33
