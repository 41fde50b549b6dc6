"""Scatter, select, fill and copy under a mask."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _core, _shapes
from .._binding import Array
from .._core import dtype_of
from ._arrays import (
    MASKS,
    REALS,
    Input,
    Output,
    check_usable,
    copy,
    gradients,
    one,
    shared,
    usable,
    whole_numbers,
    writable,
)


def _mask(mask: Any) -> Array:
    return mask if dtype_of(mask) in MASKS else np.asarray(one(REALS, "mask", mask) != 0)


def _bits(array: Array) -> Array:
    """The library has no uint32 and no uint64, but only moves the data."""
    is_lacking = not dtype_of(array) and array.dtype.kind == "u"
    return array.view(array.dtype.str.replace("u", "i")) if is_lacking else array


def _data(name: str, value: Any) -> Array:
    if dtype_of(value):
        return value  # type: ignore[no-any-return]
    array = shared(name, value)
    array = usable(name, array, array.dtype)
    if not dtype_of(array) and array.dtype.kind != "u":
        raise TypeError(f"{name} has dtype {array.dtype}, but must hold numbers")
    return array


def _source(name: str, value: Input, data: Array) -> Array:
    """In the data's dtype, converted as by `copy`."""
    source = _data(name, value)
    if source.dtype == data.dtype:
        return source
    if source.dtype.kind == "c" and data.dtype.kind != "c":
        raise TypeError(f"{name} is complex, but input has dtype {data.dtype}")
    if dtype_of(data) in REALS:
        return copy(source, dtype=data.dtype)
    converted = source.astype(data.dtype)
    if data.dtype.kind == "u" and (converted != source).any():
        raise ValueError(f"{name} has values that {data.dtype} cannot hold")
    return converted


def _check_dtype(out: Array, data: Array) -> None:
    if out.dtype.newbyteorder("=") != data.dtype:
        raise TypeError(f"out has dtype {out.dtype}, but input has {data.dtype}")


def _update(
    name: str,
    change: Callable[[int, Array, Array, Any], None],
    data: Array,
    mask: Input,
    source: Array | float,
    out: Output | None,
    threads: int,
) -> Array:
    """Changes `data` in place if it is `out`, and else a copy. A refusal leaves `out` as it was."""
    chosen = _mask(mask)
    shape = _shapes.broadcast(name, "input and mask", data.shape, chosen.shape)
    target = None if out is None else writable("out", out)
    if target is data and shape == data.shape:
        change(threads, _bits(data), chosen, source)
        return data
    if target is not None:
        _check_dtype(target, data)
        if target.shape != shape:
            raise _shapes.refusal(name, "out", target.shape, str(list(shape)))
    changed = _core.empty(shape, data.dtype)
    bits = _bits(changed)
    _core.copy(threads, bits, _bits(data))
    change(threads, bits, chosen, source)
    if target is None:
        return changed
    target[...] = changed
    return target


def masked_scatter(
    input: Input, mask: Input, source: Input, *, out: Output | None = None, threads: int = 0
) -> Array:
    """`input`, with the i-th element of `source` at the i-th true position, in row-major order.

    Input and mask broadcast together, and source has any shape that is long enough. With
    `out=input` it works in place.
    """
    data = _data("input", input)
    values = _bits(_source("source", source, data))
    return _update("masked_scatter", _core.masked_scatter, data, mask, values, out, threads)


def masked_copy(
    input: Input, mask: Input, source: Input, *, out: Output | None = None, threads: int = 0
) -> Array:
    """`numpy.where(mask, source, input)`, in the input's dtype. Source broadcasts to the other two.
    With `out=input` it works in place."""
    data = _data("input", input)
    values = _bits(_source("source", source, data))
    return _update("masked_copy", _core.masked_copy, data, mask, values, out, threads)


def masked_fill(
    input: Input, mask: Input, value: complex, *, out: Output | None = None, threads: int = 0
) -> Array:
    """`input`, with `value` at the true positions, converted as by `copy`. With `out=input` it
    works in place."""
    data = _data("input", input)
    is_exact = isinstance(value, float) or (isinstance(value, int) and abs(value) <= 2**53)
    if is_exact and dtype_of(data):
        return _update("masked_fill", _core.masked_fill, data, mask, value.real, out, threads)
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        value = float(value)
    values = _bits(_source("value", value, data))
    return _update("masked_fill", _core.masked_copy, data, mask, values, out, threads)


def mask_count(mask: Input, *, threads: int = 0) -> int:
    """The number of true elements."""
    return _core.mask_count(threads, _mask(mask))


def masked_select(
    input: Input, mask: Input, *, out: Output | None = None, threads: int = 0
) -> Array:
    """The elements of `input` at the true positions, in row-major order. The two broadcast
    together. `out` is any vector that is long enough, and the part that was filled is returned."""
    data, chosen = _data("input", input), _mask(mask)
    if out is None:
        shape = _shapes.broadcast("masked_select", "input and mask", data.shape, chosen.shape)
        count = _core.mask_count(threads, chosen)
        selected = np.empty(count and count * math.prod(shape) // chosen.size, data.dtype)
    else:
        selected = writable("out", out)
        _check_dtype(selected, data)
        check_usable("out", _bits(selected))
        if selected.ndim != 1:
            raise _shapes.refusal("masked_select", "out", selected.shape, "[N]")
    count = _core.masked_select(threads, _bits(selected), _bits(data), chosen)
    return selected if count == len(selected) else selected[:count]


def masked_scatter_backward(
    grad_out: Input,
    mask: Input,
    source_shape: Sequence[int],
    *,
    wanted: tuple[bool, bool] = (True, True),
    out: tuple[Output | None, Output | None] | None = None,
    threads: int = 0,
) -> tuple[Array | None, Array | None]:
    """The gradients of `masked_scatter` for its input and its source; None if not `wanted`."""
    grad = _data("grad_out", grad_out)
    shape = whole_numbers("source_shape", source_shape)
    of_input, of_source = gradients(out, wanted, grad.dtype, (grad.shape, shape))
    _core.masked_scatter_backward(threads, of_input, of_source, grad, _mask(mask))
    return of_input, of_source
