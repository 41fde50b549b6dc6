"""The workloads of lenses and frames."""

from functools import partial

import anysize
import cv2
import numpy as np
from anysize import Array

from .race import Race, Row, Side, aligned, blank

HEIGHT, WIDTH = 1080, 1920
CAMERA = np.array([[1400.0, 0, 955], [0, 1400, 545], [0, 0, 1]])
DISTORTION = np.array([-0.3, 0.1, 1e-3, -1e-3, -0.01])


def planes(picture: Array) -> Array:
    return picture.transpose(2, 0, 1)[None]


def ripples(*shape: int) -> Array:
    """Within the gamut, and smooth, since OpenCV places points to a 32nd of a pixel."""
    return aligned((128 + 30 * np.sin(np.indices(shape).sum(0) / 3)).astype(np.uint8))


class Nv12:
    def __init__(self) -> None:
        self.data = ripples(HEIGHT * 3 // 2, WIDTH)
        self._rgb = blank(HEIGHT, WIDTH, 3, dtype=np.uint8)
        self.frame = anysize.yuv_frame(self.data, "nv12", HEIGHT, WIDTH)

    def by_opencv(self) -> Array:
        cv2.cvtColor(self.data, cv2.COLOR_YUV2RGB_NV12, self._rgb)
        return self._rgb


def to_rgb() -> Race:
    nv12, out = Nv12(), blank(HEIGHT, WIDTH, 3, dtype=np.uint8)
    ours = Side(anysize.yuv_to_rgb.bind(planes(out), nv12.frame), lambda _: [out])
    return Race(
        ours, {"cvtColor": Side(nv12.by_opencv)}, nv12.data.nbytes + out.nbytes, tolerance=0.01
    )


def to_network() -> Race:
    nv12, out = Nv12(), blank(1, 3, 384, 640)
    ours = Side(anysize.resize_yuv.bind(out, nv12.frame, scale=[1 / 255] * 3), lambda _: [out])
    theirs = Side(lambda: cv2.dnn.blobFromImage(nv12.by_opencv(), 1 / 255, (640, 384)))
    return Race(ours, {"blobFromImage": theirs}, nv12.data.nbytes + out.nbytes, tolerance=0.01)


def undistorted(from_nv12: bool) -> Race:
    """OpenCV gets each of its kinds of map, made in advance."""
    nv12, picture, lens = Nv12(), ripples(HEIGHT, WIDTH, 3), anysize.Lens(CAMERA, DISTORTION)
    out, room = aligned(picture), aligned(picture)
    ours = (
        anysize.undistort_yuv.bind(planes(out), nv12.frame, lens)
        if from_nv12
        else anysize.undistort.bind(planes(out), planes(picture), lens)
    )

    def remap(kind: int) -> Side:
        first, second = cv2.initUndistortRectifyMap(
            CAMERA, DISTORTION, np.eye(3), CAMERA, (WIDTH, HEIGHT), kind
        )
        source = nv12.by_opencv if from_nv12 else lambda: picture
        return Side(lambda: cv2.remap(source(), first, second, cv2.INTER_LINEAR, room))

    sides = {"remap x,y": remap(cv2.CV_32FC1), "remap fixed": remap(cv2.CV_16SC2)}
    traffic = out.nbytes + (nv12.data if from_nv12 else picture).nbytes
    return Race(Side(ours, lambda _: [out]), sides, traffic, tolerance=0.015)


ROWS = [
    Row("NV12 to RGB", 1, to_rgb),
    Row("NV12 to f32 3x384x640", 2.5, to_network),
    Row("undistort RGB", 1.8, partial(undistorted, False)),
    Row("undistort NV12", 1.8, partial(undistorted, True)),
]
