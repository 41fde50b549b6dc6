"""Calls of anysize.torch, each beside the same in plain PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import anysize.torch as ast
import torch
import torch.nn.functional as F
import torchvision
from camera_cases import LENS, undistorted
from detection_scenes import composed


@dataclass
class Case:
    ours: Callable
    theirs: Callable
    shapes: list
    twice_differentiable: bool = False

    def inputs(self, dtype=torch.float64, device="cpu"):
        """Odd multiples of 1/256, which every float dtype holds and which miss the kinks at whole
        pixels. The layout is not dense."""
        seeded = torch.Generator().manual_seed(0)
        noise = (torch.randint(-128, 128, shape[::-1], generator=seeded) for shape in self.shapes)
        exact = (((2 * each + 1) / 256).to(device, dtype) for each in noise)
        return [each.permute(tuple(range(each.ndim))[::-1]).requires_grad_() for each in exact]


def namesake(name, shapes, *arguments, twice=False, **keywords):
    """With PyTorch's own signature."""
    pair = (getattr(ast, name), getattr(F, name, None) or getattr(torch, name))
    ours, theirs = (lambda *tensors, f=f: f(*tensors, *arguments, **keywords) for f in pair)
    return Case(ours, theirs, shapes, twice)


def masked(ours, theirs, shapes):
    def with_mask(function):
        return lambda data, *more: function(data, torch.arange(4).to(data.device) != 1, *more)

    return Case(with_mask(ours), with_mask(theirs), shapes, twice_differentiable=True)


def homography(matrix):
    """Near the identity."""
    return torch.eye(3).to(matrix) + matrix * matrix.new_tensor([[0.25], [0.25], [0.0625]])


def warp_in_pixels(image, matrix):
    y, x = torch.meshgrid(torch.arange(3.0), torch.arange(4.0), indexing="ij")
    own = torch.stack((x, y, torch.ones_like(x)), -1).to(image)
    mapped = torch.einsum("nij,hwj->nhwi", matrix, own)
    grid = mapped[..., :2] / mapped[..., 2:] / image.new_tensor([2.5, 2]) - 1
    return F.grid_sample(image, grid, align_corners=True)


def near_identity(function):
    """The matrix is rounded alike for every dtype, and its derivative stays that of the sum."""

    def call(image, matrix):
        exact = homography(matrix.double())
        return function(image, exact.to(torch.promote_types(matrix.dtype, torch.float32)))

    return call


def warp_by_grid(image, theta):
    grid = F.affine_grid(theta, (1, 2, 2, 3, 4), False).expand(2, -1, -1, -1, -1)
    return F.grid_sample(image, grid, padding_mode="border", align_corners=False)


def scaled_samples(image, grid, scale, bias):
    samples = F.grid_sample(image.expand(2, -1, -1, -1) - 3, grid, align_corners=False) + 3
    return samples * scale[:, None, None] + bias[:, None, None]


def our_scaled_samples(image, grid, scale, bias):
    wide = torch.promote_types(scale.dtype, torch.float32)
    return ast.grid_sample(image, grid, fill=3, scale=scale.to(wide), bias=bias.to(wide))


def resized(shape, size, ours, **theirs):
    ours = partial(ast.resize, size=size, **ours)
    return Case(ours, partial(F.interpolate, size=size, **theirs), [shape], True)


def letterboxed(image, colour, scale, bias):
    picture = F.interpolate(image, (3, 4), mode="bilinear") - colour[:, None, None]
    canvas = F.pad(picture, (0, 0, 1, 2)) + colour[:, None, None]
    return canvas * scale[:, None, None] + bias[:, None, None]


def our_letterboxed(image, *per_channel):
    colour, scale, bias = (x.to(torch.promote_types(x.dtype, torch.float32)) for x in per_channel)
    return ast.resize(image, (6, 4), letterbox=colour, scale=scale, bias=bias)


def activated(name):
    ours, shapes = partial(ast.linear, activation=name), [(2, 3, 4), (5, 4), (5,)]
    return Case(ours, lambda *given: getattr(F, name)(F.linear(*given)), shapes, True)


def attention(function):
    return lambda value, locations, weights: function(value, locations.abs(), weights, LEVELS)


def aligned_boxes(function):
    rois = [[1, 0.5, 1, 11.25, 8], [0, -3, 2.5, 4, 12]]
    return lambda image: function(image, image.new_tensor(rois), (2, 3), 0.5, -1, True)


