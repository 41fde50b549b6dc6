"""Resizing and camera frames: filters, ratios, channels, dtypes and layouts."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import anysize
import cv2
import numpy as np
from peers.camera import DISTORTION, planes, ripples
from peers.race import Side, aligned, blank
from torch.nn.functional import interpolate

from .case import Case, data, name_of, tensor

HEIGHT, WIDTH = 240, 320
OPENCV_FILTERS = {
    "nearest": cv2.INTER_NEAREST,
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
}
TORCH_FILTERS = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic"}
OPENCV_LAYOUTS = {
    "nv12": cv2.COLOR_YUV2RGB_NV12,
    "nv21": cv2.COLOR_YUV2RGB_NV21,
    "i420": cv2.COLOR_YUV2RGB_I420,
    "yuyv": cv2.COLOR_YUV2RGB_YUYV,
    "uyvy": cv2.COLOR_YUV2RGB_UYVY,
}


def resize(channels: int, last: bool, dtype: Any, size: tuple[int, int], name: str) -> Case:
    """`name` is a filter, or "antialias". PyTorch is no peer at `area`, which it rounds."""
    picture = aligned(ripples(HEIGHT, WIDTH, channels).astype(dtype))
    room = blank(*size, channels, dtype=dtype)
    image, out = planes(picture), planes(aligned(room))
    image, out = (image, out) if last else (aligned(image), aligned(out))
    antialias = name == "antialias"
    kind = "linear" if antialias else name
    peers = {}
    if not antialias and (last or channels == 1) and channels <= 4:
        run = partial(cv2.resize, picture, size[::-1], room, interpolation=OPENCV_FILTERS[kind])
        peers["OpenCV"] = Side(run, lambda _: [planes(room)])
    if kind in TORCH_FILTERS and dtype != np.uint16:
        mode = TORCH_FILTERS[kind]
        peers["torch"] = Side(
            partial(interpolate, tensor(image), size, mode=mode, antialias=antialias)
        )
    options: dict[str, Any] = {"filter": kind, "antialias": antialias}
    options |= {"alignment": "origin"} if kind == "nearest" else {}
    return Case(
        f"resize {name_of(dtype)} {channels}{' last' * last} to {size[0]}x{size[1]} {name}",
        partial(anysize.resize.bind, out, image, **options),
        [out],
        peers,
        tolerance=0.015,
        outliers=0.05 * (kind == "nearest"),
    )


def resize_volume(side: int, name: str) -> Case:
    volume, out = data((1, 2, 40, 40, 40)), blank(1, 2, side, side, side)
    mode = {"linear": "trilinear", "nearest": "nearest-exact"}[name]
    return Case(
        f"resize f32 volume to {side} {name}",
        partial(anysize.resize.bind, out, volume, filter=name),
        [out],
        {"torch": Side(partial(interpolate, tensor(volume), side, mode=mode))},
    )


def frame_of(layout: Any) -> Any:
    packed = layout in ("yuyv", "uyvy")
    buffer = ripples(HEIGHT, WIDTH, 2) if packed else ripples(HEIGHT * 3 // 2, WIDTH)
    room = blank(HEIGHT, WIDTH, 3, dtype=np.uint8)
    convert = partial(cv2.cvtColor, buffer, OPENCV_LAYOUTS[layout], room)
    return anysize.yuv_frame(buffer, layout, HEIGHT, WIDTH), convert


def to_rgb(layout: str) -> Case:
    (frame, convert), out = frame_of(layout), blank(HEIGHT, WIDTH, 3, dtype=np.uint8)
    bind = partial(anysize.yuv_to_rgb.bind, planes(out), frame)
    return Case(f"frame {layout} to RGB", bind, [out], {"OpenCV": Side(convert)}, tolerance=0.015)


def frame_resized(layout: str, size: tuple[int, int], dtype: Any) -> Case:
    """To interleaved bytes, or to planes of f32."""
    frame, convert = frame_of(layout)
    room = blank(*size, 3, dtype=np.uint8)
    if dtype == np.uint8:
        out = planes(aligned(room))
        peer = Side(lambda: cv2.resize(convert(), size[::-1], room), lambda _: [planes(room)])
    else:
        out = blank(1, 3, *size)
        peer = Side(lambda: cv2.dnn.blobFromImage(convert(), 1, size[::-1]))
    name = f"frame {layout} to {name_of(dtype)} {size[0]}x{size[1]}"
    bind = partial(anysize.resize_yuv.bind, out, frame)
    return Case(name, bind, [out], {"OpenCV": peer}, tolerance=0.015)


def undistort(channels: int, dtype: Any, fisheye: bool) -> Case:
    """OpenCV's maps are made in advance."""
    picture = aligned(ripples(HEIGHT, WIDTH, channels).astype(dtype))
    out, room = aligned(picture), aligned(picture)
    camera = np.array([[240.0, 0, 158], [0, 240, 121], [0, 0, 1]])
    distortion = DISTORTION[:4] if fisheye else DISTORTION
    make_maps = (cv2.fisheye if fisheye else cv2).initUndistortRectifyMap
    maps = make_maps(camera, distortion, np.eye(3), camera, (WIDTH, HEIGHT), cv2.CV_32FC1)
    lens = anysize.Lens(camera, distortion, model="fisheye" if fisheye else "pinhole")
    return Case(
        f"undistort {name_of(dtype)} {channels}{' fisheye' * fisheye}",
        partial(anysize.undistort.bind, planes(out), planes(picture), lens),
        [out],
        {"OpenCV": Side(partial(cv2.remap, picture, *maps, cv2.INTER_LINEAR, room))},
        tolerance=0.015,
    )


def cases() -> Iterator[Case]:
    images = [
        *((channels, channels > 1, np.uint8) for channels in (1, 2, 3, 4)),
        *((channels, False, np.float32) for channels in (1, 3)),
        *((channels, True, np.float32) for channels in (3, 4, 6, 8, 32)),
        *((1, False, dtype) for dtype in (np.uint16, np.float64)),
        (3, False, np.uint8),
    ]
    smaller, larger = [(120, 160), (97, 131), (24, 32)], [(480, 640), (301, 411)]
    for image in images:
        for name in "nearest", "linear", "cubic":
            yield from (resize(*image, size, name) for size in smaller + larger)
        for name, size in product(("area", "antialias"), smaller):
            yield resize(*image, size, name)
    for side, name in product((7, 31, 57), ("nearest", "linear")):
        yield resize_volume(side, name)
    yield from map(to_rgb, OPENCV_LAYOUTS)
    for layout, size, dtype in product(
        ("nv12", "i420", "yuyv"), ((97, 131), (301, 411)), (np.uint8, np.float32)
    ):
        yield frame_resized(layout, size, dtype)
    for each in product((1, 3, 4), (np.uint8, np.float32), (False, True)):
        yield undistort(*each)
