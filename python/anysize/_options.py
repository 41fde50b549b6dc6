"""The names of the options, in the order of the library's enums."""

from collections.abc import Sequence
from typing import Literal, get_args

Interpolation = Literal["linear", "nearest", "cubic"]
Padding = Literal["constant", "border", "reflection", "wrap", "transparent"]
Coordinates = Literal["normalized", "pixels", "flow"]
Filter = Literal["linear", "nearest", "cubic", "area"]
Alignment = Literal["edges", "corners", "origin"]
LensModel = Literal["pinhole", "fisheye"]
YuvLayout = Literal["nv12", "nv21", "i420", "yv12", "yuyv", "uyvy"]
Colors = Literal["bt601", "bt709", "bt601_full", "bt709_full"]
Metric = Literal["euclidean", "sqeuclidean", "minkowski", "cosine", "hamming", "negative_dot"]
Method = Literal["auto", "direct", "matmul"]
Activation = Literal["none", "relu", "gelu", "silu"]
Level = Sequence[int]  # (height, width, points)

INTERPOLATIONS = get_args(Interpolation)
PADDINGS = get_args(Padding)
COORDINATES = get_args(Coordinates)
FILTERS = get_args(Filter)
ALIGNMENTS = get_args(Alignment)
LENS_MODELS = get_args(LensModel)
YUV_LAYOUTS = get_args(YuvLayout)
COLORS = get_args(Colors)
METRICS = get_args(Metric)
METHODS = get_args(Method)
ACTIVATIONS = get_args(Activation)


def enum_value(what: str, name: str, names: Sequence[str]) -> int:
    try:
        return names.index(name)
    except ValueError:
        raise ValueError(f"unknown {what} {name!r}: choose from {', '.join(names)}") from None


def sample_options(interpolation: str, padding: str, coordinates: str) -> tuple[int, int, int]:
    """The first fields of asz_sample_options."""
    return (
        enum_value("interpolation", interpolation, INTERPOLATIONS),
        enum_value("padding", padding, PADDINGS),
        enum_value("coordinates", coordinates, COORDINATES),
    )


def resize_options(filter: str, alignment: str, antialias: bool) -> tuple[int, int, bool]:
    """The first fields of asz_resize_options."""
    shared = enum_value("alignment", alignment, ALIGNMENTS)
    return enum_value("filter", filter, FILTERS), shared, antialias


def quantized_levels(
    input_zero: int, output_zero: int, bounds: tuple[int, int] | None
) -> tuple[int, int, int, int]:
    """The first fields of asz_quantized_options, in which bounds of 0 and 0 mean none."""
    if bounds is not None and not any(bounds):
        raise ValueError("bounds is (0, 0), which would leave nothing but zeros")
    least, most = bounds or (0, 0)
    return input_zero, output_zero, least, most


def distance_options(metric: str, method: str, p: float | None) -> tuple[int, int, float]:
    """The fields of asz_distance_options. Minkowski is Euclidean unless p says otherwise."""
    if p is None:
        p = 2.0 if metric == "minkowski" else 0.0
    return enum_value("metric", metric, METRICS), enum_value("method", method, METHODS), p


def level_numbers(levels: Sequence[Level]) -> list[int]:
    """The fields of so many asz_level, end to end."""
    if any(len(level) != 3 for level in levels):
        raise ValueError(f"levels is {levels}, but each must be (height, width, points)")
    return [number for level in levels for number in level]


def roi_options(scale: float, samples: int, aligned: bool) -> tuple[float, int, bool]:
    """The first fields of asz_roi_options, in which a scale of 0 means 1."""
    if scale == 0:
        raise ValueError("the scale is 0, which would shrink every box to one point")
    return scale, samples, not aligned
