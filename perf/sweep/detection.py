"""Detection: channels, layouts, bins and the number of samples."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import anysize
import torch
import torchvision
from detection_scenes import composed
from peers.race import Side, blank, noise

from .case import Case, tensor, with_last


def attention(queries: int, heads: int, channels: int, points: int) -> Case:
    levels = [(30, 40, points), (15, 20, points)]
    shape = 1, queries, heads, 2 * points
    inputs = noise(1, 1500, heads, channels), noise(*shape, 2), noise(*shape)
    out = blank(*shape[:3], channels)
    value, locations, weights = map(tensor, inputs)
    return Case(
        f"attention {queries}x{heads}x{channels}, {points} points",
        partial(anysize.deformable_attention.bind, out, *inputs, levels),
        [out],
        {"torch": Side(partial(composed, value, locations, weights, levels))},
    )


def roi_align(channels: int, last: bool, side: int, bins: int, samples: int) -> Case:
    image, out = noise(1, channels, side, side), blank(20, channels, bins, bins)
    rois = torch.nn.functional.pad((side * torch.rand(20, 2, 2)).sort(1).values.flatten(1), (1, 0))
    features = with_last(image, 1) if last else image
    return Case(
        f"roi_align {channels}{' last' * last} {side}x{side} to {bins}x{bins}, {samples} samples",
        partial(anysize.roi_align.bind, out, features, rois[:, 1:].numpy(), samples=samples),
        [out],
        {
            "torchvision": Side(
                partial(torchvision.ops.roi_align, tensor(image), rois, bins, 1, samples, True)
            )
        },
    )


def cases() -> Iterator[Case]:
    for (heads, channels), points in product(
        ((1, 1), (8, 3), (8, 8), (6, 24), (1, 200)), (1, 4, 40)
    ):
        yield attention(100, heads, channels, points)
    layouts = (1, False), (3, False), (3, True), (40, False), (40, True)
    for (channels, last), side, bins, samples in product(layouts, (13, 300), (1, 7, 40), (0, 1)):
        yield roi_align(channels, last, side, bins, samples)
