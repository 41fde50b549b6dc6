"""A camera's calibration, and its frames."""

import ctypes
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._binding import Array, TensorStruct, library
from ._options import COLORS, LENS_MODELS, YUV_LAYOUTS, Colors, LensModel, YuvLayout, enum_value

Plane = TypeVar("Plane")

COEFFICIENTS = 14


def _matrix(name: str, given: ArrayLike | None) -> list[float]:
    if given is None:
        return [0.0] * 9
    matrix = np.asarray(given, np.float64)
    # Stereo rectification gives a fourth column, the baseline, which does not move pixels.
    if matrix.shape != (3, 3) and (name, matrix.shape) != ("projection", (3, 4)):
        raise ValueError(f"{name} has shape {list(matrix.shape)}, but must be [3, 3]")
    return [*map(float, matrix[:, :3].flat)]


class Lens:
    """A calibration, in OpenCV's terms. `projection` is the undistorted image's camera matrix."""

    def __init__(
        self,
        camera: ArrayLike,
        distortion: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        projection: ArrayLike | None = None,
        *,
        model: LensModel = "pinhole",
    ) -> None:
        coefficients = np.asarray(() if distortion is None else distortion, np.float64).ravel()
        if coefficients.size > COEFFICIENTS:
            raise ValueError(f"distortion has {coefficients.size} numbers, and the limit is 14")
        #: The fields of asz_lens: its model, and its doubles in order.
        self.model = enum_value("model", model, LENS_MODELS)
        self.numbers = (
            *_matrix("camera", camera),
            *map(float, np.pad(coefficients, (0, COEFFICIENTS - coefficients.size))),
            *_matrix("rotation", rotation),
            *_matrix("projection", projection),
        )


@dataclass(frozen=True)
class Frame(Generic[Plane]):
    """Planes of uint8, each [H, W] or [N, 1, H, W]. On each axis u and v have y's size, or half of
    it rounded up."""

    y: Plane
    u: Plane
    v: Plane
    colors: Colors = "bt601"


def as_image(plane: Any) -> Any:
    return plane[None, None] if plane.ndim == 2 else plane


def colors_of(frame: object) -> int:
    if not isinstance(frame, Frame):
        raise TypeError(f"frame is a {type(frame).__name__}, but must be a Frame: see yuv_frame")
    return enum_value("colors", frame.colors, COLORS)


class YuvStruct(ctypes.Structure):
    _fields_ = (
        ("planes", TensorStruct * 3),
        ("colors", ctypes.c_int),
        ("reserved", ctypes.c_int64 * 4),
    )


library.asz_yuv_frame.restype = YuvStruct
library.asz_yuv_frame.argtypes = (ctypes.c_void_p, ctypes.c_int, *[ctypes.c_int64] * 3)

Place = tuple[int, tuple[int, ...], tuple[int, ...]]  # an offset, a shape and strides


def plane_places(
    shape: Sequence[int], layout: str, height: int, width: int, row_bytes: int
) -> tuple[Place, ...]:
    """Where y, u and v lie in dense bytes of this shape."""
    row_bytes = row_bytes or (math.prod(shape[1:]) if len(shape) > 1 else 0)
    anywhere, sizes = 1, map(operator.index, (height, width, row_bytes))
    planes = library.asz_yuv_frame(
        anywhere, enum_value("layout", layout, YUV_LAYOUTS), *sizes
    ).planes
    described = f"{layout} of height {height} and width {width}"
    if planes[0].ndim < 0:
        raise ValueError(f"there is no {described} with row_bytes {row_bytes}")
    places = tuple((p.data - anywhere, tuple(p.shape[:4]), tuple(p.stride[:4])) for p in planes)
    needed = max(
        first + (size[2] - 1) * step[2] + (size[3] - 1) * step[3] + 1
        for first, size, step in places
    )
    if height and width and math.prod(shape) < needed:
        raise ValueError(f"data has {math.prod(shape)} bytes, but {described} needs {needed}")
    return places


def yuv_frame(
    data: Array | bytes | bytearray | memoryview,
    layout: YuvLayout,
    height: int,
    width: int,
    *,
    row_bytes: int = 0,
    colors: Colors = "bt601",
) -> Frame[Array]:
    """Views of the planes in one buffer, as V4L2 lays it out. `row_bytes` is that of the first
    plane: by default that of `data` if it has rows, and else with no padding."""
    array = np.asarray(memoryview(data) if isinstance(data, bytes) else data)
    if array.dtype != np.uint8:
        raise TypeError(f"data has dtype {array.dtype}, but must hold bytes, as uint8")
    flat = np.ascontiguousarray(array).reshape(-1)
    y, u, v = (
        np.lib.stride_tricks.as_strided(flat[first:], shape, strides)
        for first, shape, strides in plane_places(array.shape, layout, height, width, row_bytes)
    )
    return Frame(y, u, v, colors)
