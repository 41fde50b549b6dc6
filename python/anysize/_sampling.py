"""sample.h and resize.h"""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._binding import Array, Call, Context, Operator, TensorStruct, output, view
from ._options import resize_options, sample_options


class OptionsStruct(ctypes.Structure):
    _fields_ = (
        ("interpolation", ctypes.c_int),
        ("padding", ctypes.c_int),
        ("coordinates", ctypes.c_int),
        ("align_corners", ctypes.c_bool),
        ("fill", ctypes.c_double),
        ("scale", ctypes.POINTER(TensorStruct)),
        ("bias", ctypes.POINTER(TensorStruct)),
    )


class _ResizeOptionsStruct(ctypes.Structure):
    _fields_ = (
        ("filter", ctypes.c_int),
        ("alignment", ctypes.c_int),
        ("antialias", ctypes.c_bool),
        ("scale", ctypes.POINTER(TensorStruct)),
        ("bias", ctypes.POINTER(TensorStruct)),
        ("letterbox", ctypes.POINTER(TensorStruct)),
        ("reserved", ctypes.c_int64 * 4),
    )


def _per_channel(values: ArrayLike | None) -> Any:
    """An array is read in place, and a list is converted."""
    if values is None or isinstance(values, np.ndarray):
        return view(values)
    return view(np.array(values, np.float64))


def sampling(
    *,
    interpolation: str = "linear",
    padding: str = "constant",
    coordinates: str = "normalized",
    align_corners: bool = False,
    fill: float = 0,
    scale: ArrayLike | None = None,
    bias: ArrayLike | None = None,
) -> Any:
    struct = OptionsStruct(
        *sample_options(interpolation, padding, coordinates),
        align_corners,
        fill,
        _per_channel(scale),
        _per_channel(bias),
    )
    return ctypes.pointer(struct)


@Operator
def grid_sample(
    out: Array, image: Array, grid: Array, *, context: Context | None = None, **options: Any
) -> Call:
    """Samples at the grid's points. The options are the fields of asz_sample_options."""
    return Call("grid_sample", context, output(out), view(image), view(grid), sampling(**options))


@Operator
def warp(
    out: Array, image: Array, transform: Array, *, context: Context | None = None, **options: Any
) -> Call:
    """Samples through an affine map or a homography."""
    return Call("warp", context, output(out), view(image), view(transform), sampling(**options))


@Operator
def grid_sample_backward(
    grad_image: Array | None,
    grad_grid: Array | None,
    grad_out: Array,
    image: Array,
    grid: Array,
    *,
    context: Context | None = None,
    **options: Any,
) -> Call:
    """The gradients of grid_sample; None for one that is not wanted."""
    inputs = map(view, (grad_out, image, grid))
    return Call(
        "grid_sample_backward",
        context,
        output(grad_image),
        output(grad_grid),
        *inputs,
        sampling(**options),
    )


@Operator
def affine_grid(
    grid: Array, theta: Array, *, align_corners: bool = False, context: Context | None = None
) -> Call:
    """The grid of an affine map."""
    return Call("affine_grid", context, output(grid), view(theta), ctypes.c_bool(align_corners))


@Operator
def affine_grid_backward(
    grad_theta: Array,
    grad_grid: Array,
    *,
    align_corners: bool = False,
    context: Context | None = None,
) -> Call:
    """The gradient of affine_grid."""
    return Call(
        "affine_grid_backward",
        context,
        output(grad_theta),
        view(grad_grid),
        ctypes.c_bool(align_corners),
    )


def resizing(
    *,
    filter: str = "linear",
    alignment: str = "edges",
    antialias: bool = False,
    scale: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    letterbox: ArrayLike | None = None,
) -> Any:
    struct = _ResizeOptionsStruct(
        *resize_options(filter, alignment, antialias), *map(_per_channel, (scale, bias, letterbox))
    )
    return ctypes.pointer(struct)


@Operator
def resize(out: Array, image: Array, *, context: Context | None = None, **options: Any) -> Call:
    """The image at the size of out. The options are the fields of asz_resize_options."""
    return Call("resize", context, output(out), view(image), resizing(**options))
