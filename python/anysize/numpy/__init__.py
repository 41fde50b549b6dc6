"""Every operator on NumPy arrays.

    from anysize.numpy import cdist
    d = cdist(x, y, metric="minkowski", p=3)

Inputs are arrays of any strides, lists, or anything with DLPack or the buffer protocol. Only those
whose dtype must change, or that are misaligned or byte-swapped, are copied. Results are new arrays,
or go into `out`. Calls release the GIL; large ones use `threads`, by default all cores.
"""

from .._frames import Frame, Lens, yuv_frame
from ._arrays import copy
from ._camera import (
    grid_sample_yuv,
    lens_grid,
    resize_yuv,
    undistort,
    undistort_yuv,
    warp_yuv,
    yuv_to_rgb,
)
from ._detection import (
    deformable_attention,
    deformable_attention_backward,
    roi_align,
    roi_align_backward,
)
from ._distances import Neighbours, cdist, cdist_backward, knn, pdist, pdist_backward
from ._masks import (
    mask_count,
    masked_copy,
    masked_fill,
    masked_scatter,
    masked_scatter_backward,
    masked_select,
)
from ._products import addmm, addmv, linear, linear_backward, linear_quantized, matmul
from ._resizing import Box, letterbox, resize
from ._sampling import affine_grid, affine_grid_backward, grid_sample, grid_sample_backward, warp
from ._search import Farthest, Found, farthest_points, search, tree_build, tree_search

__all__ = [
    "Box",
    "Farthest",
    "Found",
    "Frame",
    "Lens",
    "Neighbours",
    "addmm",
    "addmv",
    "affine_grid",
    "affine_grid_backward",
    "cdist",
    "cdist_backward",
    "copy",
    "deformable_attention",
    "deformable_attention_backward",
    "farthest_points",
    "grid_sample",
    "grid_sample_backward",
    "grid_sample_yuv",
    "knn",
    "lens_grid",
    "letterbox",
    "linear",
    "linear_backward",
    "linear_quantized",
    "mask_count",
    "masked_copy",
    "masked_fill",
    "masked_scatter",
    "masked_scatter_backward",
    "masked_select",
    "matmul",
    "pdist",
    "pdist_backward",
    "resize",
    "resize_yuv",
    "roi_align",
    "roi_align_backward",
    "search",
    "tree_build",
    "tree_search",
    "undistort",
    "undistort_yuv",
    "warp",
    "warp_yuv",
    "yuv_frame",
    "yuv_to_rgb",
]
