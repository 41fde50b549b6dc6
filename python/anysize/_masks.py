"""mask.h"""

import ctypes
import numbers

import numpy as np

from ._binding import Array, Call, Context, CountingCall, Operator, output, view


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
def masked_select(
    out: Array, data: Array, mask: Array, *, context: Context | None = None
) -> CountingCall:
    """The chosen elements fill the start of out. Returns how many they are."""
    count = ctypes.c_int64()
    arguments = (output(out), ctypes.pointer(count), view(data), view(mask))
    return CountingCall(Call("masked_select", context, *arguments), count)


@Operator
def masked_scatter_async(
    data: Array, count: Array | None, mask: Array, source: Array, *, context: Context | None = None
) -> Call:
    """masked_scatter, but if source is too short it writes only count, which is one int64."""
    arguments = (output(data), output(count), view(mask), view(source))
    return Call("masked_scatter_async", context, *arguments)


@Operator
def masked_select_async(
    out: Array, count: Array | None, data: Array, mask: Array, *, context: Context | None = None
) -> Call:
    """masked_select, but if out is too short it writes only count, which is one int64."""
    return Call("masked_select_async", context, output(out), output(count), view(data), view(mask))


@Operator
def masked_fill(data: Array, mask: Array, value: float, *, context: Context | None = None) -> Call:
    """The true positions get the value."""
    if data.dtype == np.int64 and isinstance(value, numbers.Integral):
        # The C call takes a double, which holds only 53 bits.
        limits = np.iinfo(np.int64)
        exact = np.array(min(max(int(value), limits.min), limits.max), np.int64)
        return Call("masked_copy", context, output(data), view(mask), view(exact))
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
