"""Resizing images and volumes."""

from collections.abc import Sequence
from typing import NamedTuple

from numpy.typing import DTypeLike

from .. import _core
from .._binding import Array
from .._options import Alignment, Filter, resize_options
from . import _known_shapes
from ._arrays import Input, Output, whole_numbers
from ._images import image_of, per_channel, scale_and_bias, size_of, sized_samples


class Box(NamedTuple):
    """The result of `letterbox`."""

    top: int
    left: int
    height: int
    width: int


def resize(
    input: Input,
    size: Sequence[int] | None = None,
    *,
    filter: Filter = "linear",
    alignment: Alignment = "edges",
    antialias: bool = False,
    scale: Input | None = None,
    bias: Input | None = None,
    letterbox: Input | None = None,
    dtype: DTypeLike | None = None,
    out: Output | None = None,
    threads: int = 0,
) -> Array:
    """`input` [N, C, H, W] at `size` (H, W), by default that of `out`. Volumes have a D before H.

    The images share their outer "edges", their "corners" pixels' centres, or their "origin". With
    `antialias`, linear and cubic are Pillow's. `letterbox` keeps the proportions, on that colour.
    `scale`, `bias` and `dtype` are as in `grid_sample`, and so are labels.
    """
    image = image_of(input, filter, scale, bias, dtype)
    shape = _known_shapes.resize(image.shape, size_of(size, out, None))
    resized = sized_samples("resize", out, shape, image, dtype)
    factors, terms = scale_and_bias(scale, bias, image)
    colour = None if letterbox is None else per_channel("letterbox", letterbox, image)
    options = resize_options(filter, alignment, antialias)
    _core.resize(threads, resized, image, factors, terms, colour, options)
    return resized


def letterbox(size: Sequence[int], out_size: Sequence[int]) -> Box:
    """Where a picture of `size` (H, W) lies, when `resize` letterboxes it into `out_size`."""
    sizes = whole_numbers("size", size) + whole_numbers("out_size", out_size)
    if len(size) != 2 or len(out_size) != 2:
        raise ValueError("size and out_size must each be (H, W)")
    return Box(*_core.letterbox(*sizes))
