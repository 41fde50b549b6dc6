"""Resizing images and volumes."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core, _shapes
from .._options import Alignment, Filter, resize_options
from ._devices import call
from ._library import Gradients, differentiate, operator, widened


def _new_image(image: Tensor, *rest: Any) -> Tensor:
    *_, dtype, size = rest
    return image.new_empty(_shapes.resize(image.shape, size), dtype=dtype)


_resize = operator(
    "resize",
    "Tensor input, Tensor? scale, Tensor? bias, Tensor? letterbox, "
    "int filter, int alignment, bool antialias, ScalarType dtype, SymInt[] size",
    _new_image,
    lambda *given: call(_core.resize, *given[:5], given[5:8]),
)


def _transposed(grad: Tensor, sizes: Sequence[int], options: Sequence[Any]) -> Tensor:
    """Resizing an axis is a product with a matrix: the identity, resized."""
    for dim, size in enumerate(sizes, 2):
        identity = torch.eye(size, dtype=grad.dtype, device=grad.device)[None, None]
        matrix = _resize(identity, None, None, None, *options, grad.dtype, (size, grad.shape[dim]))
        grad = torch.ops.anysize.linear(grad.movedim(dim, -1), matrix[0, 0], None, 0)
        grad = grad.movedim(-1, dim)
    return grad


def _gradients(
    grad: Tensor,
    wanted: Sequence[bool],
    image: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    colour: Tensor | None,
    *rest: Any,
) -> Gradients:
    *options, _, size = rest
    grad, image = widened(grad, image)
    beside_channels = [0, *range(2, grad.ndim)]
    of_image = of_scale = of_bias = of_colour = None
    if wanted[1]:
        unscaled = _resize(image, None, None, colour, *options, image.dtype, size)
        of_scale = (grad * unscaled).sum(beside_channels)
    if wanted[2]:
        of_bias = grad.sum(beside_channels)
    if scale is not None:
        grad = grad * scale.to(grad.dtype).view(-1, *[1] * len(size))
    picture = grad
    if colour is not None:
        top, left, height, width = _core.letterbox(*map(int, (*image.shape[2:], *size)))
        picture = grad[..., top : top + height, left : left + width]
        if wanted[3]:
            of_colour = grad.sum(beside_channels) - picture.sum(beside_channels)
    if wanted[0]:
        of_image = _transposed(picture, image.shape[2:], options)
    return of_image, of_scale, of_bias, of_colour


differentiate(_resize, _gradients)


def resize(
    input: Tensor,
    size: Sequence[int],
    *,
    filter: Filter = "linear",
    alignment: Alignment = "edges",
    antialias: bool = False,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    letterbox: Tensor | None = None,
    dtype: torch.dtype | None = None,
) -> Tensor:
    """`anysize.numpy.resize`. Its gradient takes a square matrix for each axis of the input."""
    options = resize_options(filter, alignment, antialias)
    return _resize(input, scale, bias, letterbox, *options, dtype or input.dtype, size)
