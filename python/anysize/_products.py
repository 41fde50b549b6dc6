"""matmul.h"""

import ctypes

from ._binding import Array, Call, Context, Operator, output, view
from ._options import ACTIVATIONS, enum_value


@Operator
def matmul(out: Array, a: Array, b: Array, *, context: Context | None = None) -> Call:
    """out = a @ b"""
    return Call("matmul", context, output(out), view(a), view(b))


@Operator
def addmm(
    out: Array,
    alpha: float,
    a: Array,
    b: Array,
    beta: float,
    c: Array | None,
    *,
    context: Context | None = None,
) -> Call:
    """out = alpha * (a @ b) + beta * c"""
    return Call(
        "addmm",
        context,
        output(out),
        ctypes.c_double(alpha),
        view(a),
        view(b),
        ctypes.c_double(beta),
        view(c),
    )


@Operator
def addmv(
    out: Array,
    alpha: float,
    a: Array,
    x: Array,
    beta: float,
    c: Array | None,
    *,
    context: Context | None = None,
) -> Call:
    """out = alpha * (a @ x) + beta * c"""
    return Call(
        "addmv",
        context,
        output(out),
        ctypes.c_double(alpha),
        view(a),
        view(x),
        ctypes.c_double(beta),
        view(c),
    )


@Operator
def linear(
    out: Array,
    x: Array,
    weight: Array,
    bias: Array | None = None,
    *,
    activation: str = "none",
    context: Context | None = None,
) -> Call:
    """out = activation(x @ weight.T + bias)"""
    options = ctypes.c_int(enum_value("activation", activation, ACTIVATIONS))
    return Call(
        "linear", context, output(out), view(x), view(weight), view(bias), ctypes.pointer(options)
    )


@Operator
def linear_backward(
    grad_x: Array | None,
    grad_weight: Array | None,
    grad_bias: Array | None,
    grad_out: Array,
    x: Array,
    weight: Array,
    *,
    context: Context | None = None,
) -> Call:
    """The gradients of linear, before its activation; None for one that is not wanted."""
    gradients = map(output, (grad_x, grad_weight, grad_bias))
    return Call("linear_backward", context, *gradients, view(grad_out), view(x), view(weight))
