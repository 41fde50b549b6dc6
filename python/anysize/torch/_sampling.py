"""Sampling images and volumes."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core, _shapes
from .._options import COORDINATES, Coordinates, enum_value
from ._devices import call
from ._library import Gradients, autocast, differentiate, only, operator, room_for, widened

# PyTorch's names, in the order of the library's enums.
_MODES = ("bilinear", "nearest", "bicubic")
_PADDING_MODES = ("zeros", "border", "reflection", "wrap")

OPTIONS = (
    "Tensor? scale, Tensor? bias, "
    "int interpolation, int padding, int coordinates, bool align_corners, float fill"
)


def _new_samples(image: Tensor, grid: Tensor, *rest: Any) -> Tensor:
    return image.new_empty(_shapes.grid_sample(image.shape, grid.shape), dtype=rest[-1])


def _new_warped(image: Tensor, transform: Tensor, *rest: Any) -> Tensor:
    *_, dtype, size = rest
    return image.new_empty(_shapes.warp(image.shape, transform.shape, size), dtype=dtype)


def _for_core(given: tuple[Any, ...]) -> tuple[Any, ...]:
    """Five tensors, and the options that follow them."""
    return *given[:5], (given[5:8], *given[8:10])


def _fill_gradients(of_image: Tensor, of_grid: Tensor, *given: Any) -> None:
    call(_core.grid_sample_backward, *only((of_image, of_grid), given[-1]), *_for_core(given))


_grid_sample = operator(
    "grid_sample",
    f"Tensor input, Tensor grid, {OPTIONS}, ScalarType dtype",
    _new_samples,
    lambda *given: call(_core.grid_sample, *_for_core(given)),
)
_warp = operator(
    "warp",
    f"Tensor input, Tensor transform, {OPTIONS}, ScalarType dtype, SymInt[] size",
    _new_warped,
    lambda *given: call(_core.warp, *_for_core(given)),
)
_grid_sample_backward = operator(
    "grid_sample_backward",
    f"Tensor grad_out, Tensor input, Tensor grid, {OPTIONS}, bool[2] wanted",
    lambda grad, image, grid, *rest: room_for((image, grid), rest[-1]),
    _fill_gradients,
    count=2,
)
_affine_grid = operator(
    "affine_grid",
    "Tensor theta, SymInt[] size, bool align_corners",
    lambda theta, size, aligned: theta.new_empty(_shapes.affine_grid(theta.shape, size)),
    lambda grid, theta, size, aligned: call(_core.affine_grid, grid, theta, aligned),
)
_affine_grid_backward = operator(
    "affine_grid_backward",
    "Tensor grad_grid, bool align_corners",
    lambda grad, aligned: grad.new_empty(_shapes.grad_theta(grad.shape)),
    lambda *given: call(_core.affine_grid_backward, *given),
)


def grid_sample_gradients(
    grad: Tensor,
    wanted: Sequence[bool],
    image: Tensor,
    grid: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    *rest: Any,
) -> Gradients:
    grad, image, grid = widened(grad, image, grid)
    options, beside_channels = rest[:5], [0, *range(2, grad.ndim)]
    of_image = of_grid = of_scale = of_bias = None
    if wanted[0] or wanted[1]:
        of_image, of_grid = _grid_sample_backward(
            grad, image, grid, scale, bias, *options, wanted[:2]
        )
    if scale is not None and wanted[2]:
        samples = _grid_sample(image, grid, None, None, *options, image.dtype)
        of_scale = (grad * samples).sum(beside_channels)
    if bias is not None and wanted[3]:
        of_bias = grad.sum(beside_channels)
    return of_image, of_grid, of_scale, of_bias


def _own_positions(like: Tensor, size: Sequence[int], coordinates: int, aligned: bool) -> Tensor:
    """Each output point's (x, y[, z], 1), as [1, points, 3 or 4]."""
    axes = len(size)
    if COORDINATES[coordinates] == "normalized":
        identity = torch.eye(axes, axes + 1, dtype=like.dtype, device=like.device)
        points = _affine_grid(identity[None], size, aligned)
    else:
        ranges = [torch.arange(each, dtype=like.dtype, device=like.device) for each in size]
        points = torch.stack(torch.meshgrid(*ranges, indexing="ij")[::-1], -1)[None]
    return torch.nn.functional.pad(points.flatten(1, -2), (0, 1), value=1)


