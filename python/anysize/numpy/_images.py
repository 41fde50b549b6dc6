"""What sampling and resizing share."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from .. import _shapes
from .._binding import Array
from .._core import empty
from .._options import sample_options
from ._arrays import (
    ARITHMETIC,
    FLOATS,
    IMAGES,
    REALS,
    Input,
    Output,
    checked_dtype,
    one,
    result,
    whole_numbers,
    writable,
)


def image_of(input: Input, mode: str, scale: object, bias: object, dtype: object) -> Array:
    """Labels stay so where they are only moved."""
    moves = mode == "nearest" and scale is None and bias is None and dtype is None
    return one(REALS if moves else IMAGES, "input", input)


def matrices_of(transform: Input) -> Array:
    matrices = one(FLOATS, "transform", transform)
    return matrices[None] if matrices.ndim == 2 else matrices


def size_of(size: Sequence[int] | None, out: Output | None, image: Array | None) -> _shapes.Shape:
    """As given; or else that of `out`, or that of the image."""
    if size is not None:
        return whole_numbers("size", size)
    model = image if out is None else writable("out", out)
    if model is None:
        raise TypeError("size must be given, unless out is")
    return model.shape[2:]


@functools.cache
def modes(interpolation: str, padding: str, coordinates: str, is_new: bool) -> tuple[int, int, int]:
    """`is_new`: the call has no `out`."""
    if padding == "transparent" and is_new:
        raise TypeError("transparent padding lays the image over out, so out must be given")
    return sample_options(interpolation, padding, coordinates)


def per_channel(name: str, values: Input, image: Array) -> Array:
    array = one(ARITHMETIC, name, values)
    return array if array.ndim else np.broadcast_to(array, image.shape[1:2])


def samples_for(
    out: Output | None, shape: _shapes.Shape, image: Array, dtype: DTypeLike | None
) -> Array:
    """Interleaved channels stay so."""
    dtype = image.dtype if dtype is None else checked_dtype(dtype)
    if out is not None:
        return result(out, shape, dtype)
    if shape[1] > 1 and abs(image.strides[1]) < abs(image.strides[-1]):
        axes = (0, 3, 1, 2) if len(shape) == 4 else (0, 4, 1, 2, 3)
        return empty((shape[0], *shape[2:], shape[1]), dtype).transpose(axes)
    return empty(shape, dtype)


def sized_samples(
    operator: str, out: Output | None, shape: _shapes.Shape, image: Array, dtype: DTypeLike | None
) -> Array:
    """For a call that takes its size from its output, and so would not notice another."""
    samples = samples_for(out, shape, image, dtype)
    if out is not None and samples.shape != shape:
        raise _shapes.refusal(operator, "out", samples.shape, str(list(shape)))
    return samples


def scale_and_bias(
    scale: Input | None, bias: Input | None, image: Array
) -> tuple[Array | None, Array | None]:
    return (
        None if scale is None else per_channel("scale", scale, image),
        None if bias is None else per_channel("bias", bias, image),
    )
