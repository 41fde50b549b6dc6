"""Neighbours within a radius, k-d trees, and farthest points."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .. import _core, _shapes
from .._binding import DTYPES
from .._options import Metric
from ._devices import call
from ._distances import OPTIONS, in_dtype_of, knn_gradients, new_distances, options_of
from ._library import (
    Gradients,
    autocast,
    differentiate_from_results,
    operator,
    refuse_gradients,
    widened,
)

_WANTED = f"SymInt k, float radius, bool counts, {OPTIONS}"


class Found(NamedTuple):
    """The result of `search` and `tree_search`."""

    distances: Tensor
    indices: Tensor
    counts: Tensor | None


class Farthest(NamedTuple):
    """The result of `farthest_points`."""

    indices: Tensor
    squares: Tensor


def _define_search(name: str, among: str, function: Any) -> Any:
    def allocate(queries: Tensor, points: Tensor, k: int, *rest: Any) -> tuple[Tensor, ...]:
        of_points = points.shape if among == "points" else queries.shape[-2:]
        shape = _shapes.search(name, queries.shape, of_points, k)
        indices = queries.new_empty(shape, dtype=torch.int64)
        return (
            new_distances(queries, shape),
            indices,
            indices.new_empty(shape[:-1] if rest[1] else (0,)),
        )

    def fill(distances: Tensor, indices: Tensor, counts: Tensor, *given: Any) -> None:
        queries, points, _, radius, is_counted = given[:5]
        call(
            function,
            distances,
            indices,
            counts if is_counted else None,
            queries,
            points,
            radius,
            given[5:],
        )

    return operator(name, f"Tensor queries, Tensor {among}, {_WANTED}", allocate, fill, count=3)


def _new_tree(points: Tensor) -> Tensor:
    code = 1 + DTYPES.index("float64" if points.dtype == torch.float64 else "float32")
    return points.new_empty(
        _core.tree_bytes(*_shapes.tree_points(points.shape), code), dtype=torch.uint8
    )


def _new_farthest(points: Tensor, k: int, first: int) -> tuple[Tensor, Tensor]:
    indices = points.new_empty(_shapes.farthest_points(points.shape, k), dtype=torch.int64)
    return indices, points.new_empty(points.shape[:-1])


_search = _define_search("search", "points", _core.search)
_tree_search = _define_search("tree_search", "tree", _core.tree_search)
_tree_build = operator(
    "tree_build", "Tensor points", _new_tree, lambda *given: call(_core.tree_build, *given)
)
_farthest_points = operator(
    "farthest_points",
    "Tensor points, SymInt k, SymInt first",
    _new_farthest,
    lambda *given: call(_core.farthest_points, *given[:3], given[4]),
    count=2,
)


def _search_gradients(
    grad: Tensor,
    wanted: Sequence[bool],
    distances: Tensor,
    indices: Tensor,
    counts: Tensor,
    queries: Tensor,
    points: Tensor,
    k: int,
    *rest: Any,
) -> Gradients:
    """An empty place stands for a point at the origin, with no weight."""
    is_empty = indices < 0
    with_origin = torch.nn.functional.pad(points, (0, 0, 1, 0))
    grad, distances = grad.masked_fill(is_empty, 0), distances.masked_fill(is_empty, 0)
    of_queries, of_points = knn_gradients(
        grad, wanted, distances, indices + 1, queries, with_origin, k, *rest[2:]
    )
    return of_queries, None if of_points is None else of_points[..., 1:, :]


differentiate_from_results(_search, _search_gradients)
refuse_gradients(_tree_search, "measure the points at its indices")
refuse_gradients(_farthest_points, "measure the points at its indices")


def search(
    queries: Tensor,
    points: Tensor,
    k: int = 1,
    p: float = 2.0,
    *,
    radius: float = math.inf,
    counts: bool = False,
    metric: Metric = "minkowski",
) -> Found:
    """`knn` for any k: the nearest points within `radius`, and then infinity and -1. With `counts`,
    it also gives the number of points within the radius, past k too."""
    x, y = autocast(torch.float32, queries, points)
    distances, indices, numbers = _search(x, y, k, radius, counts, *options_of(metric, p))
    return Found(in_dtype_of(distances, x), indices, numbers if counts else None)


def tree_build(points: Tensor) -> Tensor:
    """A k-d tree over `points` [R, D] on the CPU, with D up to 16, as a tensor of uint8."""
    tree: Tensor = _tree_build(*widened(points.detach()))
    return tree


def tree_search(
    queries: Tensor,
    tree: Tensor,
    k: int = 1,
    p: float = 2.0,
    *,
    radius: float = math.inf,
    counts: bool = False,
    metric: Metric = "minkowski",
) -> Found:
    """`search` in the points of a tree, with a p of 1, 2 or infinity, and with no gradients."""
    distances, indices, numbers = _tree_search(
        *widened(queries), tree, k, radius, counts, *options_of(metric, p)
    )
    return Found(distances, indices, numbers if counts else None)


def farthest_points(points: Tensor, k: int, first: int = 0) -> Farthest:
    """The indices [..., k] of `first`, and then each time of the one of `points` [..., R, D] that
    is farthest from those chosen; and each point's squared distance [..., R] to the nearest."""
    return Farthest(*_farthest_points(*widened(points), k, first))