LEVELS = [(2, 4, 2), (2, 1, 1)]
IMAGES, POINTS = [(2, 3, 5, 6), (2, 3, 4, 2)], [(2, 1, 4, 3), (3, 5, 3)]
CASES = {
    "bilinear": namesake("grid_sample", IMAGES, align_corners=False),
    "bicubic": namesake("grid_sample", IMAGES, "bicubic", "reflection", True),
    "nearest": namesake("grid_sample", IMAGES, "nearest", "border", False),
    "trilinear": namesake("grid_sample", [(1, 2, 3, 4, 5), (1, 2, 2, 3, 3)], align_corners=False),
    "scaled": Case(our_scaled_samples, scaled_samples, [(1, 3, 5, 6), IMAGES[1], (3,), (3,)]),
    "affine_grid": namesake("affine_grid", [(2, 2, 3)], (2, 1, 3, 4), align_corners=True),
    "undistort": Case(
        lambda image: ast.undistort(image, LENS, (4, 5)), undistorted, [(2, 3, 6, 8)]
    ),
    "warp_volume": Case(
        partial(ast.warp, size=(2, 3, 4), padding_mode="border"),
        warp_by_grid,
        [(2, 2, 3, 3, 3), (1, 3, 4)],
    ),
    "homography": Case(
        near_identity(partial(ast.warp, size=(3, 4), coordinates="pixels")),
        near_identity(warp_in_pixels),
        [IMAGES[0], (2, 3, 3)],
    ),
    "antialias": resized(
        (2, 2, 9, 4), (3, 7), {"filter": "cubic", "antialias": True}, mode="bicubic", antialias=True
    ),
    "resize_volume": resized(
        (1, 2, 2, 3, 4), (3, 2, 5), {"alignment": "corners"}, mode="trilinear", align_corners=True
    ),
    "letterbox": Case(our_letterboxed, letterboxed, [(2, 3, 5, 6), (3,), (3,), (3,)]),
    "attention": Case(
        attention(ast.deformable_attention),
        attention(composed),
        [(2, 10, 2, 3), (2, 2, 2, 3, 2), (2, 2, 2, 3)],
    ),
    "roi_align": Case(
        aligned_boxes(ast.roi_align), aligned_boxes(torchvision.ops.roi_align), IMAGES[:1]
    ),
    "cdist": namesake("cdist", POINTS),
    "cdist_p3": namesake("cdist", POINTS, p=3, compute_mode="donot_use_mm_for_euclid_dist"),
    "cosine": Case(
        partial(ast.cdist, metric="cosine"),
        lambda x, y: 1 - F.normalize(x, dim=-1) @ F.normalize(y, dim=-1).mT,
        POINTS,
    ),
    "pdist": namesake("pdist", [(5, 3)], 1.5),
    "knn": Case(
        lambda x, y: ast.knn(x, y, 2).distances,
        lambda x, y: torch.cdist(x, y).topk(2, largest=False).values,
        POINTS,
    ),
    "negative_dot": Case(partial(ast.cdist, metric="negative_dot"), lambda x, y: -x @ y.mT, POINTS),
    "search": Case(
        lambda x, y: ast.search(x, y, 9, radius=1.3).distances.clamp(max=3).sum(-1),
        lambda x, y: (d := torch.cdist(x, y)).where(d <= 1.3, 3).sum(-1) + 3 * (9 - y.shape[-2]),
        POINTS,
    ),
    "linear": namesake("linear", [(2, 3, 4), (5, 4), (5,)], twice=True),
    "linear_of_vectors": namesake("linear", [(4,), (4,)], twice=True),
    "relu": activated("relu"),
    "gelu": activated("gelu"),
    "silu": activated("silu"),
    "matmul": namesake("matmul", [(2, 1, 3, 4), (3, 4, 2)], twice=True),
    "vector_times_batch": namesake("matmul", [(4,), (3, 4, 2)], twice=True),
    "batch_times_vector": namesake("matmul", [(2, 3, 4), (4,)], twice=True),
    "addmm": namesake("addmm", [(5,), (3, 4), (4, 5)], beta=0.5, alpha=2, twice=True),
    "addmv": namesake("addmv", [(3,), (3, 4), (4,)], beta=2, twice=True),
    "masked_scatter": masked(ast.masked_scatter, torch.masked_scatter, [(3, 1), (2, 6)]),
    "masked_select": masked(ast.masked_select, torch.masked_select, [(3, 1)]),
    "masked_fill": masked(
        partial(ast.masked_fill, value=3), partial(torch.masked_fill, value=3), [(3, 4)]
    ),
    "masked_copy": masked(
        ast.masked_copy, lambda data, mask, source: source.where(mask, data), [(3, 4), (3, 1)]
    ),
}


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *tensors):
        return self.function(*tensors)
