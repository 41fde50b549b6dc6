"""Lenses and YUV frames against OpenCV."""

import anysize
import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

HEIGHT, WIDTH = 48, 100
DECODINGS = {
    "nv12": cv2.COLOR_YUV2RGB_NV12,
    "nv21": cv2.COLOR_YUV2RGB_NV21,
    "i420": cv2.COLOR_YUV2RGB_I420,
    "yv12": cv2.COLOR_YUV2RGB_YV12,
    "yuyv": cv2.COLOR_YUV2RGB_YUYV,
    "uyvy": cv2.COLOR_YUV2RGB_UYVY,
}
CAMERA = np.array([[80.5, 0, 49.3], [0, 79.1, 24.2], [0, 0, 1]])
COEFFICIENTS = [
    -0.28,
    0.09,
    2e-3,
    -1e-3,
    -0.01,
    0.05,
    -0.02,
    0.004,
    2e-3,
    -1e-3,
    3e-3,
    1e-3,
    0.02,
    -0.03,
]


def planes(picture):
    return picture.transpose(2, 0, 1)[None]


def frame_and_picture(layout, low=96, high=160):
    """By default its colours are within the gamut."""
    shape = (HEIGHT, WIDTH, 2) if layout in ("yuyv", "uyvy") else (HEIGHT * 3 // 2, WIDTH)
    data = np.random.default_rng(0).integers(low, high, shape, np.uint8)
    return anysize.yuv_frame(data, layout, HEIGHT, WIDTH), cv2.cvtColor(data, DECODINGS[layout])


@pytest.mark.parametrize("layout", DECODINGS)
def test_cvtcolor(context, layout):
    """Below black, OpenCV clamps luma first."""
    frame, wanted = frame_and_picture(layout, 16, 256)
    rgb = np.empty_like(wanted)
    anysize.yuv_to_rgb(planes(rgb), frame, context=context)
    errors = rgb.astype(int) - wanted
    assert abs(errors).max() <= 1 and abs(errors.mean()) < 0.05


@pytest.mark.parametrize("layout", DECODINGS)
def test_cvtcolor_and_then_resize_or_warp(context, layout):
    frame, picture = frame_and_picture(layout)
    picture, out = picture.astype(np.float32), np.empty((1, 3, 20, 31), np.float32)
    for name, flag in ("linear", cv2.INTER_LINEAR), ("area", cv2.INTER_AREA):
        anysize.resize_yuv(out, frame, filter=name, context=context)
        assert_allclose(out, planes(cv2.resize(picture, (31, 20), interpolation=flag)), atol=0.6)
    turn = np.float32([[2.5, 0.25, -3], [-0.125, 2.25, 1.5]])
    anysize.warp_yuv(out, frame, turn[None], coordinates="pixels", context=context)
    wanted = cv2.warpAffine(picture, turn, (31, 20), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    assert_allclose(out, planes(wanted), atol=0.6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("zoom", [1, 81.92])
@pytest.mark.parametrize("turn", [0, 0.1])
@pytest.mark.parametrize("terms", [4, 5, 8, 12, 14, "fisheye"])
def test_the_maps_of_a_lens(context, terms, turn, zoom, dtype):
    is_fisheye, camera = terms == "fisheye", np.diag([zoom, zoom, 1]) @ CAMERA
    distortion = np.array(COEFFICIENTS[: 4 if is_fisheye else terms])
    rotation = cv2.Rodrigues(turn * np.array([0.5, -1, 2]))[0]
    focus = 25 if is_fisheye else 70
    projection = np.array([[focus, 0, 50, -700], [0, focus, 25, 0], [0, 0, 1, 0]], float)
    maps = (cv2.fisheye if is_fisheye else cv2).initUndistortRectifyMap(
        camera, distortion, rotation, projection, (WIDTH, HEIGHT), cv2.CV_32FC1
    )
    model = "fisheye" if is_fisheye else "pinhole"
    grid = np.empty((1, HEIGHT, WIDTH, 2), dtype)
    anysize.lens_grid(
        grid, anysize.Lens(camera, distortion, rotation, projection, model=model), context=context
    )
    assert_allclose(grid[0], np.stack(maps, -1), rtol=0, atol=0.01 * zoom / 81.92)


def test_undistort(context):
    """OpenCV places points to a 32nd of a pixel, so the picture is smooth."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    picture = (128 + 100 * np.sin(np.stack((x, y, x + y), -1) / 9)).astype(np.uint8)
    distortion, out = np.array(COEFFICIENTS[:5]), np.empty_like(picture)
    anysize.undistort(
        planes(out), planes(picture), anysize.Lens(CAMERA, distortion), context=context
    )
    assert_allclose(out, cv2.undistort(picture, CAMERA, distortion), rtol=0, atol=1)


def test_transparent_padding(context):
    """At whole pixels, where OpenCV's has no seam to blend."""
    random = np.random.default_rng(0)
    picture, canvas = (random.integers(0, 256, (20, 40, 3), np.uint8) for _ in range(2))
    shift, flags = np.float32([[1, 0, -13], [0, 1, 4]]), cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    wanted = cv2.warpAffine(picture, shift, (40, 20), canvas.copy(), flags, cv2.BORDER_TRANSPARENT)
    options = {"padding": "transparent", "coordinates": "pixels", "context": context}
    anysize.warp(planes(canvas), planes(picture), shift[None], **options)
    assert_array_equal(canvas, wanted)
