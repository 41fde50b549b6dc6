"""Matrix products and Linear."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import DTypeLike

from .. import _core, _shapes
from .._binding import Array
from .._core import dtype_of
from .._options import ACTIVATIONS, Activation, enum_value, quantized_levels
from ._arrays import (
    BYTES,
    F32,
    FLOATS,
    HALVES,
    I8,
    I32,
    SIGNED_BYTES,
    SINGLES,
    WORDS,
    Input,
    Output,
    alike,
    checked_dtype,
    exactly,
    gradients,
    real_as,
    result,
    sized_result,
)


def _addend(name: str, value: Input | None, factor: Array) -> Array | None:
    """In the factors' dtype, or beside 16 bits in float32."""
    code = dtype_of(factor)
    if value is None or dtype_of(value) == code:
        return value  # type: ignore[return-value]
    return real_as(F32 if code in HALVES else factor.dtype, name, value)


def _factors(names: str, a: Any, b: Any) -> Sequence[Array]:
    """A b of 16 bits is not copied for an a of float32."""
    if dtype_of(b) in HALVES and dtype_of(a) in SINGLES:
        return a, b
    return alike(FLOATS, names, a, b)


def matmul(a: Input, b: Input, *, out: Output | None = None, threads: int = 0) -> Array:
    """`a @ b`, for [..., M, K] and [..., K, N]. Leading dimensions broadcast, and either may be a
    vector [K]. With 16-bit factors, `out` may be float32. Arrays of int8 or uint8 times
    int8 give int32."""
    given: Any = a, b
    of_bytes = dtype_of(b) in SIGNED_BYTES and dtype_of(a) in BYTES
    left, right = given if of_bytes else _factors("a b", a, b)
    dtype = I32 if of_bytes else left.dtype
    if left.ndim != 1 and right.ndim != 1:
        product = result(out, _shapes.matmul("matmul", left.shape, right.shape), dtype)
        _core.matmul(threads, product, left, right)
        return product
    rows = left[None] if left.ndim == 1 else left
    columns = right[:, None] if right.ndim == 1 else right
    *batch, m, n = _shapes.matmul("matmul", rows.shape, columns.shape)
    shape = (*batch, *[m] * (left.ndim > 1), *[n] * (right.ndim > 1))
    product = sized_result("matmul", out, shape, dtype)
    _core.matmul(threads, product.reshape(*batch, m, n), rows, columns)
    return product


def addmm(
    c: Input | None,
    a: Input,
    b: Input,
    *,
    beta: float = 1.0,
    alpha: float = 1.0,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """`beta * c + alpha * (a @ b)`. `c` broadcasts, and may be `out`; at beta = 0 it is not read,
    and may be None."""
    left, right = _factors("a b", a, b)
    total = result(out, _shapes.matmul("addmm", left.shape, right.shape), left.dtype)
    _core.addmm(threads, total, left, right, _addend("c", c, left), alpha, beta)
    return total


def addmv(
    c: Input | None,
    a: Input,
    x: Input,
    *,
    beta: float = 1.0,
    alpha: float = 1.0,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """`addmm` for a matrix `a` [M, K] and a vector `x` [K]."""
    matrix, vector = alike(FLOATS, "a x", a, x)
    total = result(out, _shapes.addmv(matrix.shape), matrix.dtype)
    _core.addmv(threads, total, matrix, vector, _addend("c", c, matrix), alpha, beta)
    return total


def linear(
    x: Input,
    weight: Input,
    bias: Input | None = None,
    *,
    activation: Activation = "none",
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """`activation(x @ weight.T + bias)`, for [..., K], [N, K] and [N]. GELU is the erf form."""
    rows, weights = _factors("x weight", x, weight)
    y = result(out, _shapes.linear("linear", rows.shape, weights.shape), rows.dtype)
    function = enum_value("activation", activation, ACTIVATIONS)
    _core.linear(threads, y, rows, weights, _addend("bias", bias, rows), function)
    return y


def linear_quantized(
    x: Input,
    weight: Input,
    bias: Input | None = None,
    *,
    input_zero: int = 0,
    output_zero: int = 0,
    scale: Input | None = None,
    multiplier: Input | None = None,
    shift: Input | None = None,
    bounds: tuple[int, int] | None = None,
    dtype: DTypeLike | None = None,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """The exact sums `(x - input_zero) @ weight.T + bias`, for x of int8 or uint8, a weight of int8
    and a bias of int32.

    With no factor they are returned as int32. Else they are scaled, by `scale` as in ONNX or by
    `multiplier` and `shift` as in TFLite, moved by `output_zero`, and kept within `bounds` and x's
    dtype. Each factor is one number, or [N]. With a `dtype` of float32 they are only scaled.
    """
    rows, weights = exactly(BYTES, I8, "x", x), exactly(SIGNED_BYTES, I8, "weight", weight)
    added = None if bias is None else exactly(WORDS, I32, "bias", bias)
    factor = None if multiplier is None else exactly(WORDS, I32, "multiplier", multiplier)
    power = None if shift is None else exactly(WORDS, I32, "shift", shift)
    gain = None if scale is None else real_as(F32, "scale", scale)
    usual = I32 if scale is None and multiplier is None and shift is None else rows.dtype
    shape = _shapes.linear("linear_quantized", rows.shape, weights.shape)
    y = result(out, shape, usual if dtype is None else checked_dtype(dtype))
    levels = quantized_levels(input_zero, output_zero, bounds)
    _core.linear_quantized(threads, y, rows, weights, added, gain, factor, power, levels)
    return y


def linear_backward(
    grad_out: Input,
    x: Input,
    weight: Input,
    *,
    wanted: tuple[bool, bool, bool] = (True, True, True),
    out: tuple[Output | None, Output | None, Output | None] | None = None,
    threads: int = 0,
) -> tuple[Array | None, Array | None, Array | None]:
    """The gradients of `linear` for x, weight and bias, from the gradient before its activation;
    None if not `wanted`."""
    grad, rows, weights = alike(FLOATS, "grad_out x weight", grad_out, x, weight)
    columns = _shapes.linear("linear_backward", rows.shape, weights.shape)[-1:]
    of_x, of_weight, of_bias = gradients(
        out, wanted, grad.dtype, (rows.shape, weights.shape, columns)
    )
    _core.linear_backward(threads, of_x, of_weight, of_bias, grad, rows, weights)
    return of_x, of_weight, of_bias
