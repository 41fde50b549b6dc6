"""The sampling workloads."""

from collections.abc import Callable
from functools import partial
from typing import Any

import anysize
import cv2
import numpy as np
import torch
from anysize import Array

from .race import Race, Row, Side, aligned, blank, helper, noise, onnx_side, random

MODES = {
    "linear": ("bilinear", cv2.INTER_LINEAR),
    "nearest": ("nearest", cv2.INTER_NEAREST),
    "cubic": ("bicubic", cv2.INTER_CUBIC),
}
Scene = tuple[Array, Array]  # an input and a grid


def lens(*shape: int) -> Scene:
    axes = np.meshgrid(*(np.linspace(-1, 1, size) for size in shape[2:]), indexing="ij")
    p = np.stack(axes[::-1], -1)
    grid = p * (0.9 + 0.08 * (p * p).sum(-1, keepdims=True))
    return noise(*shape), aligned(grid[None].astype(np.float32))


def attention() -> Scene:
    return noise(8, 80, 80, 32).transpose(0, 3, 1, 2), aligned(2 * noise(8, 300, 4, 2) - 1)


def flow_lookup() -> Scene:
    window = np.stack(np.meshgrid(np.arange(-4, 5) / 31, np.arange(-4, 5) / 23), -1)
    grid = 2 * noise(2852, 1, 1, 2) - 1 + window
    return noise(2852, 1, 46, 62), aligned(grid.astype(np.float32))


def in_pixels(grid: Array, image: Array) -> Array:
    return aligned((grid + 1) * np.array(image.shape[:1:-1], np.float32) / 2 - 0.5)


def output_for(image: Array, grid: Array) -> Array:
    """In the image's layout."""
    batch, channels = image.shape[:2]
    if channels > 1 and image.strides[1] == image.itemsize:
        return np.moveaxis(blank(batch, *grid.shape[1:-1], channels, dtype=image.dtype), -1, 1)
    return blank(batch, channels, *grid.shape[1:-1], dtype=image.dtype)


def traffic(image: Array, *others: Array) -> int:
    """Few points touch only part of an image."""
    return int(min(image.nbytes, 4 * others[0].nbytes) + sum(other.nbytes for other in others))


def remap_sides(image: Array, pixels: Array, mode: str) -> dict[str, Side]:
    """OpenCV with each of its kinds of float map."""
    picture = aligned(image[0].transpose(1, 2, 0))
    out = aligned(picture)
    maps = {
        "remap": (pixels[0], None),
        "remap x,y": (aligned(pixels[0, ..., 0]), aligned(pixels[0, ..., 1])),
    }
    return {
        name: Side(
            partial(cv2.remap, picture, *pair, MODES[mode][1], out),
            lambda _: [out.transpose(2, 0, 1)],
        )
        for name, pair in maps.items()
    }


def torch_sides(
    image: Array, run: Callable[[Any], Any], results: Callable[[Any], Any]
) -> dict[str, Side]:
    """PyTorch on our layout, and on the planar one if that is another."""
    layouts = {"torch": image} | (
        {} if image.flags.c_contiguous else {"torch planar": aligned(image)}
    )
    return {
        name: Side(partial(run, torch.from_numpy(array)), results)
        for name, array in layouts.items()
    }


def forward(scene: Callable[[], Scene], peers: str, mode: str = "linear") -> Race:
    image, grid = scene()
    out = output_for(image, grid)
    ours = anysize.grid_sample.bind(out, image, grid, interpolation=mode)
    sample = partial(
        torch.nn.functional.grid_sample,
        grid=torch.from_numpy(grid),
        mode=MODES[mode][0],
        align_corners=False,
    )
    sides = torch_sides(image, sample, lambda result: [result])
    if "ort" in peers:
        sides["ORT"] = onnx_side("GridSample", {"x": image, "grid": grid}, aligned(out), mode=mode)
    if "opencv" in peers:
        sides |= remap_sides(image, in_pixels(grid, image), mode)
    # The sides round positions differently, by up to 1e-4 pixels on images of pure noise.
    return Race(
        Side(ours, lambda _: [out]),
        sides,
        traffic(image, out, grid),
        tolerance=1e-3,
        outliers=1e-3 if mode == "nearest" else 0,
    )


