"""Pairwise distances and nearest neighbours."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _core, _shapes
from .._binding import Array
from .._options import Method, Metric, distance_options
from . import _known_shapes
from ._arrays import (
    ARITHMETIC,
    F32,
    F64,
    I64,
    POINTS,
    POINTS_FOR_SINGLES,
    SINGLES,
    Input,
    Output,
    alike,
    as_bytes,
    gradients,
    one,
    result,
    several,
    sized_result,
    whole_numbers,
)


class Neighbours(NamedTuple):
    """The result of `knn`."""

    distances: Array
    indices: Array


def distance_dtype(points: Array) -> np.dtype[Any]:
    return F64 if points.itemsize == 8 else F32


def two_sets(metric: str, names: str, x: Any, y: Any) -> Sequence[Array]:
    """In dtypes that go together. A narrow y is not copied for an x of float32."""
    if metric == "hamming":
        return alike(POINTS, names, *map(as_bytes, names.split(), (x, y)))
    if _core.dtype_of(x) in SINGLES and _core.dtype_of(y) in POINTS_FOR_SINGLES:
        return x, y
    return alike(POINTS, names, x, y)


def cdist(
    x: Input,
    y: Input,
    metric: Metric = "euclidean",
    *,
    p: float | None = None,
    method: Method = "auto",
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """The distances [..., P, R] from each row of `x` [..., P, D] to each row of `y` [..., R, D].

    They are float64 for float64 points, and else float32. `p` is Minkowski's, from 0 to infinity
    and by default 2. Hamming counts the bits in which rows of uint8 differ. `method` changes the
    speed of Euclidean distances, and never their relative error of at most 1e-5.
    """
    first, second = two_sets(metric, "x y", x, y)
    distances = result(out, _shapes.cdist(first.shape, second.shape), distance_dtype(first))
    _core.cdist(threads, distances, first, second, distance_options(metric, method, p))
    return distances


def pdist(
    x: Input,
    metric: Metric = "euclidean",
    *,
    p: float | None = None,
    method: Method = "auto",
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """The distances [..., P (P - 1) / 2] between the rows i < j of `x` [..., P, D], in row-major
    order. The options are those of `cdist`."""
    points = one(POINTS, "x", as_bytes("x", x) if metric == "hamming" else x)
    distances = result(out, _shapes.pdist(points.shape), distance_dtype(points))
    _core.pdist(threads, distances, points, distance_options(metric, method, p))
    return distances


def knn(
    queries: Input,
    points: Input,
    k: int = 1,
    metric: Metric = "euclidean",
    *,
    p: float | None = None,
    method: Method = "auto",
    out: tuple[Output | None, Output | None] | None = None,
    threads: int = 0,
) -> Neighbours:
    """The `k` nearest of `points` [..., R, D] to each of `queries` [..., P, D].

    Distances and int64 indices are [..., P, k], by distance and then by index, NaN last. No full
    matrix is ever stored. The options are those of `cdist`.
    """
    first, second = two_sets(metric, "queries points", queries, points)
    count = k if type(k) is int else whole_numbers("k", (k,))[0]
    shape = _known_shapes.knn(first.shape, second.shape, count)
    if out is None:
        distances, indices = _core.empty(shape, distance_dtype(first)), _core.empty(shape, I64)
    else:
        distances = sized_result("knn", several(out, 2)[0], shape, distance_dtype(first), "out[0]")
        indices = result(out[1], shape, I64, "out[1]")
    _core.knn(threads, distances, indices, first, second, distance_options(metric, method, p))
    return tuple.__new__(Neighbours, (distances, indices))  # Its constructor is slower.


def cdist_backward(
    grad_out: Input,
    x: Input,
    y: Input,
    distances: Input,
    metric: Metric = "euclidean",
    *,
    p: float | None = None,
    method: Method = "auto",
    wanted: tuple[bool, bool] = (True, True),
    out: tuple[Output | None, Output | None] | None = None,
    threads: int = 0,
) -> tuple[Array | None, Array | None]:
    """The gradients for x and y of `cdist`, whose result was `distances`; None if not `wanted`."""
    grad, first, second, known = alike(
        ARITHMETIC, "grad_out x y distances", grad_out, x, y, distances
    )
    of_x, of_y = gradients(out, wanted, grad.dtype, (first.shape, second.shape))
    options = distance_options(metric, method, p)
    _core.cdist_backward(threads, of_x, of_y, grad, first, second, known, options)
    return of_x, of_y


def pdist_backward(
    grad_out: Input,
    x: Input,
    distances: Input,
    metric: Metric = "euclidean",
    *,
    p: float | None = None,
    method: Method = "auto",
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """The gradient for x of `pdist`, whose result was `distances`."""
    grad, points, known = alike(ARITHMETIC, "grad_out x distances", grad_out, x, distances)
    of_x = result(out, points.shape, grad.dtype)
    _core.pdist_backward(threads, of_x, grad, points, known, distance_options(metric, method, p))
    return of_x
