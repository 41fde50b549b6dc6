from collections.abc import Sequence
from typing import Any, TypeAlias

from numpy.typing import DTypeLike, NDArray

def dtype_of(value: object, /) -> int: ...
def shared_dtype(values: tuple[object, ...], /) -> int: ...
def is_dense_from(array: NDArray[Any], alignment: int, /) -> bool: ...
def empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]: ...
def empties(
    shapes: tuple[tuple[int, ...], ...], dtype: DTypeLike, wanted: Sequence[bool]
) -> list[NDArray[Any] | None]: ...

class View:
    def __init__(
        self, data: int, dtype: int, on_gpu: bool, shape: Sequence[int], strides: Sequence[int]
    ) -> None: ...

class Context:
    def __init__(self, *, pool: int = 0, threads: int = 1, cuda: int = 0) -> None: ...

Lens: TypeAlias = tuple[int, Sequence[float]]
How: TypeAlias = int | Context
Tensor: TypeAlias = NDArray[Any] | View | None
SampleOptions: TypeAlias = tuple[tuple[int, int, int], bool, float]
RoiOptions: TypeAlias = tuple[float, int, bool]
DistanceOptions: TypeAlias = tuple[int, int, float]

def copy(how: How, dst: Tensor, src: Tensor) -> None: ...
def grid_sample(
    how: How,
    out: Tensor,
    input: Tensor,
    grid: Tensor,
    scale: Tensor,
    bias: Tensor,
    given: SampleOptions,
) -> None: ...
def warp(
    how: How,
    out: Tensor,
    input: Tensor,
    transform: Tensor,
    scale: Tensor,
    bias: Tensor,
    given: SampleOptions,
) -> None: ...
def grid_sample_backward(
    how: How,
    grad_input: Tensor,
    grad_grid: Tensor,
    grad_out: Tensor,
    input: Tensor,
    grid: Tensor,
    scale: Tensor,
    bias: Tensor,
    given: SampleOptions,
) -> None: ...
def affine_grid(how: How, grid: Tensor, theta: Tensor, align_corners: bool) -> None: ...
def affine_grid_backward(
    how: How, grad_theta: Tensor, grad_grid: Tensor, align_corners: bool
) -> None: ...
def resize(
    how: How,
    out: Tensor,
    input: Tensor,
    scale: Tensor,
    bias: Tensor,
    letterbox: Tensor,
    given: tuple[int, int, bool],
) -> None: ...
def letterbox(
    height: int, width: int, out_height: int, out_width: int
) -> tuple[int, int, int, int]: ...
def lens_grid(how: How, grid: Tensor, lens: Lens) -> None: ...
def undistort(
    how: How,
    out: Tensor,
    input: Tensor,
    scale: Tensor,
    bias: Tensor,
    lens: Lens,
    given: SampleOptions,
) -> None: ...
def yuv_to_rgb(how: How, out: Tensor, y: Tensor, u: Tensor, v: Tensor, colors: int) -> None: ...
def resize_yuv(
    how: How,
    out: Tensor,
    y: Tensor,
    u: Tensor,
    v: Tensor,
    scale: Tensor,
    bias: Tensor,
    letterbox: Tensor,
    colors: int,
    given: tuple[int, int, bool],
) -> None: ...
def grid_sample_yuv(
    how: How,
    out: Tensor,
    y: Tensor,
    u: Tensor,
    v: Tensor,
    grid: Tensor,
    scale: Tensor,
    bias: Tensor,
    colors: int,
    given: SampleOptions,
) -> None: ...
def warp_yuv(
    how: How,
    out: Tensor,
    y: Tensor,
    u: Tensor,
    v: Tensor,
    transform: Tensor,
    scale: Tensor,
    bias: Tensor,
    colors: int,
    given: SampleOptions,
) -> None: ...
def undistort_yuv(
    how: How,
    out: Tensor,
    y: Tensor,
    u: Tensor,
    v: Tensor,
    scale: Tensor,
    bias: Tensor,
    colors: int,
    lens: Lens,
    given: SampleOptions,
) -> None: ...
def matmul(how: How, out: Tensor, a: Tensor, b: Tensor) -> None: ...
def addmm(
    how: How, out: Tensor, a: Tensor, b: Tensor, c: Tensor, alpha: float, beta: float
) -> None: ...
def addmv(
    how: How, out: Tensor, a: Tensor, x: Tensor, c: Tensor, alpha: float, beta: float
) -> None: ...
def linear(
    how: How, out: Tensor, x: Tensor, weight: Tensor, bias: Tensor, activation: int
) -> None: ...
def linear_quantized(
    how: How,
    out: Tensor,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    scale: Tensor | None,
    multiplier: Tensor | None,
    shift: Tensor | None,
    levels: tuple[int, ...],
) -> None: ...
def linear_backward(
    how: How,
    grad_x: Tensor,
    grad_weight: Tensor,
    grad_bias: Tensor,
    grad_out: Tensor,
    x: Tensor,
    weight: Tensor,
) -> None: ...
def cdist(how: How, out: Tensor, x: Tensor, y: Tensor, given: DistanceOptions) -> None: ...
def cdist_backward(
    how: How,
    grad_x: Tensor,
    grad_y: Tensor,
    grad_out: Tensor,
    x: Tensor,
    y: Tensor,
    distances: Tensor,
    given: DistanceOptions,
) -> None: ...
def pdist(how: How, out: Tensor, x: Tensor, given: DistanceOptions) -> None: ...
def pdist_backward(
    how: How, grad_x: Tensor, grad_out: Tensor, x: Tensor, distances: Tensor, given: DistanceOptions
) -> None: ...
def knn(
    how: How,
    distances: Tensor,
    indices: Tensor,
    queries: Tensor,
    points: Tensor,
    given: DistanceOptions,
) -> None: ...
def search(
    how: How,
    distances: Tensor,
    indices: Tensor,
    counts: Tensor | None,
    queries: Tensor,
    points: Tensor,
    radius: float,
    given: DistanceOptions,
) -> None: ...
def tree_bytes(count: int, dimensions: int, dtype: int) -> int: ...
def tree_build(how: How, tree: Tensor, points: Tensor) -> None: ...
def tree_search(
    how: How,
    distances: Tensor,
    indices: Tensor,
    counts: Tensor | None,
    queries: Tensor,
    tree: Tensor,
    radius: float,
    given: DistanceOptions,
) -> None: ...
def farthest_points(
    how: How, indices: Tensor, squares: Tensor, points: Tensor, first: int
) -> None: ...
def deformable_attention(
    how: How, out: Tensor, value: Tensor, locations: Tensor, weights: Tensor, numbers: Sequence[int]
) -> None: ...
def deformable_attention_backward(
    how: How,
    of_value: Tensor,
    of_locations: Tensor,
    of_weights: Tensor,
    grad_out: Tensor,
    value: Tensor,
    locations: Tensor,
    weights: Tensor,
    numbers: Sequence[int],
) -> None: ...
def roi_align(
    how: How, out: Tensor, input: Tensor, boxes: Tensor, images: Tensor, given: RoiOptions
) -> None: ...
def roi_align_backward(
    how: How, grad_input: Tensor, grad_out: Tensor, boxes: Tensor, images: Tensor, given: RoiOptions
) -> None: ...
def masked_scatter(how: How, data: Tensor, mask: Tensor, source: Tensor) -> None: ...
def masked_scatter_backward(
    how: How, grad_data: Tensor, grad_source: Tensor, grad_out: Tensor, mask: Tensor
) -> None: ...
def masked_select(how: How, out: Tensor, input: Tensor, mask: Tensor) -> int: ...
def masked_fill(how: How, data: Tensor, mask: Tensor, value: float) -> None: ...
def masked_copy(how: How, data: Tensor, mask: Tensor, source: Tensor) -> None: ...
def mask_count(how: How, mask: Tensor) -> int: ...
