"""asz_resize against PyTorch, Pillow and OpenCV."""

import anysize
import cv2
import numpy as np
import pytest
import torch
from layouts import output_like, scrambled
from numpy.testing import assert_allclose
from PIL import Image

SEEDS = range(20)


def check(random, context, image, wanted, **options):
    """Within 1e-5 of the largest tap, which is at most 1."""
    out = output_like(random, wanted.astype(image.dtype))
    anysize.resize(out, scrambled(random, image), context=context, **options)
    assert_allclose(out, wanted, rtol=0, atol=1e-5 if image.dtype == np.float32 else 1e-12)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("corners", [False, True])
@pytest.mark.parametrize("mode", ["bilinear", "bicubic", "trilinear"])
def test_pytorch(context, mode, corners, seed):
    random, dims = np.random.default_rng(seed), 2 + (mode == "trilinear")
    image = random.random((2, random.integers(1, 10), *random.integers(1, 30, dims)))
    image = image.astype([np.float32, np.float64][seed % 2])
    size = random.integers(1, 30, dims).tolist()
    exact = torch.tensor(image, dtype=torch.float64)
    wanted = torch.nn.functional.interpolate(exact, size, mode=mode, align_corners=corners).numpy()
    name = "cubic" if mode == "bicubic" else "linear"
    check(random, context, image, wanted, filter=name, alignment=["edges", "corners"][corners])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("name", "theirs"), [("linear", Image.BILINEAR), ("cubic", Image.BICUBIC)])
def test_pillow(context, name, theirs, seed):
    random = np.random.default_rng(seed)
    plane = random.random(random.integers(1, 400, 2), np.float32)
    wanted = np.array(Image.fromarray(plane).resize(random.integers(1, 90, 2).tolist(), theirs))
    check(random, context, plane[None, None], wanted[None, None], filter=name, antialias=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_opencvs_area(context, seed):
    """Only when both axes shrink is that the mean of what a pixel covers."""
    random = np.random.default_rng(seed)
    picture = random.random((*random.integers(40, 200, 2), 3), np.float32)
    wanted = cv2.resize(picture, random.integers(1, 40, 2).tolist(), interpolation=cv2.INTER_AREA)
    planes = [each.transpose(2, 0, 1)[None] for each in (picture, wanted)]
    check(random, context, *planes, filter="area")


@pytest.mark.parametrize("size", [(16, 32), (64, 8)])
@pytest.mark.parametrize(
    ("flag", "options"),
    [
        (cv2.INTER_LINEAR, {}),
        (cv2.INTER_CUBIC, {"filter": "cubic"}),
        (cv2.INTER_NEAREST, {"filter": "nearest", "alignment": "origin"}),
        (cv2.INTER_NEAREST_EXACT, {"filter": "nearest"}),
    ],
)
def test_opencv(context, flag, options, size):
    """From odd sizes to powers of two, positions are exact in floating point, and never tie."""
    random = np.random.default_rng(0)
    plane = random.random((21, 37), np.float32)
    wanted = cv2.resize(plane, size, interpolation=flag)
    check(random, context, plane[None, None], wanted[None, None], **options)
