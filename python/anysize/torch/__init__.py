"""The operators for PyTorch 2.10 or later, with its own signatures where it has them.

    from anysize.torch import grid_sample, cdist

They are `torch.ops.anysize`, and so work under autograd, autocast, torch.compile and torch.export.
They run on PyTorch's own threads, or with libanysize_cuda on its current CUDA stream.
"""

from .._frames import Frame, Lens
from ._camera import (
    grid_sample_yuv,
    lens_grid,
    resize_yuv,
    undistort,
    undistort_yuv,
    warp_yuv,
    yuv_frame,
    yuv_to_rgb,
)
from ._detection import (
    MultiScaleDeformableAttention,
    RoIAlign,
    deformable_attention,
    multi_scale_deformable_attention,
    roi_align,
)
from ._distances import Neighbours, cdist, knn, pdist
from ._masks import masked_copy, masked_fill, masked_scatter, masked_select
from ._products import addmm, addmv, linear, linear_quantized, matmul
from ._resizing import resize
from ._sampling import affine_grid, grid_sample, warp
from ._search import Farthest, Found, farthest_points, search, tree_build, tree_search

__all__ = [
    "Farthest",
    "Found",
    "Frame",
    "Lens",
    "MultiScaleDeformableAttention",
    "Neighbours",
    "RoIAlign",
    "addmm",
    "addmv",
    "affine_grid",
    "cdist",
    "deformable_attention",
    "farthest_points",
    "grid_sample",
    "grid_sample_yuv",
    "knn",
    "lens_grid",
    "linear",
    "linear_quantized",
    "masked_copy",
    "masked_fill",
    "masked_scatter",
    "masked_select",
    "matmul",
    "multi_scale_deformable_attention",
    "pdist",
    "resize",
    "resize_yuv",
    "roi_align",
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
