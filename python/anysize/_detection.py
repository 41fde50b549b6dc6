"""detection.h"""

import ctypes
from collections.abc import Sequence
from typing import Any

from ._binding import Array, Call, Context, Operator, output, view
from ._options import Level, level_numbers


class _RoiOptionsStruct(ctypes.Structure):
    _fields_ = (
        ("scale", ctypes.c_double),
        ("samples", ctypes.c_int32),
        ("unaligned", ctypes.c_bool),
        ("reserved", ctypes.c_int64 * 4),
    )


def levels_of(levels: Sequence[Level]) -> tuple[Any, int]:
    numbers = level_numbers(levels)
    return (ctypes.c_int64 * len(numbers))(*numbers), len(levels)


def roi_options_of(scale: float = 1.0, samples: int = 0, aligned: bool = True) -> Any:
    if ctypes.c_int32(samples).value != samples:
        raise ValueError(f"samples is {samples}, which 32 bits cannot hold")
    return ctypes.pointer(_RoiOptionsStruct(scale, samples, not aligned))


@Operator
def deformable_attention(
    out: Array,
    value: Array,
    locations: Array,
    weights: Array,
    levels: Sequence[Level],
    *,
    context: Context | None = None,
) -> Call:
    """Each level is (height, width, points)."""
    inputs = map(view, (value, locations, weights))
    return Call("deformable_attention", context, output(out), *inputs, *levels_of(levels))


@Operator
def deformable_attention_backward(
    grad_value: Array | None,
    grad_locations: Array | None,
    grad_weights: Array | None,
    grad_out: Array,
    value: Array,
    locations: Array,
    weights: Array,
    levels: Sequence[Level],
    *,
    context: Context | None = None,
) -> Call:
    """A gradient that is None is not computed."""
    gradients = map(output, (grad_value, grad_locations, grad_weights))
    inputs = map(view, (grad_out, value, locations, weights))
    return Call("deformable_attention_backward", context, *gradients, *inputs, *levels_of(levels))


@Operator
def roi_align(
    out: Array,
    input: Array,
    boxes: Array,
    images: Array | None = None,
    *,
    context: Context | None = None,
    **options: Any,
) -> Call:
    """The options are scale, samples and aligned."""
    inputs = map(view, (input, boxes, images))
    return Call("roi_align", context, output(out), *inputs, roi_options_of(**options))


@Operator
def roi_align_backward(
    grad_input: Array,
    grad_out: Array,
    boxes: Array,
    images: Array | None = None,
    *,
    context: Context | None = None,
    **options: Any,
) -> Call:
    """The options are roi_align's."""
    inputs = map(view, (grad_out, boxes, images))
    return Call(
        "roi_align_backward", context, output(grad_input), *inputs, roi_options_of(**options)
    )
