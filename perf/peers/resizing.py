"""The resizing workloads."""

from functools import partial

import anysize
import cv2
import numpy as np
import torch
from torch.nn.functional import interpolate

from .race import Race, Row, Side, aligned, blank, noise, onnx_side, random

MODES = {"linear": "bilinear", "cubic": "bicubic"}
FLAGS = {"linear": cv2.INTER_LINEAR, "area": cv2.INTER_AREA}


def frame(height: int, width: int, name: str, antialias: bool = False) -> Race:
    """From interleaved bytes. They are mid-grey, since PyTorch clamps between its two passes."""
    picture = aligned(random.integers(64, 192, (1, 1080, 1920, 3), np.uint8))
    image = picture.transpose(0, 3, 1, 2)
    out = blank(1, height, width, 3, dtype=np.uint8).transpose(0, 3, 1, 2)
    ours = anysize.resize.bind(out, image, filter=name, antialias=antialias)
    sides = {}
    if name in MODES:
        options = {"size": (height, width), "mode": MODES[name], "antialias": antialias}
        sides["torch"] = Side(partial(interpolate, torch.from_numpy(image), **options))
    if not antialias:
        room = blank(height, width, 3, dtype=np.uint8)
        resize = partial(cv2.resize, picture[0], (width, height), room, interpolation=FLAGS[name])
        sides["cv2.resize"] = Side(resize, lambda result: [result.transpose(2, 0, 1)])
    return Race(Side(ours, lambda _: [out]), sides, image.nbytes + out.nbytes, tolerance=1.5 / 128)


def features() -> Race:
    image, out = noise(1, 64, 80, 80), blank(1, 64, 160, 160)
    constants = {"roi": np.zeros(0, np.float32), "scales": np.array([1, 1, 2, 2], np.float32)}
    sides = {
        "torch": Side(partial(interpolate, torch.from_numpy(image), (160, 160), mode="bilinear")),
        "ort": onnx_side("Resize", {"x": image}, aligned(out), constants, mode="linear"),
    }
    return Race(Side(anysize.resize.bind(out, image), lambda _: [out]), sides, 5 * image.nbytes)


ROWS = [
    Row("resize u8 to 224x224, antialias", 1.5, partial(frame, 224, 224, "linear", True)),
    Row("resize u8 to 224x224, antialias cubic", 1.5, partial(frame, 224, 224, "cubic", True)),
    Row("resize u8 to 384x682, area", 3, partial(frame, 384, 682, "area")),
    Row("resize u8 to 384x682", 1.4, partial(frame, 384, 682, "linear")),
    Row("resize u8 to 1440x2560", 1.5, partial(frame, 1440, 2560, "linear")),
    Row("resize 64x80x80 to 160x160", 5, features),
]
