"""Pairwise distances and nearest neighbours."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .. import _core, _shapes
from .._options import METHODS, Metric, distance_options, enum_value
from ._devices import call
from ._library import (
    Gradients,
    autocast,
    differentiate_from_results,
    only,
    operator,
    room_for,
    widened,
)

# PyTorch's names, in the order of asz_method.
_COMPUTE_MODES = (
    "use_mm_for_euclid_dist_if_necessary",
    "donot_use_mm_for_euclid_dist",
    "use_mm_for_euclid_dist",
)

OPTIONS = "int metric, int method, float p"


class Neighbours(NamedTuple):
    """The result of `knn`."""

    distances: Tensor
    indices: Tensor


def new_distances(points: Tensor, shape: _shapes.Shape) -> Tensor:
    is_double = points.dtype == torch.float64
    return points.new_empty(shape, dtype=torch.float64 if is_double else torch.float32)


def _new_neighbours(queries: Tensor, points: Tensor, k: int, *options: Any) -> tuple[Tensor, ...]:
    shape = _shapes.knn(queries.shape, points.shape, k)
    return new_distances(queries, shape), queries.new_empty(shape, dtype=torch.int64)


def _fill_gradients(of_x: Tensor, of_y: Tensor, *arguments: Any) -> None:
    tensors, options, wanted = arguments[:4], arguments[4:7], arguments[7]
    call(_core.cdist_backward, *only((of_x, of_y), wanted), *tensors, options)


_cdist = operator(
    "cdist",
    f"Tensor x, Tensor y, {OPTIONS}",
    lambda x, y, *options: new_distances(x, _shapes.cdist(x.shape, y.shape)),
    lambda out, x, y, *options: call(_core.cdist, out, x, y, options),
)
_pdist = operator(
    "pdist",
    f"Tensor x, {OPTIONS}",
    lambda x, *options: new_distances(x, _shapes.pdist(x.shape)),
    lambda out, x, *options: call(_core.pdist, out, x, options),
)
_knn = operator(
    "knn",
    f"Tensor queries, Tensor points, SymInt k, {OPTIONS}",
    _new_neighbours,
    lambda *given: call(_core.knn, *given[:4], given[5:]),
    count=2,
)
_cdist_backward = operator(
    "cdist_backward",
    f"Tensor grad_out, Tensor x, Tensor y, Tensor distances, {OPTIONS}, bool[2] wanted",
    lambda grad, x, y, *rest: room_for((x, y), rest[-1]),
    _fill_gradients,
    count=2,
)
_pdist_backward = operator(
    "pdist_backward",
    f"Tensor grad_out, Tensor x, Tensor distances, {OPTIONS}",
    lambda grad, x, *rest: x.new_empty(x.shape),
    lambda *given: call(_core.pdist_backward, *given[:4], given[4:]),
)


def _cdist_gradients(
    grad: Tensor, wanted: Sequence[bool], distances: Tensor, x: Tensor, y: Tensor, *options: Any
) -> Gradients:
    return tuple(_cdist_backward(*widened(grad, x, y, distances), *options, wanted[:2]))


def _pdist_gradients(
    grad: Tensor, wanted: Sequence[bool], distances: Tensor, x: Tensor, *options: Any
) -> Gradients:
    return (_pdist_backward(*widened(grad, x, distances), *options),)


def knn_gradients(
    grad: Tensor,
    wanted: Sequence[bool],
    distances: Tensor,
    indices: Tensor,
    queries: Tensor,
    points: Tensor,
    k: int,
    *options: Any,
) -> Gradients:
    """Those of cdist, for each query as a batch of one against its own neighbours."""
    grad, queries, points, distances = widened(grad, queries, points, distances)
    *batch, count, _ = indices.shape
    points = points.expand(*batch, -1, -1)
    rows = indices.flatten(-2)[..., None].expand(*batch, count * k, points.shape[-1])
    neighbours = points.gather(-2, rows).unflatten(-2, (count, k))
    singly = [each.unsqueeze(-2) for each in (grad, queries, distances)]
    of_queries, of_neighbours = _cdist_backward(
        *singly[:2], neighbours, singly[2], *options, wanted[:2]
    )
    of_points = None
    if wanted[1]:
        of_points = torch.zeros_like(points).scatter_add(-2, rows, of_neighbours.flatten(-3, -2))
    return of_queries.squeeze(-2) if wanted[0] else None, of_points


differentiate_from_results(_cdist, _cdist_gradients)
differentiate_from_results(_pdist, _pdist_gradients)
differentiate_from_results(_knn, knn_gradients)


def options_of(metric: str, p: float, compute_mode: str = _COMPUTE_MODES[0]) -> tuple[Any, ...]:
    method = METHODS[enum_value("compute_mode", compute_mode, _COMPUTE_MODES)]
    return distance_options(metric, method, None if p == 2 else p)


def in_dtype_of(distances: Tensor, points: Tensor) -> Tensor:
    """PyTorch gives 16-bit points 16-bit distances."""
    return distances.to(points.dtype) if points.is_floating_point() else distances


def cdist(
    x1: Tensor,
    x2: Tensor,
    p: float = 2.0,
    compute_mode: str = "use_mm_for_euclid_dist_if_necessary",
    *,
    metric: Metric = "minkowski",
) -> Tensor:
    """`torch.cdist`, within a relative error of 1e-5 under every `compute_mode`. It also takes
    uint8 and int8, which give float32, and another `metric`."""
    x, y = autocast(torch.float32, x1, x2)
    return in_dtype_of(_cdist(x, y, *options_of(metric, p, compute_mode)), x)


def pdist(input: Tensor, p: float = 2.0, *, metric: Metric = "minkowski") -> Tensor:
    """`torch.pdist`, also for batches, and with the dtypes and metrics of `cdist`."""
    (x,) = autocast(torch.float32, input)
    return in_dtype_of(_pdist(x, *options_of(metric, p)), x)


def knn(
    queries: Tensor, points: Tensor, k: int = 1, p: float = 2.0, *, metric: Metric = "minkowski"
) -> Neighbours:
    """`cdist(queries, points).topk(k, largest=False)`, with no full matrix in memory. Ties go by
    index, and NaN is last."""
    x, y = autocast(torch.float32, queries, points)
    distances, indices = _knn(x, y, k, *options_of(metric, p))
    return Neighbours(in_dtype_of(distances, x), indices)