def backward(scene: Callable[[], Scene]) -> Race:
    image, grid = scene()
    grad_out = output_for(image, grid)
    grad_out[...] = noise(*grad_out.shape)
    grad_image, grad_grid = np.zeros_like(image), aligned(grid)
    ours = anysize.grid_sample_backward.bind(grad_image, grad_grid, grad_out, image, grid)
    aten = torch.ops.aten
    kernel = aten.grid_sampler_2d_backward if image.ndim == 4 else aten.grid_sampler_3d_backward
    gradient, points = torch.from_numpy(aligned(grad_out)), torch.from_numpy(grid)
    sides = torch_sides(
        image, lambda x: kernel(gradient, x, points, 0, 0, False, [True, True]), list
    )
    # The grid's gradient jumps where a position rounds to the other side of a whole pixel.
    moved = traffic(image, grad_out, grid, grad_image, grad_grid)
    return Race(
        Side(ours, lambda _: [grad_image, grad_grid]), sides, moved, tolerance=1e-3, outliers=1e-3
    )


def camera_frame(height: int, width: int, channels: int) -> Array:
    return aligned(random.integers(0, 256, (1, height, width, channels), np.uint8)).transpose(
        0, 3, 1, 2
    )


def rectify(height: int, width: int, channels: int) -> Race:
    image = camera_frame(height, width, channels)
    pixels = in_pixels(lens(1, 1, height, width)[1], image)
    out = output_for(image, pixels)
    ours = anysize.grid_sample.bind(out, image, pixels, coordinates="pixels")
    sides = remap_sides(image, pixels, "linear")
    # OpenCV's fixed-point maps, which hold positions to 1/32 pixel, and so err by up to 8 of 255.
    picture, fixed = (
        image[0].transpose(1, 2, 0),
        cv2.convertMaps(pixels[0], np.empty(0), cv2.CV_16SC2),
    )
    remap = partial(cv2.remap, picture, *fixed, cv2.INTER_LINEAR, aligned(picture))
    sides["remap fixed"] = Side(remap, lambda result: [np.atleast_3d(result).transpose(2, 0, 1)])
    return Race(
        Side(ours, lambda _: [out]), sides, traffic(image, out, pixels), tolerance=8.5 / 255
    )


def birds_eye() -> Race:
    image = camera_frame(720, 1280, 3)
    out, picture = np.zeros_like(image), image[0].transpose(1, 2, 0)
    matrix = np.array([[0.9, 0.1, 10], [0.02, 0.9, 5], [1e-5, 1e-4, 1]], np.float32)
    ours = anysize.warp.bind(out, image, matrix[None], coordinates="pixels")
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warp = partial(cv2.warpPerspective, picture, matrix, (1280, 720), aligned(picture), flags)
    side = Side(warp, lambda result: [result.transpose(2, 0, 1)])
    return Race(
        Side(ours, lambda _: [out]),
        {"warpPerspective": side},
        traffic(image, out),
        tolerance=1.5 / 255,
    )


def wide_lanes() -> Race:
    image, grid = lens(1, 3, 720, 1280)
    out = output_for(image, grid)
    narrow = anysize.grid_sample.bind(out, image, grid)
    wide = partial(helper.grid_sample_on_wide_lanes, *narrow.arguments)
    sides = {"32-bit lanes": Side(narrow, lambda _: [out])}
    return Race(Side(wide, lambda _: [out]), sides, traffic(image, out, grid), tolerance=0)


frame = partial(lens, 1, 3, 720, 1280)
volume = partial(lens, 1, 1, 96, 96, 96)
ROWS = [
    Row("sample linear 3x720x1280", 2, partial(forward, frame, "ort opencv")),
    Row(
        "sample linear 1x720x1280",
        1.5,
        partial(forward, partial(lens, 1, 1, 720, 1280), "ort opencv"),
    ),
    Row("sample nearest 3x720x1280", 1.2, partial(forward, frame, "ort opencv", "nearest")),
    Row("sample cubic 3x720x1280", 1.5, partial(forward, frame, "ort opencv", "cubic")),
    Row("sample features 64x128x128", 2, partial(forward, partial(lens, 1, 64, 128, 128), "ort")),
    Row("sample attention 8x80x80x32", 2, partial(forward, attention, "")),
    Row("sample flow lookup 2852x46x62", 1.5, partial(forward, flow_lookup, "ort")),
    Row("sample u8 720x1280x3", 2, partial(rectify, 720, 1280, 3)),
    Row("sample u8 480x752x1", 1.5, partial(rectify, 480, 752, 1)),
    Row("sample u8 720x1280x3, homography", 1.2, birds_eye),
    Row("sample volume 96x96x96", 5, partial(forward, volume, "ort")),
    Row("sample backward 3x720x1280", 2.5, partial(backward, frame)),
    Row("sample backward attention", 3, partial(backward, attention)),
    Row("sample backward volume", 2.5, partial(backward, volume)),
    Row("sample on 64-bit lanes", 0.6, wide_lanes),
]
