"""Deformable attention and RoI align."""

from collections.abc import Sequence

from .. import _core, _shapes
from .._binding import Array
from .._options import Level, level_numbers, roi_options
from ._arrays import (
    ARITHMETIC,
    F32,
    F64,
    FLOATS,
    I64,
    INDICES,
    Input,
    Output,
    alike,
    exactly,
    gradients,
    one,
    real_as,
    result,
    sized_result,
    whole_numbers,
)


def _beside(features: Array, name: str, value: Input) -> Array:
    """In the features' dtype if it has that, and else in that of their arithmetic."""
    array = one(FLOATS, name, value)
    if array.dtype == features.dtype:
        return array
    return real_as(F64 if features.dtype == F64 else F32, name, array)


def _levels(levels: Sequence[Level]) -> Sequence[int]:
    return whole_numbers("levels", level_numbers(levels))


def _boxes(features: Array, boxes: Input, images: Input | None) -> tuple[Array, Array | None]:
    corners = _beside(features, "boxes", boxes)
    if corners.shape == (0,):  # an empty list
        corners = corners.reshape(0, 4)
    return corners, None if images is None else exactly(INDICES, I64, "images", images)


def deformable_attention(
    value: Input,
    locations: Input,
    weights: Input,
    levels: Sequence[Level],
    *,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """[N, Q, M, D]: the sums of samples of `value` [N, S, M, D] at `locations` [N, Q, M, T, 2],
    times `weights` [N, Q, M, T].

    Each level is (height, width, points). S is the sum of their pixels, and T that of their points.
    A location is (x, y), from 0 to 1 across its level.
    """
    pixels = one(FLOATS, "value", value)
    points, shares = _beside(pixels, "locations", locations), _beside(pixels, "weights", weights)
    sums = result(out, _shapes.deformable_attention(pixels.shape, points.shape), pixels.dtype)
    _core.deformable_attention(threads, sums, pixels, points, shares, _levels(levels))
    return sums


def deformable_attention_backward(
    grad_out: Input,
    value: Input,
    locations: Input,
    weights: Input,
    levels: Sequence[Level],
    *,
    wanted: tuple[bool, bool, bool] = (True, True, True),
    out: tuple[Output | None, Output | None, Output | None] | None = None,
    threads: int = 0,
) -> tuple[Array | None, Array | None, Array | None]:
    """The gradients of `deformable_attention` for its three arrays; None if not `wanted`."""
    names = "grad_out value locations weights"
    grad, pixels, points, shares = alike(ARITHMETIC, names, grad_out, value, locations, weights)
    shapes = pixels.shape, points.shape, shares.shape
    of_pixels, of_points, of_shares = gradients(out, wanted, grad.dtype, shapes)
    _core.deformable_attention_backward(
        threads, of_pixels, of_points, of_shares, grad, pixels, points, shares, _levels(levels)
    )
    return of_pixels, of_points, of_shares


def roi_align(
    input: Input,
    boxes: Input,
    size: Sequence[int],
    images: Input | None = None,
    *,
    scale: float = 1.0,
    samples: int = 0,
    aligned: bool = True,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """[K, C, *size]: each of `boxes` [K, 4], as (x1, y1, x2, y2), cut into bins, and each bin the
    mean of its samples of `input` [N, C, H, W]. `images` [K] names each box's image; by default 0.

    `scale` takes the boxes to pixels. A bin has `samples` along each side, or with 0 about one for
    each pixel. `aligned` is torchvision's, whose default is False.
    """
    features = one(FLOATS, "input", input)
    corners, which = _boxes(features, boxes, images)
    shape = _shapes.roi_align(features.shape, corners.shape, whole_numbers("size", size))
    bins = sized_result("roi_align", out, shape, features.dtype)
    _core.roi_align(threads, bins, features, corners, which, roi_options(scale, samples, aligned))
    return bins


def roi_align_backward(
    grad_out: Input,
    boxes: Input,
    shape: Sequence[int],
    images: Input | None = None,
    *,
    scale: float = 1.0,
    samples: int = 0,
    aligned: bool = True,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """The gradient of `roi_align` for an input of that `shape`."""
    grad = one(ARITHMETIC, "grad_out", grad_out)
    corners, which = _boxes(grad, boxes, images)
    of_input = sized_result("roi_align_backward", out, whole_numbers("shape", shape), grad.dtype)
    options = roi_options(scale, samples, aligned)
    _core.roi_align_backward(threads, of_input, grad, corners, which, options)
    return of_input
