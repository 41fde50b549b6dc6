"""camera.h"""

import ctypes
from typing import Any

from ._binding import Array, Call, Context, Operator, output, view
from ._frames import COEFFICIENTS, Frame, Lens, YuvStruct, as_image, colors_of
from ._sampling import resizing, sampling


class _LensStruct(ctypes.Structure):
    _fields_ = (
        ("model", ctypes.c_int),
        ("numbers", ctypes.c_double * (3 * 9 + COEFFICIENTS)),
        ("reserved", ctypes.c_int64 * 4),
    )


def _lens(lens: Lens) -> Any:
    return ctypes.pointer(_LensStruct(lens.model, lens.numbers))


def _frame(frame: Frame[Array]) -> Any:
    struct = YuvStruct(colors=colors_of(frame))
    struct.planes[:] = [view(as_image(plane)).contents for plane in (frame.y, frame.u, frame.v)]
    struct.arrays = frame
    return ctypes.pointer(struct)


@Operator
def lens_grid(grid: Array, lens: Lens, *, context: Context | None = None) -> Call:
    """The camera's pixel that each undistorted pixel shows."""
    return Call("lens_grid", context, output(grid), _lens(lens))


@Operator
def undistort(
    out: Array, image: Array, lens: Lens, *, context: Context | None = None, **options: Any
) -> Call:
    """Samples at those positions, with no grid."""
    return Call("undistort", context, output(out), view(image), _lens(lens), sampling(**options))


@Operator
def yuv_to_rgb(out: Array, frame: Frame[Array], *, context: Context | None = None) -> Call:
    """The frame as R, G and B."""
    return Call("yuv_to_rgb", context, output(out), _frame(frame))


@Operator
def resize_yuv(
    out: Array, frame: Frame[Array], *, context: Context | None = None, **options: Any
) -> Call:
    """resize, from a frame."""
    return Call("resize_yuv", context, output(out), _frame(frame), resizing(**options))


@Operator
def grid_sample_yuv(
    out: Array, frame: Frame[Array], grid: Array, *, context: Context | None = None, **options: Any
) -> Call:
    """grid_sample, from a frame."""
    return Call(
        "grid_sample_yuv", context, output(out), _frame(frame), view(grid), sampling(**options)
    )


@Operator
def warp_yuv(
    out: Array,
    frame: Frame[Array],
    transform: Array,
    *,
    context: Context | None = None,
    **options: Any,
) -> Call:
    """warp, from a frame."""
    return Call(
        "warp_yuv", context, output(out), _frame(frame), view(transform), sampling(**options)
    )


@Operator
def undistort_yuv(
    out: Array, frame: Frame[Array], lens: Lens, *, context: Context | None = None, **options: Any
) -> Call:
    """undistort, from a frame."""
    return Call(
        "undistort_yuv", context, output(out), _frame(frame), _lens(lens), sampling(**options)
    )
