"""The workloads. Both sides get the same data, and ours a preallocated output."""

import ctypes
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import detection_scenes
import torch
from anysize import _detection, _distances, _sampling
from torch.nn import functional

from .device import Device, Tensor
from .race import Race, Row

# PyTorch's names, in the order of asz_interpolation.
MODES = ["bilinear", "nearest", "bicubic"]


def lens(device: Device, *shape: int) -> tuple[Tensor, Tensor]:
    lines = [torch.linspace(-1, 1, size, device=device.name) for size in shape[2:]]
    p = torch.stack(torch.meshgrid(*lines, indexing="ij")[::-1], -1)
    grid = p * (0.9 + 0.08 * p.square().sum(-1, keepdim=True))
    return device.noise(*shape), grid.expand(shape[0], *grid.shape).contiguous()


def attention(device: Device, batch: int, channels: int, *sides: int) -> tuple[Tensor, Tensor]:
    image = device.noise(batch, *sides, channels).movedim(-1, 1)
    return image, 2 * device.noise(batch, 300, 4, 2) - 1


def samples_for(device: Device, image: Tensor, grid: Tensor) -> Tensor:
    """In the image's layout."""
    batch, channels = image.shape[:2]
    if image.is_contiguous():
        return device.noise(batch, channels, *grid.shape[1:-1], dtype=image.dtype)
    return device.noise(batch, *grid.shape[1:-1], channels, dtype=image.dtype).movedim(-1, 1)


def sample(
    device: Device,
    *shape: int,
    scene: Callable[..., tuple[Tensor, Tensor]] = lens,
    dtype: Any = torch.float32,
    mode: str = "bilinear",
) -> Race:
    image, grid = (tensor.to(dtype) for tensor in scene(device, *shape))
    out = samples_for(device, image, grid)
    options = ctypes.pointer(_sampling.OptionsStruct(MODES.index(mode)))
    theirs = partial(functional.grid_sample, mode=mode, align_corners=False)
    return Race(
        device.bind("grid_sample", out, image, grid, options),
        [out],
        lambda: [theirs(image, grid)],
        reference=lambda: [theirs(image.float(), grid.float())],
    )


def sample_backward(
    device: Device, *shape: int, scene: Callable[..., tuple[Tensor, Tensor]] = lens
) -> Race:
    image, grid = scene(device, *shape)
    grad_out = samples_for(device, image, grid)
    gradients = [torch.empty_like(image), torch.empty_like(grid)]
    backward = torch.ops.aten.grid_sampler_2d_backward
    return Race(
        device.bind("grid_sample_backward", *gradients, grad_out, image, grid, None),
        gradients,
        lambda: backward(grad_out, image, grid, 0, 0, False, [True, True]),
        outliers=1e-3,
    )


def linear(device: Device, rows: int, depth: int, columns: int, dtype: Any = torch.float32) -> Race:
    x, weight, bias = (
        device.noise(*shape, dtype=dtype) - 0.5
        for shape in ((rows, depth), (columns, depth), (columns,))
    )
    out = device.blank(rows, columns, dtype=dtype)
    return Race(
        device.bind("linear", out, x, weight, bias, None),
        [out],
        lambda: [functional.linear(x, weight, bias)],
        tolerance=1e-5 if dtype == torch.float32 else 2e-3,
    )


def minkowski(p: float) -> Any:
    return _distances.options_of(metric="minkowski", p=p)


def cdist(device: Device, rows: int, columns: int, dimensions: int, p: float = 2) -> Race:
    x, y = device.noise(rows, dimensions), device.noise(columns, dimensions)
    out = device.blank(rows, columns)
    ours = device.bind("cdist", out, x, y, minkowski(p))
    return Race(ours, [out], lambda: [torch.cdist(x, y, p)])


def cdist_with_backward(
    device: Device, batch: int, rows: int, columns: int, dimensions: int, p: float = 2
) -> Race:
    x, y = (device.noise(batch, n, dimensions).requires_grad_() for n in (rows, columns))
    out, grad_out = device.blank(batch, rows, columns), device.noise(batch, rows, columns)
    gradients = [torch.empty_like(x), torch.empty_like(y)]
    calls = [
        device.bind("cdist", out, x, y, minkowski(p)),
        device.bind("cdist_backward", *gradients, grad_out, x, y, out, minkowski(p)),
    ]

    def theirs() -> Sequence[Tensor]:
        distances = torch.cdist(x, y, p)
        return [distances, *torch.autograd.grad(distances, [x, y], grad_out)]

    return Race(lambda: [call() for call in calls], [out, *gradients], theirs)


