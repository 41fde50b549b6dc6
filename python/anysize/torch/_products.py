"""Matrix products and Linear. Their gradients are products too, and so can be differentiated."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .. import _core, _shapes
from .._options import ACTIVATIONS, Activation, enum_value
from ._devices import call
from ._library import Gradients, autocast, differentiate, operator, widened

_matmul = operator(
    "matmul",
    "Tensor a, Tensor b",
    lambda a, b: a.new_empty(_shapes.matmul("matmul", a.shape, b.shape)),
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
    """`torch.matmul`, for floats."""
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
