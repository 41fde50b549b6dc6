"""What sampling and resizing share."""

import numpy as np
from numpy.typing import DTypeLike

from .. import _shapes
from .._binding import Array
from ._arrays import ARITHMETIC, Input, Output, checked_dtype, one, result


def per_channel(name: str, values: Input, image: Array) -> Array:
    array = one(ARITHMETIC, name, values)
    return array if array.ndim else np.broadcast_to(array, image.shape[1:2])


def samples_for(
    out: Output | None, shape: _shapes.Shape, image: Array, dtype: DTypeLike | None
) -> Array:
    """Interleaved channels stay so."""
    dtype = image.dtype if dtype is None else checked_dtype(dtype)
    if out is None and shape[1] > 1 and abs(image.strides[1]) < abs(image.strides[-1]):
        last = len(shape) - 1
        return np.empty((shape[0], *shape[2:], shape[1]), dtype).transpose(0, last, *range(1, last))
    return result(out, shape, dtype)
