"""Tensor operators that are right at any size.

anysize.numpy   every operator on arrays; it allocates and returns the results
anysize.torch   the same as PyTorch operators, with autograd
anysize.onnx    the same inside ONNX Runtime

The functions here mirror the C calls, and work on NumPy arrays in place: outputs first, then
inputs; options and the context are keywords. `function.bind(...)` prepares a call that can be
repeated cheaply. They need nothing compiled but the library, which ANYSIZE_LIBRARY may name.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from . import _binding
from ._binding import ISAS, Array, Context, Error, available_isas, best_isa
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
from ._distances import cdist, cdist_backward, knn, pdist, pdist_backward
from ._frames import Frame, Lens, yuv_frame
from ._masks import (
    mask_count,
    masked_copy,
    masked_fill,
    masked_scatter,
    masked_scatter_async,
    masked_scatter_backward,
    masked_select,
    masked_select_async,
)
from ._products import addmm, addmv, linear, linear_backward, linear_quantized, matmul
from ._sampling import (
    affine_grid,
    affine_grid_backward,
    grid_sample,
    grid_sample_backward,
    resize,
    warp,
)
from ._search import farthest_points, search, tree_build, tree_bytes, tree_search
from ._tensors import copy

__version__: str = _binding.library.asz_version().decode()

__all__ = [
    "ISAS",
    "Array",
    "Context",
    "Error",
    "Frame",
    "Lens",
    "addmm",
    "addmv",
    "affine_grid",
    "affine_grid_backward",
    "available_isas",
    "best_isa",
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
    "linear",
    "linear_backward",
    "linear_quantized",
    "mask_count",
    "masked_copy",
    "masked_fill",
    "masked_scatter",
    "masked_scatter_async",
    "masked_scatter_backward",
    "masked_select",
    "masked_select_async",
    "matmul",
    "pdist",
    "pdist_backward",
    "resize",
    "resize_yuv",
    "roi_align",
    "roi_align_backward",
    "search",
    "tree_build",
    "tree_bytes",
    "tree_search",
    "undistort",
    "undistort_yuv",
    "warp",
    "warp_yuv",
    "yuv_frame",
    "yuv_to_rgb",
]


# A type checker would take every misspelt name for a module.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> ModuleType:
        """Imports these when they are first used, since two need packages of their own."""
        if name in ("numpy", "onnx", "torch"):
            return importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
