"""Sampling images and volumes."""

from collections.abc import Sequence

from numpy.typing import DTypeLike

from .. import _core, _shapes
from .._binding import Array
from .._options import Coordinates, Interpolation, Padding
from . import _known_shapes
from ._arrays import (
    ARITHMETIC,
    FLOATS,
    Input,
    Output,
    alike,
    gradients,
    one,
    result,
    whole_numbers,
)
from ._images import image_of, matrices_of, modes, samples_for, scale_and_bias, size_of


def grid_sample(
    input: Input,
    grid: Input,
    *,
    interpolation: Interpolation = "linear",
    padding: Padding = "constant",
    coordinates: Coordinates = "normalized",
    align_corners: bool = False,
    fill: float = 0.0,
    scale: Input | None = None,
    bias: Input | None = None,
    dtype: DTypeLike | None = None,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """Samples `input` [N, C, H, W] at `grid` [N, Ho, Wo, 2], and gives [N, C, Ho, Wo].

    Volumes have a D before H. A point is (x, y[, z]), and a batch of 1 is shared. For a picture of
    [H, W, C], pass `picture.transpose(2, 0, 1)[None]`; the result's channels are interleaved too.

    Normalized coordinates -1 and 1 are the image's outer edges, or with `align_corners` its edge
    pixels' centres. Pixel centres are at 0, 1, ..., and flow is relative to the output's own pixel.
    `fill` lies outside under constant padding, and what `out` holds under transparent padding. A
    sample is multiplied by its channel's `scale`, gets its `bias`, and is stored as `dtype`.
    Nearest with none of those also moves labels of int32, int64 or bool.
    """
    image = image_of(input, interpolation, scale, bias, dtype)
    points = one(FLOATS, "grid", grid)
    samples = samples_for(out, _known_shapes.grid_sample(image.shape, points.shape), image, dtype)
    options = modes(interpolation, padding, coordinates, out is None), align_corners, fill
    factors, terms = scale_and_bias(scale, bias, image)
    _core.grid_sample(threads, samples, image, points, factors, terms, options)
    return samples


def warp(
    input: Input,
    transform: Input,
    size: Sequence[int] | None = None,
    *,
    interpolation: Interpolation = "linear",
    padding: Padding = "constant",
    coordinates: Coordinates = "normalized",
    align_corners: bool = False,
    fill: float = 0.0,
    scale: Input | None = None,
    bias: Input | None = None,
    dtype: DTypeLike | None = None,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """Samples `input` through a `transform` from output to input positions, with no grid.

    [N, 2, 3] is affine, [N, 3, 3] a homography, and [N, 3, 4] affine in 3D; one matrix alone serves
    the whole batch. `size` is the result's (H, W) or (D, H, W), by default that of `out` or of the
    input. The options are those of `grid_sample`.
    """
    image = image_of(input, interpolation, scale, bias, dtype)
    matrices, size = matrices_of(transform), size_of(size, out, image)
    samples = samples_for(out, _known_shapes.warp(image.shape, matrices.shape, size), image, dtype)
    options = modes(interpolation, padding, coordinates, out is None), align_corners, fill
    factors, terms = scale_and_bias(scale, bias, image)
    _core.warp(threads, samples, image, matrices, factors, terms, options)
    return samples


def grid_sample_backward(
    grad_out: Input,
    input: Input,
    grid: Input,
    *,
    interpolation: Interpolation = "linear",
    padding: Padding = "constant",
    coordinates: Coordinates = "normalized",
    align_corners: bool = False,
    fill: float = 0.0,
    scale: Input | None = None,
    bias: Input | None = None,
    wanted: tuple[bool, bool] = (True, True),
    out: tuple[Output | None, Output | None] | None = None,
    threads: int = 0,
) -> tuple[Array | None, Array | None]:
    """The gradients of `grid_sample` for its input and its grid; None if not `wanted`."""
    grad, image, points = alike(ARITHMETIC, "grad_out input grid", grad_out, input, grid)
    of_image, of_points = gradients(out, wanted, grad.dtype, (image.shape, points.shape))
    options = modes(interpolation, padding, coordinates, False), align_corners, fill
    factors, terms = scale_and_bias(scale, bias, image)
    _core.grid_sample_backward(
        threads, of_image, of_points, grad, image, points, factors, terms, options
    )
    return of_image, of_points


def affine_grid(
    theta: Input,
    size: Sequence[int],
    *,
    align_corners: bool = False,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """The normalized grid [N, H, W, 2] of the affine maps `theta` [N, 2, 3].

    `size` is (H, W), or an image's whole shape. In 3D, theta is [N, 3, 4] and `size` has a D.
    """
    maps, sizes = one(FLOATS, "theta", theta), whole_numbers("size", size)
    shape = _shapes.affine_grid(maps.shape, sizes[2:] if len(sizes) > 3 else sizes)
    grid = result(out, shape, maps.dtype)
    _core.affine_grid(threads, grid, maps, align_corners)
    return grid


def affine_grid_backward(
    grad_grid: Input, *, align_corners: bool = False, out: Output | None = None, threads: int = 0
) -> Array:
    """The gradient of `affine_grid` for its theta."""
    grad = one(ARITHMETIC, "grad_grid", grad_grid)
    of_theta = result(out, _shapes.grad_theta(grad.shape), grad.dtype)
    _core.affine_grid_backward(threads, of_theta, grad, align_corners)
    return of_theta
