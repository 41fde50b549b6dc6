"""Resizing images and volumes."""

from collections.abc import Sequence
from typing import NamedTuple

from numpy.typing import DTypeLike

from .. import _core, _shapes
from .._binding import Array
from .._options import Alignment, Filter, resize_options
from ._arrays import IMAGES, POINTS, REALS, Input, Output, one, whole_numbers, writable
from ._images import per_channel, samples_for

_BLENDED = IMAGES | POINTS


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
    `scale`, `bias` and `dtype` are as in `grid_sample`, and the dtype may be int8 too. Nearest
    also moves labels of int32, int64 or bool.
    """
    keeps = filter == "nearest" and scale is None and bias is None and dtype is None
    image = one(REALS if keeps else _BLENDED, "input", input)
    if size is None and out is not None:
        size = writable("out", out).shape[2:]
    if size is None:
        raise TypeError("size must be given, unless out is")
    shape = _shapes.resize(image.shape, whole_numbers("size", size))
    resized = samples_for(out, shape, image, dtype)
    if resized.shape != shape:
        raise _shapes.refusal("resize", "out", resized.shape, str(list(shape)))
    factors = None if scale is None else per_channel("scale", scale, image)
    terms = None if bias is None else per_channel("bias", bias, image)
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
