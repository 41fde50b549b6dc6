"""Defines the operators of torch.ops.anysize.

Exported programs hold their schemas, so those never change. Options are the library's enum values.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

_library = torch.library.Library("anysize", "DEF")

Gradients = tuple[Tensor | None, ...]


def _several(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)


def _define(schema: str, kernel: Callable[..., Any], fake: Callable[..., Any]) -> Any:
    name = _library.define(schema, tags=(torch.Tag.pt2_compliant_tag,))
    for device in "CPU", "CUDA":
        _library.impl(name, kernel, device)
    torch.library.register_fake(f"anysize::{name}", fake, lib=_library)
    return getattr(torch.ops.anysize, name).default


def _define_out(name: str, parameters: str, count: int, functional: Any) -> None:
    """ExecuTorch plans its memory ahead, and so calls a form that takes its outputs."""
    names = ["out"] if count == 1 else [f"out{i}" for i in range(count)]
    types = [f"Tensor({letter}!)" for letter in "abc"[:count]]
    outputs = ", ".join(map(" ".join, zip(types, names, strict=True)))
    _library.define(f"{name}.out({parameters}, *, {outputs}) -> ({', '.join(types)})")

    def into(*arguments: Any, **given: Tensor) -> Any:
        pairs = zip(names, _several(functional(*arguments)), strict=True)
        filled = [given[each].resize_(result.shape).copy_(result) for each, result in pairs]
        return filled[0] if count == 1 else tuple(filled)

    _library.impl(f"{name}.out", into, "CompositeExplicitAutograd")


def operator(
    name: str,
    parameters: str,
    allocate: Callable[..., Any],
    fill: Callable[..., Any],
    *,
    count: int = 1,
    fake: Callable[..., Any] | None = None,
) -> Any:
    """`allocate(*arguments)` gives `count` results, and `fill(*results, *arguments)` computes them.
    Tracing calls `fake`, by default `allocate`."""

    def kernel(*arguments: Any) -> Any:
        results = allocate(*arguments)
        fill(*_several(results), *arguments)
        return results

    returns = ", ".join(["Tensor"] * count)
    functional = _define(f"{name}({parameters}) -> ({returns})", kernel, fake or allocate)
    if not name.endswith("_backward"):
        _define_out(name, parameters, count, functional)
    else:
        torch.library.register_autograd(functional, _no_second_derivative, lib=_library)
    return functional


def _no_second_derivative(ctx: Any, *gradients: Tensor) -> Gradients:
    raise NotImplementedError(
        "anysize has no second derivatives of sampling, detection and distances"
    )


def refuse_gradients(functional: Any, instead: str = "convert the frame first") -> None:
    def refuse(ctx: Any, *gradients: Tensor) -> Gradients:
        raise NotImplementedError(f"{functional} has no gradients: {instead}")

    torch.library.register_autograd(functional, refuse, lib=_library)


def differentiate(functional: Any, backward: Callable[..., Gradients]) -> None:
    """`backward(grad, wanted, *arguments)` gives the gradients of the leading arguments. Autograd
    sums each over what its argument was broadcast along, and converts it to that one's dtype."""
    _register(functional, backward, keeps_results=False)


def differentiate_from_results(functional: Any, backward: Callable[..., Gradients]) -> None:
    """Likewise, for `backward(grad, wanted, *results, *arguments)`."""
    _register(functional, backward, keeps_results=True)


def _register(functional: Any, backward: Callable[..., Gradients], keeps_results: bool) -> None:
    def keep(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        values = (*_several(output), *inputs) if keeps_results else inputs
        ctx.save_for_backward(*[each if isinstance(each, Tensor) else None for each in values])
        ctx.others = [None if isinstance(each, Tensor) else each for each in values]

    def run(ctx: Any, grad: Tensor, *of_indices: Tensor) -> Gradients:
        pairs = zip(ctx.saved_tensors, ctx.others, strict=True)
        values = [other if tensor is None else tensor for tensor, other in pairs]
        wanted = ctx.needs_input_grad
        gradients = [*backward(grad, wanted, *values), *[None] * len(wanted)]
        return tuple(each if wish else None for each, wish in zip(gradients, wanted, strict=False))

    torch.library.register_autograd(functional, run, setup_context=keep, lib=_library)


def widened(*tensors: Tensor) -> list[Tensor]:
    """In the dtype that gradients are computed in."""
    is_double = any(each.dtype == torch.float64 for each in tensors)
    return [each.to(torch.float64 if is_double else torch.float32) for each in tensors]


def room_for(tensors: Sequence[Tensor], wanted: Sequence[bool]) -> tuple[Tensor, ...]:
    """Their gradients. An operator must return tensors, so one that is not wanted is empty."""
    pairs = zip(tensors, wanted, strict=True)
    return tuple(each.new_empty(each.shape if wish else (0,)) for each, wish in pairs)


def only(tensors: Sequence[Tensor], wanted: Sequence[bool]) -> list[Tensor | None]:
    return [each if wish else None for each, wish in zip(tensors, wanted, strict=True)]


def autocast(dtype: torch.dtype | None, first: Tensor, *others: Any) -> list[Any]:
    """As torch.autocast treats PyTorch's own operators. No dtype means its low precision."""
    tensors, device = [first, *others], first.device.type
    if device == "meta" or not torch.is_autocast_enabled(device):
        return tensors
    narrow = (torch.float32, torch.float16, torch.bfloat16)
    to = dtype or torch.get_autocast_dtype(device)
    return [each.to(to) if each is not None and each.dtype in narrow else each for each in tensors]
