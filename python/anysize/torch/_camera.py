"""Lenses, and YUV frames."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core, _shapes
from .._frames import Frame, Lens, as_image, colors_of, plane_places
from .._options import Alignment, Colors, Coordinates, Filter, YuvLayout, resize_options
from ._devices import call
from ._library import Gradients, differentiate, operator, refuse_gradients, widened
from ._sampling import OPTIONS, grid_sample_gradients, options_of

_LENS = "int model, float[] lens"
_SIZED = "ScalarType dtype, SymInt[] size"


def _sampling(given: Sequence[Any]) -> tuple[Any, ...]:
    """The five options that it starts with, for _core."""
    return tuple(given[:3]), *given[3:5]


def _fill_undistorted(out: Tensor, image: Tensor, model: int, lens: Any, *rest: Any) -> None:
    call(_core.undistort, out, image, *rest[:2], (model, lens), _sampling(rest[2:]))


_lens_grid = operator(
    "lens_grid",
    f"Tensor like, {_LENS}, SymInt[] size",
    lambda like, model, lens, size: like.new_empty(_shapes.lens_grid(size)),
    lambda grid, like, model, lens, size: call(_core.lens_grid, grid, (model, lens)),
)
_undistort = operator(
    "undistort",
    f"Tensor input, {_LENS}, {OPTIONS}, {_SIZED}",
    lambda image, *rest: image.new_empty(
        _shapes.resize(image.shape, rest[-1], "undistort"), dtype=rest[-2]
    ),
    _fill_undistorted,
)


def _undistort_gradients(
    grad: Tensor, wanted: Sequence[bool], image: Tensor, model: int, lens: Any, *rest: Any
) -> Gradients:
    grad, image = widened(grad, image)
    grid = _lens_grid(grad.new_empty(0), model, lens, rest[-1])
    of_image, _, of_scale, of_bias = grid_sample_gradients(
        grad, (wanted[0], False, *wanted[3:5]), image, grid, *rest
    )
    return of_image, None, None, of_scale, of_bias


differentiate(_lens_grid, lambda grad, wanted, like, *rest: (torch.zeros_like(like),))
differentiate(_undistort, _undistort_gradients)


def _frame_operator(
    name: str,
    parameters: str,
    shape: Callable[..., _shapes.Shape],
    arrange: Callable[..., Sequence[Any]],
) -> Any:
    """`shape` takes that of the frame's image, and the parameters. `arrange` takes the colors and
    the parameters, and gives what _core takes after the planes."""

    def allocate(y: Tensor, u: Tensor, v: Tensor, colors: int, *rest: Any) -> Tensor:
        dtype = next(each for each in rest if isinstance(each, torch.dtype))
        return y.new_empty(shape(_shapes.rgb(y.shape), *rest), dtype=dtype)

    def fill(*given: Any) -> None:
        call(getattr(_core, name), *given[:4], *arrange(*given[4:]))

    functional = operator(
        name, f"Tensor y, Tensor u, Tensor v, int colors, {parameters}", allocate, fill
    )
    refuse_gradients(functional)
    return functional


_yuv_to_rgb = _frame_operator(
    "yuv_to_rgb", "ScalarType dtype", lambda image, dtype: image, lambda colors, dtype: (colors,)
)
_resize_yuv = _frame_operator(
    "resize_yuv",
    "Tensor? scale, Tensor? bias, Tensor? letterbox, "
    f"int filter, int alignment, bool antialias, {_SIZED}",
    lambda image, *rest: _shapes.resize(image, rest[-1], "resize_yuv"),
    lambda colors, *rest: (*rest[:3], colors, rest[3:6]),
)
_grid_sample_yuv = _frame_operator(
    "grid_sample_yuv",
    f"Tensor grid, {OPTIONS}, ScalarType dtype",
    lambda image, grid, *rest: _shapes.grid_sample(image, grid.shape),
    lambda colors, *rest: (*rest[:3], colors, _sampling(rest[3:])),
)
_warp_yuv = _frame_operator(
    "warp_yuv",
    f"Tensor transform, {OPTIONS}, {_SIZED}",
    lambda image, transform, *rest: _shapes.warp(image, transform.shape, rest[-1]),
    lambda colors, *rest: (*rest[:3], colors, _sampling(rest[3:])),
)
_undistort_yuv = _frame_operator(
    "undistort_yuv",
    f"{_LENS}, {OPTIONS}, {_SIZED}",
    lambda image, *rest: _shapes.resize(image, rest[-1], "undistort_yuv"),
    lambda colors, *rest: (*rest[2:4], colors, rest[:2], _sampling(rest[4:])),
)


def lens_grid(
    lens: Lens,
    size: Sequence[int],
    *,
    dtype: torch.dtype = torch.float32,
    device: torch.device | str | None = None,
) -> Tensor:
    """`anysize.numpy.lens_grid`."""
    return _lens_grid(torch.empty(0, dtype=dtype, device=device), lens.model, lens.numbers, size)


def undistort(
    input: Tensor,
    lens: Lens,
    size: Sequence[int] | None = None,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
    *,
    fill: float = 0.0,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    dtype: torch.dtype | None = None,
) -> Tensor:
    """`grid_sample` at the positions of `lens_grid`, with no grid. The lens is a constant."""
    options = options_of(mode, padding_mode, "pixels", align_corners, fill)
    sizes = input.shape[2:] if size is None else size
    return _undistort(
        input, lens.model, lens.numbers, scale, bias, *options, dtype or input.dtype, sizes
    )


@torch.compiler.assume_constant_result  # type: ignore[no-untyped-call,untyped-decorator,unused-ignore]
def _places(*sizes: Any) -> Any:
    return plane_places(*sizes)


def yuv_frame(
    data: Tensor,
    layout: YuvLayout,
    height: int,
    width: int,
    *,
    row_bytes: int = 0,
    colors: Colors = "bt601",
) -> Frame[Tensor]:
    """`anysize.numpy.yuv_frame`."""
    flat = data.contiguous().view(-1)
    y, u, v = (
        flat[first:].as_strided(shape, strides)
        for first, shape, strides in _places(tuple(data.shape), layout, height, width, row_bytes)
    )
    return Frame(y, u, v, colors)


def _opened(frame: Frame[Tensor]) -> tuple[Tensor, Tensor, Tensor, int]:
    colors = colors_of(frame)
    return as_image(frame.y), as_image(frame.u), as_image(frame.v), colors


def yuv_to_rgb(frame: Frame[Tensor], *, dtype: torch.dtype = torch.uint8) -> Tensor:
    """The frame as [N, 3, H, W], from 0 to 255."""
    return _yuv_to_rgb(*_opened(frame), dtype)


def resize_yuv(
    frame: Frame[Tensor],
    size: Sequence[int],
    *,
    filter: Filter = "linear",
    alignment: Alignment = "edges",
    antialias: bool = False,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    letterbox: Tensor | None = None,
    dtype: torch.dtype = torch.uint8,
) -> Tensor:
    """`resize` of the frame's RGB image, which is never in memory."""
    options = resize_options(filter, alignment, antialias)
    return _resize_yuv(*_opened(frame), scale, bias, letterbox, *options, dtype, size)


