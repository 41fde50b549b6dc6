"""Sampling: channels, layouts, dtypes, modes, sizes and awkward grids."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import anysize
import cv2
import numpy as np
import torch
from anysize import Array
from peers.race import Side, aligned, noise
from peers.sampling import MODES, in_pixels, lens, output_for

from .case import SUBNORMAL, Case, data, name_of, tensor, with_last

PADDINGS = {
    "constant": ("zeros", cv2.BORDER_CONSTANT),
    "border": ("border", cv2.BORDER_REPLICATE),
    "reflection": ("reflection", cv2.BORDER_REFLECT),
    "wrap": (None, cv2.BORDER_WRAP),
}
SIZE = (240, 320)


def grid_of(kind: str, size: tuple[int, ...]) -> Array:
    grid = lens(1, 1, *size)[1]
    if kind == "rotated":
        return aligned(0.7 * grid @ np.array([[1, -1], [1, 1]], np.float32))
    if kind == "random":
        return aligned(2 * noise(*grid.shape) - 1)
    # More than a whole image away, OpenCV's cubic differs from ours, and from PyTorch's.
    return aligned(2.75 * grid) if kind == "outside" else grid


def opencv_sides(image: Array, grid: Array, mode: str, padding: str) -> dict[str, Side]:
    if image.ndim > 4 or image.shape[1] > 4 or image.dtype == np.float16:
        return {}
    # Planar channels would cost it a conversion, which we leave out.
    picture = aligned(image[0].transpose(1, 2, 0))
    maps = [aligned(in_pixels(grid, image)[0, ..., axis]) for axis in (0, 1)]
    remap = partial(
        cv2.remap, picture, *maps, MODES[mode][1], aligned(picture), PADDINGS[padding][1]
    )
    return {"OpenCV": Side(remap, lambda out: [np.atleast_3d(out).transpose(2, 0, 1)])}


def sampling(
    channels: int = 3,
    last: bool = False,
    dtype: Any = np.float32,
    mode: str = "linear",
    padding: str = "constant",
    kind: str = "lens",
    size: tuple[int, ...] = SIZE,
    scale: float = 1,
    backward: bool = False,
) -> Case:
    image = data((1, channels, *size), dtype, scale)
    image = with_last(image, 1) if last else image
    grid = aligned(grid_of(kind, size).astype(dtype if dtype == np.float64 else np.float32))
    out = output_for(image, grid)
    name = (
        f"sample{' backward' * backward} {name_of(dtype)} {channels}{' last' * last} "
        f"{'x'.join(map(str, size))} {mode} {padding} {kind}{' subnormal' * (scale != 1)}"
    )
    options: dict[str, Any] = {"interpolation": mode, "padding": padding}
    theirs = {"mode": MODES[mode][0], "padding_mode": PADDINGS[padding][0], "align_corners": False}
    sample = partial(torch.nn.functional.grid_sample, **theirs)
    if backward:
        out[...] = noise(*out.shape)
        gradients = (np.zeros_like(image), aligned(grid))
        leaves = [tensor(array).requires_grad_() for array in (image, grid)]
        side = Side(
            partial(torch.autograd.grad, sample(*leaves), leaves, tensor(out), retain_graph=True),
            list,
        )
        bind = partial(anysize.grid_sample_backward.bind, *gradients, out, image, grid, **options)
        return Case(name, bind, gradients, {"torch": side}, outliers=0.01)
    peers = opencv_sides(image, grid.astype(np.float32), mode, padding)
    if dtype in (np.float32, np.float64) and padding != "wrap":
        peers["torch"] = Side(partial(sample, tensor(image), tensor(grid)))
    # OpenCV rounds some positions to 1/32 pixel.
    bind = partial(anysize.grid_sample.bind, out, image, grid, **options)
    return Case(name, bind, [out], peers, tolerance=0.05, outliers=0.01)


def affine_grid(*size: int) -> Case:
    theta, grid = noise(4, len(size), len(size) + 1), noise(4, *size, len(size))
    side = Side(partial(torch.nn.functional.affine_grid, tensor(theta), [4, 1, *size], False))
    return Case(
        f"affine_grid {'x'.join(map(str, size))}",
        partial(anysize.affine_grid.bind, grid, theta),
        [grid],
        {"torch": side},
    )


def cases() -> Iterator[Case]:
    """The lists of `every_case` cross, and a case that two of them have is run once."""
    seen = set()
    for case in every_case():
        if case.name not in seen:
            seen.add(case.name)
            yield case


def every_case() -> Iterator[Case]:
    for channels, last, dtype in product(
        (1, 2, 3, 4, 5, 17), (False, True), (np.float32, np.uint8)
    ):
        if channels > 1 or not last:
            yield sampling(channels, last, dtype)
    for mode, padding, kind in product(MODES, PADDINGS, ("lens", "outside")):
        yield sampling(1, mode=mode, padding=padding, kind=kind)
        yield sampling(3, True, np.uint8, mode, padding, kind)
    for dtype, mode in product(
        (np.float32, np.float64, np.float16, np.uint8, np.uint16, np.int16), MODES
    ):
        yield sampling(1, False, dtype, mode)
        yield sampling(4, True, dtype, mode)
    for kind, size, last in product(("rotated", "random"), (SIZE, (1024, 1024)), (False, True)):
        yield sampling(last=last, kind=kind, size=size)
    for size in ((2, 3), (7, 9), (17, 33), (255, 257), (512, 1024), (4000, 5)):
        yield sampling(size=size)
    yield sampling(scale=SUBNORMAL)
    for mode, kind in product(MODES, ("lens", "outside", "random")):
        yield sampling(2, mode=mode, kind=kind, size=(31, 32, 33))
        yield sampling(mode=mode, kind=kind, backward=True)
    for channels, last in product((1, 5, 17), (False, True)):
        yield sampling(channels, last, backward=True)
    for padding in ("border", "reflection"):
        yield sampling(padding=padding, kind="outside", backward=True)
    yield from (affine_grid(7, 9), affine_grid(*SIZE), affine_grid(31, 32, 33))
