"""The shapes of results. These check only what they need; the library checks the rest.

Sizes may be PyTorch's symbolic integers.
"""

from collections.abc import Sequence

from ._binding import Error

Shape = tuple[int, ...]

ERR_SHAPE = 2


def refusal(operator: str, name: str, shape: Sequence[int], needs: str) -> Error:
    return Error(ERR_SHAPE, f"{operator}: {name} has shape {list(shape)}, but must be {needs}")


def broadcast(operator: str, names: str, a: Shape, b: Shape) -> Shape:
    if len(a) < len(b):
        a = (1,) * (len(b) - len(a)) + tuple(a)
    elif len(b) < len(a):
        b = (1,) * (len(a) - len(b)) + tuple(b)
    if a == b:
        return a
    if any(m != n and m != 1 and n != 1 for m, n in zip(a, b, strict=True)):
        raise Error(ERR_SHAPE, f"{operator}: {names} do not broadcast: {list(a)} and {list(b)}")
    return tuple(n if m == 1 else m for m, n in zip(a, b, strict=True))


def _batch(operator: str, a_name: str, a: Shape, b_name: str, b: Shape) -> Shape:
    """The leading dimensions of two stacks of matrices."""
    if len(a) == 2 == len(b):
        return ()
    for name, shape in (a_name, a), (b_name, b):
        if len(shape) < 2:
            raise refusal(operator, name, shape, "[..., rows, columns]")
    return broadcast(operator, f"the batches of {a_name} and {b_name}", a[:-2], b[:-2])


def _sizes(operator: str, sizes: Sequence[int]) -> Sequence[int]:
    for size in sizes:
        if size < 0:
            raise Error(ERR_SHAPE, f"{operator}: size is negative: {list(sizes)}")
    return sizes


def _images(operator: str, image: Shape, positions: Shape) -> Shape:
    """N and C. A batch of 1 is shared."""
    if not 4 <= len(image) <= 5:
        raise refusal(operator, "input", image, "[N, C, H, W] or [N, C, D, H, W]")
    return positions[0] if image[0] == 1 else image[0], image[1]


def grid_sample(image: Shape, grid: Shape) -> Shape:
    if 4 <= len(image) <= 5 and len(grid) != len(image):
        needs = "[N, H, W, 2]" if len(image) == 4 else "[N, D, H, W, 3]"
        raise refusal("grid_sample", "grid", grid, needs)
    return _images("grid_sample", image, grid) + grid[1:-1]


def _resized(operator: str, image: Shape, positions: Shape, size: Sequence[int]) -> Shape:
    shape = (*_images(operator, image, positions), *_sizes(operator, size))
    if len(shape) != len(image):
        needs = "(H, W)" if len(image) == 4 else "(D, H, W)"
        raise Error(ERR_SHAPE, f"{operator}: size is {list(size)}, but must be {needs}")
    return shape


def warp(image: Shape, transform: Shape, size: Sequence[int]) -> Shape:
    if len(transform) != 3:
        raise refusal("warp", "transform", transform, "[N, 2, 3], [N, 3, 3] or [N, 3, 4]")
    return _resized("warp", image, transform, size)


def resize(image: Shape, size: Sequence[int], operator: str = "resize") -> Shape:
    return _resized(operator, image, image, size)


def rgb(luma: Shape) -> Shape:
    """A frame's image."""
    if len(luma) != 4:
        raise refusal("frame", "y", luma, "[H, W] or [N, 1, H, W]")
    return luma[0], 3, luma[2], luma[3]


def lens_grid(size: Sequence[int]) -> Shape:
    return 1, *resize((1, 1, 1, 1), size, "lens_grid")[2:], 2


def affine_grid(theta: Shape, size: Sequence[int]) -> Shape:
    """`size` is (H, W) or (D, H, W)."""
    if not 2 <= len(size) <= 3:
        raise Error(ERR_SHAPE, f"affine_grid: size has {len(size)} spatial axes, but needs 2 or 3")
    if len(theta) != 3:
        raise refusal("affine_grid", "theta", theta, "[N, 2, 3] or [N, 3, 4]")
    return (theta[0], *_sizes("affine_grid", size), len(size))


def grad_theta(grid: Shape) -> Shape:
    if not 4 <= len(grid) <= 5:
        raise refusal("affine_grid_backward", "grad_grid", grid, "[N, H, W, 2] or [N, D, H, W, 3]")
    return grid[0], len(grid) - 2, len(grid) - 1


def matmul(operator: str, a: Shape, b: Shape) -> Shape:
    return (*_batch(operator, "a", a, "b", b), a[-2], b[-1])


def addmv(a: Shape) -> Shape:
    if len(a) != 2:
        raise refusal("addmv", "a", a, "[M, K]")
    return a[:1]


def linear(operator: str, x: Shape, weight: Shape) -> Shape:
    if len(x) < 1:
        raise refusal(operator, "x", x, "[..., K]")
    if len(weight) != 2:
        raise refusal(operator, "weight", weight, "[N, K]")
    return (*x[:-1], weight[0])


def cdist(x: Shape, y: Shape) -> Shape:
    return (*_batch("cdist", "x", x, "y", y), x[-2], y[-2])


def pdist(x: Shape) -> Shape:
    return (*_batch("pdist", "x", x, "x", x), x[-2] * (x[-2] - 1) // 2)


def knn(queries: Shape, points: Shape, k: int) -> Shape:
    batch = _batch("knn", "queries", queries, "points", points)
    if not 0 <= k <= points[-2]:
        raise Error(ERR_SHAPE, f"knn: k is {k}, but must be from 0 to the {points[-2]} points")
    return (*batch, queries[-2], k)


def search(operator: str, queries: Shape, points: Shape, k: int) -> Shape:
    """A tree's points have no batch."""
    if k < 0:
        raise Error(ERR_SHAPE, f"{operator}: k is {k}, but must not be negative")
    return (*_batch(operator, "queries", queries, "points", points), queries[-2], k)


def tree_points(points: Shape) -> tuple[int, int]:
    if len(points) != 2 or not 1 <= points[1] <= 16:
        raise refusal("tree_build", "points", points, "[R, D], with D from 1 to 16")
    return int(points[0]), int(points[1])


def farthest_points(points: Shape, k: int) -> Shape:
    if len(points) < 2:
        raise refusal("farthest_points", "points", points, "[..., R, D]")
    if not 0 <= k <= points[-2]:
        message = f"k is {k}, but must be from 0 to the {points[-2]} points"
        raise Error(ERR_SHAPE, f"farthest_points: {message}")
    return (*points[:-2], k)


def deformable_attention(value: Shape, locations: Shape) -> Shape:
    if len(value) != 4:
        raise refusal("deformable_attention", "value", value, "[N, S, M, D]")
    if len(locations) != 5:
        raise refusal("deformable_attention", "locations", locations, "[N, Q, M, T, 2]")
    return value[0], locations[1], *value[2:]


def roi_align(image: Shape, boxes: Shape, size: Sequence[int]) -> Shape:
    if len(image) != 4:
        raise refusal("roi_align", "input", image, "[N, C, H, W]")
    if len(boxes) != 2:
        raise refusal("roi_align", "boxes", boxes, "[K, 4]")
    if len(size) != 2:
        raise Error(ERR_SHAPE, f"roi_align: size is {list(size)}, but must be (height, width)")
    return boxes[0], image[1], *_sizes("roi_align", size)
