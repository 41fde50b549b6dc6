"""Inputs for the operators of detection, and attention as models compose it in PyTorch."""

from collections.abc import Sequence

import torch
from torch import Tensor

HEADS, CHANNELS = 8, 32


def composed(
    value: Tensor, locations: Tensor, weights: Tensor, levels: Sequence[Sequence[int]]
) -> Tensor:
    """It has the arguments and the result of anysize's."""
    batch, _, heads, _ = value.shape
    maps = value.permute(0, 2, 3, 1).flatten(0, 1).split([h * w for h, w, _ in levels], -1)
    grids = (2 * locations - 1).transpose(1, 2).flatten(0, 1).split([p for *_, p in levels], 2)
    samples = [
        torch.nn.functional.grid_sample(pixels.unflatten(-1, level[:2]), grid, align_corners=False)
        for pixels, grid, level in zip(maps, grids, levels, strict=True)
    ]
    sums = (torch.cat(samples, -1) * weights.transpose(1, 2).flatten(0, 1)[:, None]).sum(-1)
    return sums.unflatten(0, (batch, heads)).permute(0, 3, 1, 2).contiguous()


def scene(
    batch: int, side: int, queries: int | None
) -> tuple[list[Tensor], list[tuple[int, int, int]]]:
    """Three levels with four points. A decoder's queries look anywhere; with no number of them it
    is an encoder, where each pixel looks a few pixels around itself."""
    levels = [(side >> level, side >> level, 4) for level in range(3)]
    axes = [(torch.arange(size) + 0.5) / size for size, _, _ in levels]
    centres = torch.cat([torch.cartesian_prod(axis, axis).flip(1) for axis in axes])
    value = torch.rand(batch, len(centres), HEADS, CHANNELS)
    if queries is None:
        pixel = torch.tensor([1 / size for size, _, points in levels for _ in range(points)])
        offsets = 2 * torch.randn(batch, len(centres), HEADS, len(pixel), 2) * pixel[:, None]
        locations = centres[:, None, None] + offsets
    else:
        locations = torch.rand(batch, queries, HEADS, 12, 2)
    return [value, locations, torch.randn(locations.shape[:-1]).softmax(-1)], levels


def proposals(count: int, height: int, width: int, any_size: bool) -> Tensor:
    """[count, 4]. A feature pyramid gives its level of stride 8 the boxes of 112 to 224 pixels.
    Those of any size lie between two random points."""
    image = torch.tensor([width, height])
    if any_size:
        return (torch.rand(count, 2, 2) * image).sort(1).values.flatten(1)
    sides = 112 + 112 * torch.rand(count, 2)
    starts = (image - sides) * torch.rand(count, 2)
    return torch.cat([starts, starts + sides], 1)