def grid_sample_yuv(
    frame: Frame[Tensor],
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
    *,
    coordinates: Coordinates = "normalized",
    fill: float = 0.0,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    dtype: torch.dtype = torch.uint8,
) -> Tensor:
    """`grid_sample` of the frame's RGB image, which is never in memory."""
    options = options_of(mode, padding_mode, coordinates, align_corners, fill)
    return _grid_sample_yuv(*_opened(frame), grid, scale, bias, *options, dtype)


def warp_yuv(
    frame: Frame[Tensor],
    transform: Tensor,
    size: Sequence[int] | None = None,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
    *,
    coordinates: Coordinates = "normalized",
    fill: float = 0.0,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    dtype: torch.dtype = torch.uint8,
) -> Tensor:
    """`warp` of the frame's RGB image, which is never in memory."""
    options = options_of(mode, padding_mode, coordinates, align_corners, fill)
    opened, sizes = _opened(frame), frame.y.shape[-2:] if size is None else size
    return _warp_yuv(*opened, transform, scale, bias, *options, dtype, sizes)


def undistort_yuv(
    frame: Frame[Tensor],
    lens: Lens,
    size: Sequence[int] | None = None,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
    *,
    fill: float = 0.0,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    dtype: torch.dtype = torch.uint8,
) -> Tensor:
    """`undistort` of the frame's RGB image, which is never in memory."""
    options = options_of(mode, padding_mode, "pixels", align_corners, fill)
    opened, sizes = _opened(frame), frame.y.shape[-2:] if size is None else size
    return _undistort_yuv(*opened, lens.model, lens.numbers, scale, bias, *options, dtype, sizes)
