"""anysize on NumPy arrays, which it reads and writes in place, whatever their strides.

Each function takes the arguments of its C namesake: outputs first, then inputs; options and the
context are keywords. `function.bind(...)` prepares a call that can be repeated cheaply.
ANYSIZE_LIBRARY names the shared library, if the system's loader would not find it.
"""

from ._binding import ISAS, Array, Context, Error, available_isas, best_isa
from ._distances import cdist, cdist_backward, knn, pdist, pdist_backward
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
from ._products import addmm, addmv, linear, linear_backward, matmul
from ._sampling import affine_grid, affine_grid_backward, grid_sample, grid_sample_backward, warp
from ._tensors import copy

__all__ = [
    "ISAS",
    "Array",
    "Context",
    "Error",
    "addmm",
    "addmv",
    "affine_grid",
    "affine_grid_backward",
    "available_isas",
    "best_isa",
    "cdist",
    "cdist_backward",
    "copy",
    "grid_sample",
    "grid_sample_backward",
    "knn",
    "linear",
    "linear_backward",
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
    "warp",
]