def pdist(device: Device, rows: int, dimensions: int) -> Race:
    x, out = device.noise(rows, dimensions), device.blank(rows * (rows - 1) // 2)
    return Race(device.bind("pdist", out, x, None), [out], lambda: [torch.pdist(x)])


def knn(device: Device, rows: int, columns: int, dimensions: int, k: int) -> Race:
    """Near ties may fall either way, so each index is judged by the distance that it stands for."""
    x, y = device.noise(rows, dimensions), device.noise(columns, dimensions)
    distances, indices = device.blank(rows, k), device.blank(rows, k, dtype=torch.int64)

    def theirs(dtype: Any = torch.float32) -> Sequence[Tensor]:
        return [torch.cdist(x.to(dtype), y.to(dtype)).topk(k, largest=False).values]

    return Race(
        device.bind("knn", distances, indices, x, y, None),
        [distances, distances],
        theirs,
        tolerance=1e-4,
        reference=lambda: [*theirs(torch.float64), (y[indices] - x[:, None]).norm(dim=-1)],
    )


def masked(device: Device, count: int, call: str) -> Race:
    data, source, mask = device.noise(count), device.noise(count), device.noise(count) < 0.5
    own = data.clone()
    if call.startswith("scatter"):
        ours = device.bind(f"masked_{call}", own, None, mask, source)
        return Race(ours, [own], lambda: [data.masked_scatter_(mask, source)], tolerance=0)
    if call.startswith("select"):
        ours = device.bind(f"masked_{call}", own, None, data, mask)
        return Race(ours, [own[: mask.sum()]], lambda: [data.masked_select(mask)], tolerance=0)
    ours = device.bind("masked_fill", own, mask, ctypes.c_double(2))
    return Race(ours, [own], lambda: [data.masked_fill_(mask, 2)], tolerance=0)


def to_planar(device: Device, batch: int, channels: int, *sides: int) -> Race:
    image = device.noise(batch, *sides, channels).movedim(-1, 1)
    own, theirs = (device.blank(*image.shape, dtype=torch.float16) for _ in range(2))
    return Race(device.bind("copy", own, image), [own], lambda: [theirs.copy_(image)], tolerance=0)


def deformable(
    device: Device, batch: int, side: int, *queries: int, backward: bool = False
) -> Race:
    on_host, levels = detection_scenes.scene(batch, side, queries[0] if queries else None)
    value, locations, weights = inputs = [each.to(device.name) for each in on_host]
    out = device.noise(*locations.shape[:3], value.shape[3])
    arguments = *inputs, *_detection.levels_of(levels)
    theirs = partial(detection_scenes.composed, value, locations, weights, levels)
    if not backward:
        return Race(device.bind("deformable_attention", out, *arguments), [out], lambda: [theirs()])
    gradients = [torch.empty_like(each.requires_grad_()) for each in inputs]
    sums = theirs()
    return Race(
        device.bind("deformable_attention_backward", *gradients, out, *arguments),
        gradients,
        lambda: torch.autograd.grad(sums, inputs, out, retain_graph=True),
        outliers=1e-3,
    )


def row(name: str, target: float, prepare: Callable[..., Race], *sizes: int, **how: Any) -> Row:
    return Row(f"{name} {'x'.join(map(str, sizes))}", target, partial(prepare, **how), sizes)


FRAMES, HEADS = (8, 3, 720, 1280), (64, 32, 80, 80)
ROWS = [
    row("sample linear", 1.3, sample, *FRAMES),
    row("sample linear f16", 1.3, sample, *FRAMES, dtype=torch.float16),
    row("sample cubic", 1.5, sample, *FRAMES, mode="bicubic"),
    row("sample linear", 1.2, sample, 8, 64, 128, 128),
    row("sample attention", 2, sample, *HEADS, scene=attention),
    row("sample volume", 1.3, sample, 1, 1, 192, 192, 192),
    row("sample backward", 1.2, sample_backward, *FRAMES),
    row("sample backward attention", 2, sample_backward, *HEADS, scene=attention),
    row("sample linear", 1, sample, 1, 1, 8, 8),
    row("deformable attention", 1, deformable, 8, 80, 300),
    row("deformable attention", 1, deformable, 8, 80),
    row("deformable attention backward", 1, deformable, 8, 80, backward=True),
    row("linear", 1, linear, 8, 256, 256),
    row("linear f16", 0.95, linear, 4096, 4096, 4096, dtype=torch.float16),
    row("linear", 0.95, linear, 4096, 4096, 4096),
    row("cdist", 3, cdist, 8192, 8192, 3),
    row("cdist", 1.3, cdist, 8192, 8192, 64),
    row("cdist", 1, cdist, 8192, 8192, 256),
    row("cdist p=1", 100, cdist, 4096, 4096, 64, p=1),
    row("cdist and backward", 3, cdist_with_backward, 1, 133, 972800, 12),
    row("cdist and backward", 1, cdist_with_backward, 8, 2500, 2500, 256),
    row("cdist and backward p=1", 20, cdist_with_backward, 1, 2048, 2048, 64, p=1),
    row("pdist", 100, pdist, 8192, 64),
    row("knn", 10, knn, 16384, 16384, 3, 1),
    row("knn", 2, knn, 4096, 4096, 64, 1),
    row("knn", 1.3, knn, 784, 100000, 384, 9),
    row("knn", 3, knn, 1, 1000000, 64, 10),
    row("knn", 1, knn, 256, 50000, 64, 1000),
    row("mask scatter", 1, masked, 128, call="scatter"),
    row("mask scatter", 3, masked, 1 << 22, call="scatter"),
    row("mask scatter", 4, masked, 1 << 26, call="scatter"),
    row("mask select", 2.5, masked, 1 << 26, call="select"),
    row("mask scatter async", 3, masked, 1 << 22, call="scatter_async"),
    row("mask select async", 2.5, masked, 1 << 22, call="select_async"),
    row("mask fill", 1, masked, 1 << 26, call="fill"),
    row("copy to planar f16", 2, to_planar, 8, 64, 256, 256),
]
