"""Neighbours within a radius, k-d trees, and farthest points."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _core, _shapes
from .._binding import Array
from .._core import empty
from .._options import Method, Metric, distance_options
from . import _known_shapes
from ._arrays import (
    ARITHMETIC,
    F32,
    F64,
    I64,
    Input,
    Output,
    as_bytes,
    one,
    real_as,
    result,
    several,
    sized_result,
    whole_numbers,
)
from ._distances import distance_dtype, two_sets

Outputs: TypeAlias = tuple[Output | None, ...] | None

_REAL_BYTES_AT = 12  # in a tree's header
_TREE_ALIGNMENT = 8


class Found(NamedTuple):
    """The result of `search` and `tree_search`."""

    distances: Array
    indices: Array
    counts: Array | None


class Farthest(NamedTuple):
    """The result of `farthest_points`."""

    indices: Array
    squares: Array


def _whole(name: str, value: int) -> int:
    return value if type(value) is int else whole_numbers(name, (value,))[0]


def _found(
    operator: str, out: Outputs, shape: _shapes.Shape, queries: Array, counts: bool
) -> Found:
    if out is None:
        distances, indices = empty(shape, distance_dtype(queries)), empty(shape, I64)
        numbers = empty(shape[:-1], I64) if counts else None
    else:
        given = several(out, 3)
        distances = sized_result(operator, given[0], shape, distance_dtype(queries), "out[0]")
        indices = result(given[1], shape, I64, "out[1]")
        wanted = counts or given[2] is not None
        numbers = result(given[2], shape[:-1], indices.dtype, "out[2]") if wanted else None
    return tuple.__new__(Found, (distances, indices, numbers))  # Its constructor is slower.


def search(
    queries: Input,
    points: Input,
    k: int = 1,
    metric: Metric = "euclidean",
    *,
    radius: float = math.inf,
    counts: bool = False,
    p: float | None = None,
    method: Method = "auto",
    out: Outputs = None,
    threads: int = 0,
) -> Found:
    """`knn` for any k: the nearest points within `radius`, and then infinity and -1.

    With `counts`, it also gives the number of points within the radius, past k too.
    """
    first, second = two_sets(metric, "queries points", queries, points)
    shape = _known_shapes.search("search", first.shape, second.shape, _whole("k", k))
    found = _found("search", out, shape, first, counts)
    _core.search(threads, *found, first, second, radius, distance_options(metric, method, p))
    return found


def tree_build(points: Input, *, out: Output | None = None, threads: int = 0) -> Array:
    """A k-d tree over `points` [R, D], with D up to 16. It is an array of uint8 that holds its own
    copy of them, and may be saved, or given to a C program on any processor."""
    cloud = one(ARITHMETIC, "points", points)
    length = _core.tree_bytes(*_shapes.tree_points(cloud.shape), _core.dtype_of(cloud))
    tree = result(out, (length,), np.uint8)
    _core.tree_build(threads, tree, cloud)
    return tree


def tree_search(
    queries: Input,
    tree: Input,
    k: int = 1,
    metric: Metric = "euclidean",
    *,
    radius: float = math.inf,
    counts: bool = False,
    p: float | None = None,
    out: Outputs = None,
    threads: int = 0,
) -> Found:
    """`search` in the points of a tree, whose dtype the queries take. The metric is Euclidean, its
    square, or Minkowski's with a p of 1, 2 or infinity."""
    stored = as_bytes("tree", tree)
    if not _core.is_dense_from(stored, _TREE_ALIGNMENT):
        stored = stored.copy()
    is_double = stored.size > _REAL_BYTES_AT and stored.item(_REAL_BYTES_AT) == 8
    own = real_as(F64 if is_double else F32, "queries", queries)
    shape = _known_shapes.search("tree_search", own.shape, own.shape[-2:], _whole("k", k))
    found = _found("tree_search", out, shape, own, counts)
    _core.tree_search(threads, *found, own, stored, radius, distance_options(metric, "auto", p))
    return found


def farthest_points(
    points: Input, k: int, first: int = 0, *, out: Outputs = None, threads: int = 0
) -> Farthest:
    """The indices [..., k] of `first`, and then each time of the one of `points` [..., R, D] that
    is farthest from those chosen; and each point's squared distance [..., R] to the nearest."""
    cloud = one(ARITHMETIC, "points", points)
    shape = _known_shapes.farthest_points(cloud.shape, _whole("k", k))
    if out is None:
        indices, squares = empty(shape, I64), empty(cloud.shape[:-1], cloud.dtype)
    else:
        indices = sized_result("farthest_points", several(out, 2)[0], shape, I64, "out[0]")
        squares = result(out[1], cloud.shape[:-1], cloud.dtype, "out[1]")
    _core.farthest_points(threads, indices, squares, cloud, _whole("first", first))
    return tuple.__new__(Farthest, (indices, squares))
