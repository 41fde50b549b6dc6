"""Matrix products and Linear."""

from .. import _core, _shapes
from .._binding import Array
from .._core import dtype_of
from .._options import ACTIVATIONS, Activation, enum_value
from ._arrays import (
    F32,
    FLOATS,
    HALVES,
    Input,
    Output,
    alike,
    gradients,
    real_as,
    result,
)


def _addend(name: str, value: Input | None, factor: Array) -> Array | None:
    """In the factors' dtype, or beside 16 bits in float32."""
    code = dtype_of(factor)
    if value is None or dtype_of(value) == code:
        return value  # type: ignore[return-value]
    return real_as(F32 if code in HALVES else factor.dtype, name, value)


def matmul(a: Input, b: Input, *, out: Output | None = None, threads: int = 0) -> Array:
    """`a @ b`, for [..., M, K] and [..., K, N]. Leading dimensions broadcast, and either may be a
    vector [K]. With 16-bit factors, `out` may be float32."""
    left, right = alike(FLOATS, "a b", a, b)
    if left.ndim != 1 and right.ndim != 1:
        product = result(out, _shapes.matmul("matmul", left.shape, right.shape), left.dtype)
        _core.matmul(threads, product, left, right)
        return product
    rows = left[None] if left.ndim == 1 else left
    columns = right[:, None] if right.ndim == 1 else right
    *batch, m, n = _shapes.matmul("matmul", rows.shape, columns.shape)
    shape = (*batch, *[m] * (left.ndim > 1), *[n] * (right.ndim > 1))
    product = result(out, shape, left.dtype)
    if product.shape != shape:
        raise _shapes.refusal("matmul", "out", product.shape, str(list(shape)))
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
    left, right = alike(FLOATS, "a b", a, b)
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
    rows, weights = alike(FLOATS, "x weight", x, weight)
    y = result(out, _shapes.linear("linear", rows.shape, weights.shape), rows.dtype)
    function = enum_value("activation", activation, ACTIVATIONS)
    _core.linear(threads, y, rows, weights, _addend("bias", bias, rows), function)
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
