"""Lenses and frames, from NumPy and from PyTorch."""

import anysize.numpy as asn
import anysize.torch as ast
import numpy as np
import pytest
import torch
from camera_cases import (
    FRAME_CASES,
    HEIGHT,
    LENS,
    WIDTH,
    lens_positions,
    nv12,
    on_nv12,
    rgb_of,
    undistorted,
    wanted,
)
from numpy.testing import assert_allclose, assert_array_equal
from torch.testing import assert_close

each_case = pytest.mark.parametrize("name", FRAME_CASES)


@each_case
def test_numpy(name):
    ours = on_nv12(asn, name, np.float32)(nv12().numpy())
    assert ours.flags.c_contiguous
    assert_allclose(ours, wanted(name).numpy(), atol=1e-3, strict=True)


@each_case
def test_torch(name):
    assert_close(on_nv12(ast, name, torch.float32)(nv12()), wanted(name), rtol=0, atol=1e-3)


def test_torch_compile():
    calls = [on_nv12(ast, name, torch.float32) for name in FRAME_CASES]
    compiled = torch.compile(
        lambda data: [call(data) for call in calls], fullgraph=True, backend="aot_eager"
    )
    assert_close(compiled(nv12()), [*map(wanted, FRAME_CASES)], rtol=0, atol=1e-3)


def test_a_frame_has_no_gradients():
    frame, grid = (
        ast.yuv_frame(nv12(), "nv12", HEIGHT, WIDTH),
        torch.zeros(1, 2, 2, 2).requires_grad_(),
    )
    with pytest.raises(NotImplementedError, match="no gradients"):
        ast.grid_sample_yuv(frame, grid, dtype=torch.float32).sum().backward()


def test_lenses_in_numpy():
    image = rgb_of(nv12()).double()
    assert_allclose(asn.lens_grid(LENS, (4, 5), dtype="f8"), lens_positions(image), atol=1e-12)
    assert_allclose(asn.undistort(image.numpy(), LENS, (4, 5)), undistorted(image), atol=1e-10)


def test_frames_as_users_have_them():
    data = nv12().numpy()
    padded = np.pad(data, ((0, 0), (0, 3)), constant_values=9)
    sizes = {"layout": "nv12", "height": HEIGHT, "width": WIDTH, "colors": "bt709_full"}
    frames = [
        asn.yuv_frame(data.tobytes(), **sizes),
        asn.yuv_frame(bytearray(padded.tobytes() + b"more"), **sizes, row_bytes=WIDTH + 3),
        asn.yuv_frame(padded, **sizes),
        asn.yuv_frame(padded[:, :WIDTH], **sizes),
        asn.Frame(data[:HEIGHT], data[HEIGHT:, ::2].copy(), data[HEIGHT:, 1::2], "bt709_full"),
    ]
    for frame in frames:
        picture = asn.yuv_to_rgb(frame)[0].transpose(1, 2, 0)
        assert picture.dtype == np.uint8 and picture.flags.c_contiguous
        assert_allclose(picture, rgb_of(nv12())[0].permute(1, 2, 0), atol=0.55)


def test_labels_and_transparent_padding():
    labels, shift = np.int32([[[[2**30 + 1, 7]]]]), [[1, 0, 1], [0, 1, 0]]
    options = {"interpolation": "nearest", "coordinates": "pixels"}
    assert_array_equal(
        asn.warp(labels, shift, fill=-100, **options), np.int32([[[[7, -100]]]]), strict=True
    )
    out = np.full_like(labels, 5)
    assert asn.warp(labels, shift, padding="transparent", out=out, **options).ravel().tolist() == [
        7,
        5,
    ]


DATA = np.zeros(72, np.uint8)
REFUSALS = {
    "has 71 bytes, but nv12 .* needs 72": lambda: asn.yuv_frame(DATA[1:], "nv12", 6, 8),
    "no nv12 .* row_bytes 7": lambda: asn.yuv_frame(DATA, "nv12", 6, 8, row_bytes=7),
    "unknown layout": lambda: asn.yuv_frame(DATA, "rgb", 6, 8),
    "data has dtype float64": lambda: asn.yuv_frame(np.zeros(72), "nv12", 6, 8),
    "unknown colors": lambda: asn.yuv_to_rgb(asn.yuv_frame(DATA, "nv12", 6, 8, colors="srgb")),
    "must be a Frame": lambda: asn.yuv_to_rgb(DATA),
    "y has shape": lambda: asn.yuv_to_rgb(asn.Frame(DATA, DATA, DATA)),
    "rotation has shape": lambda: asn.Lens(np.eye(3), rotation=[0, 0, 1]),
    "distortion has 15": lambda: asn.Lens(np.eye(3), np.zeros(15)),
    "camera is singular": lambda: asn.lens_grid(asn.Lens(np.ones((3, 3))), (2, 2)),
    "out must be given": lambda: asn.undistort(np.zeros((1, 1, 2, 2)), LENS, padding="transparent"),
}


@pytest.mark.parametrize("words", REFUSALS)
def test_an_error_names_its_argument(words):
    with pytest.raises((TypeError, ValueError), match=words):
        REFUSALS[words]()
