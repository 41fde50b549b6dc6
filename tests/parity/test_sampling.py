"""Sampling against live PyTorch and OpenCV."""

import anysize
import cv2
import numpy as np
import pytest
import skimage.data
import torch
import torch.nn.functional as F
from layouts import output_like, scrambled
from numpy.testing import assert_allclose

MODES = {"linear": "bilinear", "nearest": "nearest", "cubic": "bicubic"}
PADDINGS = {"constant": "zeros", "border": "border", "reflection": "reflection"}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize(
    ("dims", "mode"), [(d, m) for d in (2, 3) for m in MODES if (d, m) != (3, "cubic")]
)
def test_grid_sample_and_backward(context, dims, mode, padding, dtype):
    for seed in range(20):
        random = np.random.default_rng(seed)
        batch, channels = random.integers(1, 4), random.choice([1, 2, 3, 9, 20])
        image = random.uniform(-1, 1, (batch, channels, *random.integers(1, 14, dims))).astype(
            dtype
        )
        grid = random.uniform(-1, 1, (batch, *random.integers(1, 12, dims), dims)).astype(dtype)
        grid *= random.choice([0.7, 1.2, 4])
        align_corners = bool(random.integers(2))

        leaves = [torch.tensor(array, requires_grad=True) for array in (image, grid)]
        result = F.grid_sample(*leaves, MODES[mode], PADDINGS[padding], align_corners)
        grad_out = random.uniform(-1, 1, result.shape).astype(dtype)
        result.backward(torch.from_numpy(grad_out))
        wanted = [result.detach().numpy(), leaves[0].grad.numpy(), leaves[1].grad.numpy()]

        options = {
            "interpolation": mode,
            "padding": padding,
            "align_corners": align_corners,
            "context": context,
        }
        got = [output_like(random, array) for array in wanted]
        image, grid, grad_out = (scrambled(random, array) for array in (image, grid, grad_out))
        anysize.grid_sample(got[0], image, grid, **options)
        anysize.grid_sample_backward(got[1], got[2], grad_out, image, grid, **options)
        for ours, theirs in zip(got, wanted, strict=True):
            tolerance = (3e-5 if dtype == np.float32 else 1e-12) * max(np.abs(theirs).max(), 1)
            assert_allclose(ours, theirs, rtol=0, atol=tolerance, err_msg=f"seed {seed}")


@pytest.mark.parametrize("align_corners", [False, True])
@pytest.mark.parametrize("size", [(2, 3, 17, 40), (1, 2, 1, 9), (3, 1, 5, 6, 19)])
@pytest.mark.filterwarnings("ignore:Since version 1.3.0")
def test_affine_grid_and_warp(context, size, align_corners):
    random = np.random.default_rng(0)
    dims = len(size) - 2
    theta, image = random.uniform(-1, 1, (size[0], dims, dims + 1)), random.random(size)
    leaf = torch.tensor(theta, requires_grad=True)
    grid = F.affine_grid(leaf, size, align_corners)
    grad_grid = random.uniform(-1, 1, grid.shape)
    grid.backward(torch.from_numpy(grad_grid))
    warped = F.grid_sample(torch.from_numpy(image), grid, align_corners=align_corners)

    options = {"align_corners": align_corners, "context": context}
    got = [output_like(random, array) for array in (grad_grid, theta, image)]
    anysize.affine_grid(got[0], theta, **options)
    anysize.affine_grid_backward(got[1], grad_grid, **options)
    anysize.warp(got[2], image, theta, **options)
    for ours, theirs in zip(got, (grid, leaf.grad, warped), strict=True):
        assert_allclose(ours, theirs.detach().numpy(), rtol=0, atol=1e-11)


INTERPOLATIONS = {
    "linear": cv2.INTER_LINEAR,
    "nearest": cv2.INTER_NEAREST,
    "cubic": cv2.INTER_CUBIC,
}
BORDERS = {
    cv2.BORDER_CONSTANT: {"padding": "constant", "fill": 70},
    cv2.BORDER_REPLICATE: {"padding": "border"},
    cv2.BORDER_REFLECT: {"padding": "reflection"},
    cv2.BORDER_REFLECT_101: {"padding": "reflection", "align_corners": True},
    cv2.BORDER_WRAP: {"padding": "wrap"},
}
MATRIX = np.array([[1.1037, 0.3141, -90.173], [-0.2236, 0.9513, 20.411], [3e-4, -2e-4, 1]])


def as_batch(picture):
    return np.atleast_3d(picture).transpose(2, 0, 1)[None]


@pytest.mark.parametrize("photo", ["astronaut", "camera"])
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("mode", INTERPOLATIONS)
@pytest.mark.parametrize("call", ["remap", "warpAffine", "warpPerspective"])
def test_opencv_on_a_photo(context, call, mode, border, photo):
    picture = getattr(skimage.data, photo)()
    edges = {"borderMode": border, "borderValue": (70,) * 4}
    if call == "remap":
        y, x = np.mgrid[-40:560, -40:600]
        where = np.stack([x + 9 * np.sin(y / 31), y + 7 * np.cos(x / 23)], -1).astype(np.float32)
        wanted = cv2.remap(picture, where, None, INTERPOLATIONS[mode], **edges)
    else:
        where = MATRIX[: 2 if call == "warpAffine" else 3]
        flags = INTERPOLATIONS[mode] | cv2.WARP_INVERSE_MAP
        wanted = getattr(cv2, call)(picture, where, (640, 600), flags=flags, **edges)

    got = np.zeros_like(wanted)
    function = anysize.grid_sample if call == "remap" else anysize.warp
    function(
        as_batch(got),
        as_batch(picture),
        where[None],
        interpolation=mode,
        coordinates="pixels",
        context=context,
        **BORDERS[border],
    )
    difference = np.abs(got.astype(int) - wanted)
    if mode == "nearest":
        # OpenCV's positions are f32, so one within 1e-4 of a tie may round the other way.
        assert np.mean(difference > 0) < 5e-4
    else:
        assert difference.max() <= 1


def test_a_refusal_is_an_exception():
    image = np.zeros((1, 1, 2, 2), np.float32)
    with pytest.raises(anysize.Error, match="grid has dtype i32"):
        anysize.grid_sample(image.copy(), image, image.astype(np.int32))
