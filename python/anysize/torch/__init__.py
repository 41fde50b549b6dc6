"""The operators for PyTorch 2.10 or later, with its own signatures where it has them.

    from anysize.torch import grid_sample, cdist

They are `torch.ops.anysize`, and so work under autograd, autocast, torch.compile and torch.export.
They run on PyTorch's own threads, or with libanysize_cuda on its current CUDA stream.
"""

from ._distances import Neighbours, cdist, knn, pdist
from ._masks import masked_copy, masked_fill, masked_scatter, masked_select
from ._products import addmm, addmv, linear, matmul
from ._resizing import resize
from ._sampling import affine_grid, grid_sample, warp

__all__ = [
    "Neighbours",
    "addmm",
    "addmv",
    "affine_grid",
    "cdist",
    "grid_sample",
    "knn",
    "linear",
    "masked_copy",
    "masked_fill",
    "masked_scatter",
    "masked_select",
    "matmul",
    "pdist",
    "resize",
    "warp",
]
