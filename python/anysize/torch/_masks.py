"""Scatter, select, fill and copy under a mask. Each one's gradients are made of the others."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core, _shapes
from ._devices import call
from ._library import Gradients, differentiate, operator


def _spread(name: str, data: Tensor, mask: Tensor) -> _shapes.Shape:
    return _shapes.broadcast(name, "input and mask", data.shape, mask.shape)


def _updating(name: str, change: Callable[..., None]) -> Any:
    """An operator that changes a copy of its input."""

    def fill(out: Tensor, data: Tensor, mask: Tensor, source: Tensor) -> None:
        call(_core.copy, out, data)
        call(change, out, mask, source)

    return operator(
        name,
        "Tensor input, Tensor mask, Tensor source",
        lambda data, mask, source: data.new_empty(_spread(name, data, mask)),
        fill,
    )


def _new_selection(data: Tensor, mask: Tensor) -> Tensor:
    positions, count = math.prod(_spread("masked_select", data, mask)), call(_core.mask_count, mask)
    return data.new_empty(count and count * positions // mask.numel())


def _fake_selection(data: Tensor, mask: Tensor) -> Tensor:
    positions = math.prod(_spread("masked_select", data, mask))
    most = positions if isinstance(positions, int) else None
    return data.new_empty(0 if most == 0 else torch.library.get_ctx().new_dynamic_size(max=most))


_masked_scatter = _updating("masked_scatter", _core.masked_scatter)
_masked_copy = _updating("masked_copy", _core.masked_copy)
_masked_select = operator(
    "masked_select",
    "Tensor input, Tensor mask",
    _new_selection,
    lambda *given: call(_core.masked_select, *given),
    fake=_fake_selection,
)
# masked_select into a known shape, and then zeros: the gradient of a scatter's source.
_masked_gather = operator(
    "masked_gather",
    "Tensor input, Tensor mask, SymInt[] size",
    lambda data, mask, size: data.new_empty(size),
    lambda out, data, mask, size: call(_core.masked_scatter_backward, None, out, data, mask),
)


def _outside(grad: Tensor, mask: Tensor) -> Tensor:
    return _masked_copy(grad, mask, grad.new_zeros(()))


def _scatter_gradients(
    grad: Tensor, wanted: Sequence[bool], data: Tensor, mask: Tensor, source: Tensor
) -> Gradients:
    of_data = _outside(grad, mask) if wanted[0] else None
    return of_data, None, _masked_gather(grad, mask, source.shape) if wanted[2] else None


def _copy_gradients(
    grad: Tensor, wanted: Sequence[bool], data: Tensor, mask: Tensor, source: Tensor
) -> Gradients:
    of_data = _outside(grad, mask) if wanted[0] else None
    zeros = grad.new_zeros(()).expand(grad.shape)
    return of_data, None, _masked_copy(zeros, mask, grad) if wanted[2] else None


def _select_gradients(
    grad: Tensor, wanted: Sequence[bool], data: Tensor, mask: Tensor, *size: Any
) -> Gradients:
    return (_masked_scatter(grad.new_zeros(()).expand(data.shape), mask, grad),)


differentiate(_masked_scatter, _scatter_gradients)
differentiate(_masked_copy, _copy_gradients)
differentiate(_masked_select, _select_gradients)
differentiate(_masked_gather, _select_gradients)


def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """`torch.masked_scatter`."""
    return _masked_scatter(input, mask, source)


def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """`torch.masked_select`."""
    return _masked_select(input, mask)


def masked_copy(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """`torch.where(mask, source, input)`. Source has the input's dtype, and broadcasts to the other
    two."""
    return _masked_copy(input, mask, source)


def masked_fill(input: Tensor, mask: Tensor, value: complex | Tensor) -> Tensor:
    """`torch.masked_fill`."""
    source = value.to(input) if isinstance(value, Tensor) else input.new_full((), value)
    return _masked_copy(input, mask, source)
