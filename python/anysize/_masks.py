"""mask.h"""

import ctypes

from ._binding import Array, Call, Context, Operator, output, view


@Operator
def masked_scatter(
    data: Array, mask: Array, source: Array, *, context: Context | None = None
) -> Call:
    """The i-th true position of data gets the i-th element of source."""
    return Call("masked_scatter", context, output(data), None, view(mask), view(source))


@Operator
def masked_scatter_backward(
    grad_data: Array | None,
    grad_source: Array | None,
    grad_out: Array,
    mask: Array,
    *,
    context: Context | None = None,
) -> Call:
    """The gradients of masked_scatter; None for one that is not wanted."""
    return Call(
        "masked_scatter_backward",
        context,
        output(grad_data),
        output(grad_source),
        view(grad_out),
        view(mask),
    )


@Operator
def masked_select(out: Array, data: Array, mask: Array, *, context: Context | None = None) -> Call:
    """The chosen elements fill the start of out."""
    return Call("masked_select", context, output(out), None, view(data), view(mask))


@Operator
def masked_fill(data: Array, mask: Array, value: float, *, context: Context | None = None) -> Call:
    """The true positions get the value."""
    return Call("masked_fill", context, output(data), view(mask), ctypes.c_double(value))


@Operator
def masked_copy(data: Array, mask: Array, source: Array, *, context: Context | None = None) -> Call:
    """data = source at the true positions. source broadcasts to data."""
    return Call("masked_copy", context, output(data), view(mask), view(source))


def mask_count(mask: Array, *, context: Context | None = None) -> int:
    """The number of true elements."""
    count = ctypes.c_int64()
    Call("mask_count", context, ctypes.pointer(count), view(mask))()
    return count.value