def _warp_gradients(
    grad: Tensor, wanted: Sequence[bool], image: Tensor, transform: Tensor, *rest: Any
) -> Gradients:
    """Those of grid_sample, on the grid that the forward call did without."""
    grad, image, transform = widened(grad, image, transform)
    *_, coordinates, aligned, _, _, size = rest
    own = _own_positions(grad, size, coordinates, aligned)
    mapped = torch.ops.anysize.matmul(own, transform.mT)
    is_homography = transform.shape[1] > len(size)
    points = mapped[..., :2] / mapped[..., 2:] if is_homography else mapped
    if is_homography:
        points = points.where(mapped[..., 2:] != 0, torch.nan)
    of_image, of_grid, *others = grid_sample_gradients(
        grad, wanted, image, points.unflatten(1, size), *rest
    )
    if of_grid is None or not wanted[1]:
        return of_image, None, *others
    of_mapped = of_grid.flatten(1, -2)
    if is_homography:
        of_divisor = -(of_mapped * points).sum(-1, keepdim=True)
        of_mapped = torch.cat((of_mapped, of_divisor), -1) / mapped[..., 2:]
        of_mapped = of_mapped.where(points.isfinite().all(-1, keepdim=True), 0)
    return of_image, torch.ops.anysize.matmul(of_mapped.mT, own), *others


def _affine_grid_gradients(
    grad: Tensor, wanted: Sequence[bool], theta: Tensor, size: Sequence[int], aligned: bool
) -> Gradients:
    return (_affine_grid_backward(*widened(grad), aligned),)


differentiate(_grid_sample, grid_sample_gradients)
differentiate(_warp, _warp_gradients)
differentiate(_affine_grid, _affine_grid_gradients)


def options_of(
    mode: str, padding_mode: str, coordinates: str, align_corners: bool | None, fill: float
) -> tuple[int, int, int, bool, float]:
    return (
        enum_value("mode", mode, _MODES),
        enum_value("padding_mode", padding_mode, _PADDING_MODES),
        enum_value("coordinates", coordinates, COORDINATES),
        bool(align_corners),
        fill,
    )


def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
    *,
    coordinates: Coordinates = "normalized",
    fill: float = 0.0,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    dtype: torch.dtype | None = None,
) -> Tensor:
    """`torch.nn.functional.grid_sample`, with more: "wrap" padding, cubic volumes, integer images,
    a shared batch of 1, and the keywords of `anysize.numpy.grid_sample`."""
    input, grid = autocast(torch.float32, input, grid)
    options = options_of(mode, padding_mode, coordinates, align_corners, fill)
    return _grid_sample(input, grid, scale, bias, *options, dtype or input.dtype)


def warp(
    input: Tensor,
    transform: Tensor,
    size: Sequence[int] | None = None,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
    *,
    coordinates: Coordinates = "normalized",
    fill: float = 0.0,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    dtype: torch.dtype | None = None,
) -> Tensor:
    """`affine_grid` and `grid_sample` in one, with no grid in memory. `transform` is [N, 2, 3], a
    homography [N, 3, 3], or [N, 3, 4]. `size` is (H, W) or (D, H, W), by default the input's."""
    input, transform = autocast(torch.float32, input, transform)
    options = options_of(mode, padding_mode, coordinates, align_corners, fill)
    sizes = input.shape[2:] if size is None else size
    return _warp(input, transform, scale, bias, *options, dtype or input.dtype, sizes)


def affine_grid(theta: Tensor, size: Sequence[int], align_corners: bool | None = None) -> Tensor:
    """`torch.nn.functional.affine_grid`. Sizes may be 0, and a theta of batch 1 is shared."""
    if len(size) not in (4, 5):
        raise ValueError(f"size is {list(size)}, but must be (N, C, H, W) or (N, C, D, H, W)")
    if theta.ndim == 3 and theta.shape[0] != size[0]:
        if theta.shape[0] != 1:
            raise _shapes.refusal("affine_grid", "theta", theta.shape, f"of batch {size[0]}")
        theta = theta.expand(size[0], -1, -1)
    return _affine_grid(theta, size[2:], bool(align_corners))
