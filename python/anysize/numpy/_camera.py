"""Lenses, and YUV frames."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _core, _shapes
from .._binding import Array
from .._frames import Frame, Lens, as_image, colors_of
from .._options import Alignment, Coordinates, Filter, Interpolation, Padding, resize_options
from . import _known_shapes
from ._arrays import (
    FLOATS,
    UNSIGNED_BYTES,
    Input,
    Output,
    as_bytes,
    checked_dtype,
    one,
    sized_result,
    whole_numbers,
)
from ._images import (
    image_of,
    matrices_of,
    modes,
    per_channel,
    samples_for,
    scale_and_bias,
    size_of,
    sized_samples,
)


def lens_grid(
    lens: Lens,
    size: Sequence[int],
    *,
    dtype: DTypeLike = np.float32,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """[1, H, W, 2]: the (x, y) of the camera's pixel that each undistorted pixel shows."""
    shape = _shapes.lens_grid(whole_numbers("size", size))
    grid = sized_result("lens_grid", out, shape, checked_dtype(dtype))
    _core.lens_grid(threads, grid, (lens.model, lens.numbers))
    return grid


def undistort(
    input: Input,
    lens: Lens,
    size: Sequence[int] | None = None,
    *,
    interpolation: Interpolation = "linear",
    padding: Padding = "constant",
    align_corners: bool = False,
    fill: float = 0.0,
    scale: Input | None = None,
    bias: Input | None = None,
    dtype: DTypeLike | None = None,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """`grid_sample` at the positions of `lens_grid`, with no grid. `size` is as in `warp`."""
    image = image_of(input, interpolation, scale, bias, dtype)
    shape = _known_shapes.resize(image.shape, size_of(size, out, image), "undistort")
    samples = sized_samples("undistort", out, shape, image, dtype)
    options = modes(interpolation, padding, "pixels", out is None), align_corners, fill
    factors, terms = scale_and_bias(scale, bias, image)
    _core.undistort(threads, samples, image, factors, terms, (lens.model, lens.numbers), options)
    return samples


@lru_cache
def _model(luma: _shapes.Shape, is_picture: bool) -> Array:
    """It has the shape of a frame's image, and strides that tell whether it is interleaved."""
    never_read, strides = np.empty(1, np.uint8), (0, 0, 0, int(is_picture))
    return np.lib.stride_tricks.as_strided(never_read, _shapes.rgb(luma), strides)


def _opened(frame: Frame[Any], dtype: DTypeLike | None) -> tuple[Array, Array, Array, int, Array]:
    """Its planes, its colors, and a model for the result: bytes are interleaved, as pictures are,
    and other dtypes planar, as networks' inputs are."""
    colors = colors_of(frame)
    y, u, v = frame.y, frame.u, frame.v
    if _core.shared_dtype((y, u, v)) not in UNSIGNED_BYTES or not y.ndim == u.ndim == v.ndim == 4:
        y, u, v = (as_image(as_bytes(f"frame.{name}", getattr(frame, name))) for name in "yuv")
    is_picture = dtype is None or checked_dtype(dtype) == np.uint8
    return y, u, v, colors, _model(y.shape, is_picture)


def yuv_to_rgb(
    frame: Frame[Any],
    *,
    dtype: DTypeLike | None = None,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """The frame as [N, 3, H, W], from 0 to 255. By default it is uint8, and interleaved."""
    y, u, v, colors, image = _opened(frame, dtype)
    rgb = samples_for(out, image.shape, image, dtype)
    _core.yuv_to_rgb(threads, rgb, y, u, v, colors)
    return rgb


def resize_yuv(
    frame: Frame[Any],
    size: Sequence[int] | None = None,
    *,
    filter: Filter = "linear",
    alignment: Alignment = "edges",
    antialias: bool = False,
    scale: Input | None = None,
    bias: Input | None = None,
    letterbox: Input | None = None,
    dtype: DTypeLike | None = None,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """`resize` of the frame's RGB image, which is never in memory."""
    y, u, v, colors, image = _opened(frame, dtype)
    shape = _known_shapes.resize(image.shape, size_of(size, out, None), "resize_yuv")
    resized = sized_samples("resize_yuv", out, shape, image, dtype)
    factors, terms = scale_and_bias(scale, bias, image)
    colour = None if letterbox is None else per_channel("letterbox", letterbox, image)
    options = resize_options(filter, alignment, antialias)
    _core.resize_yuv(threads, resized, y, u, v, factors, terms, colour, colors, options)
    return resized


def grid_sample_yuv(
    frame: Frame[Any],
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
    """`grid_sample` of the frame's RGB image, which is never in memory."""
    y, u, v, colors, image = _opened(frame, dtype)
    points = one(FLOATS, "grid", grid)
    samples = samples_for(out, _known_shapes.grid_sample(image.shape, points.shape), image, dtype)
    options = modes(interpolation, padding, coordinates, out is None), align_corners, fill
    factors, terms = scale_and_bias(scale, bias, image)
    _core.grid_sample_yuv(threads, samples, y, u, v, points, factors, terms, colors, options)
    return samples


def warp_yuv(
    frame: Frame[Any],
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
    """`warp` of the frame's RGB image, which is never in memory."""
    y, u, v, colors, image = _opened(frame, dtype)
    matrices = matrices_of(transform)
    shape = _known_shapes.warp(image.shape, matrices.shape, size_of(size, out, image))
    samples = sized_samples("warp_yuv", out, shape, image, dtype)
    options = modes(interpolation, padding, coordinates, out is None), align_corners, fill
    factors, terms = scale_and_bias(scale, bias, image)
    _core.warp_yuv(threads, samples, y, u, v, matrices, factors, terms, colors, options)
    return samples


def undistort_yuv(
    frame: Frame[Any],
    lens: Lens,
    size: Sequence[int] | None = None,
    *,
    interpolation: Interpolation = "linear",
    padding: Padding = "constant",
    align_corners: bool = False,
    fill: float = 0.0,
    scale: Input | None = None,
    bias: Input | None = None,
    dtype: DTypeLike | None = None,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """`undistort` of the frame's RGB image, which is never in memory."""
    y, u, v, colors, image = _opened(frame, dtype)
    shape = _known_shapes.resize(image.shape, size_of(size, out, image), "undistort_yuv")
    samples = sized_samples("undistort_yuv", out, shape, image, dtype)
    options = modes(interpolation, padding, "pixels", out is None), align_corners, fill
    factors, terms = scale_and_bias(scale, bias, image)
    through = lens.model, lens.numbers
    _core.undistort_yuv(threads, samples, y, u, v, factors, terms, colors, through, options)
    return samples
