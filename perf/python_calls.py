"""Prints what a tiny call of anysize.numpy costs, from Python and back, in microseconds."""

import timeit
from typing import Any

import anysize.numpy
import numpy as np

TARGET = 3.0

CALLS = """
grid_sample(image, grid)
warp(image, theta)
affine_grid(theta, (2, 2))
resize(image, (3, 3))
undistort(image, lens)
yuv_to_rgb(frame)
resize_yuv(frame, (3, 3))
matmul(x, x)
linear_quantized(levels, levels, scale=row)
addmm(x, x, x)
addmv(row, x, row)
linear(x, x, row)
cdist(x, x)
cdist(x, x, metric="minkowski", p=3)
cdist(x, x, out=out)
pdist(x)
knn(x, x, 1)
search(x, x, 3, radius=0.5)
tree_build(x)
tree_search(x, tree)
farthest_points(x, 2)
masked_scatter(x, mask, x)
masked_select(x, mask)
masked_fill(x, mask, 1.0)
masked_copy(x, mask, x)
mask_count(mask)
copy(x)
grid_sample_backward(image, image, grid)
affine_grid_backward(grid)
linear_backward(x, x, x)
cdist_backward(x, x, x, x)
pdist_backward(pair, x, pair)
masked_scatter_backward(x, mask, (4,))
""".strip().splitlines()


def main() -> None:
    random = np.random.default_rng(0)
    shapes = {"image": (1, 1, 2, 2), "grid": (1, 2, 2, 2), "theta": (1, 2, 3)}
    names: dict[str, Any] = {
        name: random.random(shape, np.float32)
        for name, shape in (
            shapes | {"x": (2, 2), "out": (2, 2), "row": (2,), "pair": (1,)}
        ).items()
    }
    names |= vars(anysize.numpy) | {"mask": names["x"] > 0.5}
    names["lens"] = anysize.numpy.Lens(np.eye(3))
    names["frame"] = anysize.numpy.yuv_frame(bytes(6), "nv12", 2, 2)
    names["tree"] = anysize.numpy.tree_build(names["x"])
    names["levels"] = np.ones((2, 2), np.int8)
    for call in CALLS:
        microseconds = min(timeit.repeat(call, globals=names, number=1000, repeat=100)) * 1e3
        print(f"{call:<45}{microseconds:6.2f}{'  short' if microseconds > TARGET else ''}")


if __name__ == "__main__":
    main()
