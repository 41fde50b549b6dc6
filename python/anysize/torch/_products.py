"""Matrix products and Linear. Their gradients are products too, and so can be differentiated."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core, _shapes
from .._options import ACTIVATIONS, Activation, enum_value, quantized_levels
from ._devices import call
from ._library import Gradients, autocast, differentiate, operator, refuse_gradients, widened

_matmul = operator(
    "matmul",
    "Tensor a, Tensor b",
    lambda a, b: a.new_empty(
        _shapes.matmul("matmul", a.shape, b.shape),
        dtype=a.dtype if a.is_floating_point() else torch.int32,
    ),
    lambda *given: call(_core.matmul, *given),
)
_addmm = operator(
    "addmm",
    "Tensor a, Tensor b, Tensor c, float alpha, float beta",
    lambda a, b, *rest: a.new_empty(_shapes.matmul("addmm", a.shape, b.shape)),
    lambda *given: call(_core.addmm, *given),
)
_linear = operator(
    "linear",
    "Tensor x, Tensor weight, Tensor? bias, int activation",
    lambda x, weight, *rest: x.new_empty(_shapes.linear("linear", x.shape, weight.shape)),
    lambda *given: call(_core.linear, *given),
)


def _new_quantized(x: Tensor, weight: Tensor, *rest: Any) -> Tensor:
    return x.new_empty(_shapes.linear("linear_quantized", x.shape, weight.shape), dtype=rest[-1])


_linear_quantized = operator(
    "linear_quantized",
    "Tensor x, Tensor weight, Tensor? bias, Tensor? scale, Tensor? multiplier, Tensor? shift, "
    "int input_zero, int output_zero, int least, int most, ScalarType dtype",
    _new_quantized,
    lambda *given: call(_core.linear_quantized, *given[:7], given[7:11]),
)
refuse_gradients(_linear_quantized, "train in floats")


def _rows(tensor: Tensor) -> Tensor:
    return tensor[None] if tensor.ndim == 1 else tensor.flatten(0, -2)


def _matmul_gradients(grad: Tensor, wanted: Sequence[bool], a: Tensor, b: Tensor) -> Gradients:
    of_a = _matmul(grad, b.mT) if wanted[0] else None
    if not wanted[1]:
        return of_a, None
    # One matrix for a whole batch gets its sum in the product, and not a copy for each item.
    return of_a, _matmul(_rows(a).mT, _rows(grad)) if b.ndim == 2 else _matmul(a.mT, grad)


def _addmm_gradients(
    grad: Tensor, wanted: Sequence[bool], a: Tensor, b: Tensor, c: Tensor, alpha: float, beta: float
) -> Gradients:
    of_factors = _matmul_gradients(grad if alpha == 1 else grad * alpha, wanted, a, b)
    return *of_factors, grad * beta if wanted[2] else None


def _before_activation(grad: Tensor, sums: Tensor, activation: Activation) -> Tensor:
    of_out, sums = widened(grad, sums)
    if activation == "relu":
        of_sums = torch.ops.aten.threshold_backward(of_out, sums, 0)
    elif activation == "gelu":
        of_sums = torch.ops.aten.gelu_backward(of_out, sums)
    else:
        gate = sums.sigmoid()  # aten's silu_backward has no derivative of its own.
        of_sums = of_out * gate * (1 + sums * (1 - gate))
    return of_sums.to(grad.dtype)


def _linear_gradients(
    grad: Tensor,
    wanted: Sequence[bool],
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    activation: int,
) -> Gradients:
    if activation:
        grad = _before_activation(grad, _linear(x, weight, bias, 0), ACTIVATIONS[activation])
    of_x = _linear(grad, weight.mT, None, 0) if wanted[0] else None
    return of_x, _matmul(_rows(grad).mT, _rows(x)) if wanted[1] else None, grad


differentiate(_matmul, _matmul_gradients)
differentiate(_addmm, _addmm_gradients)
differentiate(_linear, _linear_gradients)


def matmul(input: Tensor, other: Tensor) -> Tensor:
    """`torch.matmul`, for floats; or int8 or uint8 times int8, which give int32."""
    a, b = autocast(None, input, other)
    product = _matmul(a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b)
    if a.ndim == 1:
        product = product.squeeze(-2)
    return product.squeeze(-1) if b.ndim == 1 else product


def addmm(
    input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: float = 1.0, alpha: float = 1.0
) -> Tensor:
    """`torch.addmm`, also for batches."""
    return _addmm(*autocast(None, mat1, mat2, input), alpha, beta)


def addmv(
    input: Tensor, mat: Tensor, vec: Tensor, *, beta: float = 1.0, alpha: float = 1.0
) -> Tensor:
    """`torch.addmv`."""
    _shapes.addmv(mat.shape)
    if vec.ndim != 1:
        raise _shapes.refusal("addmv", "vec", vec.shape, "[K]")
    return addmm(input[..., None], mat, vec[:, None], beta=beta, alpha=alpha).squeeze(-1)


def linear(
    input: Tensor, weight: Tensor, bias: Tensor | None = None, *, activation: Activation = "none"
) -> Tensor:
    """`torch.nn.functional.linear`, and an activation in the same pass."""
    if weight.ndim == 1:
        return linear(input, weight[None], bias, activation=activation).squeeze(-1)
    if bias is not None and bias.ndim < 2:
        bias = bias.expand(weight.shape[:1])
    function = enum_value("activation", activation, ACTIVATIONS)
    return _linear(*autocast(None, input, weight, bias), function)


def linear_quantized(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    input_zero: int = 0,
    output_zero: int = 0,
    scale: Tensor | None = None,
    multiplier: Tensor | None = None,
    shift: Tensor | None = None,
    bounds: tuple[int, int] | None = None,
    dtype: torch.dtype | None = None,
) -> Tensor:
    """`anysize.numpy.linear_quantized`, with tensors for the factors."""
    usual = torch.int32 if scale is None and multiplier is None and shift is None else input.dtype
    levels = quantized_levels(input_zero, output_zero, bounds)
    return _linear_quantized(input, weight, bias, scale, multiplier, shift, *levels, dtype or usual)
