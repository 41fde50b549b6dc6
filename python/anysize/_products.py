"""matmul.h"""

import ctypes

from ._binding import Array, Call, Context, Operator, TensorStruct, output, view
from ._options import ACTIVATIONS, enum_value


class _QuantizedOptionsStruct(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int32) for name in ("input_zero", "output_zero", "least", "most")),
        *((name, ctypes.POINTER(TensorStruct)) for name in ("scale", "multiplier", "shift")),
        ("reserved", ctypes.c_int64 * 4),
    )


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
def linear_quantized(
    out: Array,
    x: Array,
    weight: Array,
    bias: Array | None = None,
    *,
    input_zero: int = 0,
    output_zero: int = 0,
    least: int = 0,
    most: int = 0,
    scale: Array | None = None,
    multiplier: Array | None = None,
    shift: Array | None = None,
    context: Context | None = None,
) -> Call:
    """Linear on bytes. The keywords are the fields of asz_quantized_options."""
    factors = map(view, (scale, multiplier, shift))
    options = _QuantizedOptionsStruct(input_zero, output_zero, least, most, *factors)
    tensors = output(out), view(x), view(weight), view(bias)
    return Call("linear_quantized", context, *tensors, ctypes.pointer(options))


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
