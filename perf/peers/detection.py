"""The workloads of detection models."""

from functools import partial
from typing import Any

import anysize
import numpy as np
import torch
import torchvision
from anysize import Array
from detection_scenes import composed, proposals, scene

from .race import Race, Row, Side, aligned, blank, noise, onnx_side


def attention(queries: int | None, backward: bool = False) -> Race:
    torch.manual_seed(0)
    tensors, levels = scene(1, 80, queries)
    value, locations, weights = inputs = [each.numpy() for each in tensors]
    out, grad = (noise(*locations.shape[:3], value.shape[3]) for _ in range(2))
    gradients = [blank(*each.shape) for each in inputs] * backward
    calls = [anysize.deformable_attention.bind(out, value, locations, weights, levels)]
    if backward:
        calls += [
            anysize.deformable_attention_backward.bind(
                gradients[0], gradients[1], gradients[2], grad, value, locations, weights, levels
            )
        ]

    def theirs() -> list[Any]:
        leaves = [each.detach().requires_grad_(backward) for each in tensors]
        sums = composed(leaves[0], leaves[1], leaves[2], levels)
        found = torch.autograd.grad(sums, leaves, torch.from_numpy(grad)) if backward else ()
        return [sums.detach(), *found]

    ours = Side(lambda: [call() for call in calls], lambda _: [out, *gradients])
    fmas = 4 * weights.size * value.shape[3]
    read = min(value.nbytes, 4 * fmas) + locations.nbytes + weights.nbytes
    times = 3 if backward else 1
    return Race(
        ours,
        {"torch": Side(theirs, list)},
        times * (read + out.nbytes),
        times * fmas,
        outliers=1e-4,
    )


def features(interleaved: bool, count: int, *size: int) -> Array:
    return (
        noise(count, *size, 256).transpose(0, 3, 1, 2) if interleaved else noise(count, 256, *size)
    )


def roi_align(interleaved: bool, backward: bool = False, any_size: bool = False) -> Race:
    """The peers have planar tensors either way, which they prefer."""
    torch.manual_seed(0)
    image, bins = features(interleaved, 1, 100, 152), features(interleaved, 300, 7, 7)
    boxes, which = proposals(300, 800, 1216, any_size).numpy(), np.zeros(300, np.int64)
    rois = torch.from_numpy(np.insert(boxes, 0, 0, 1))
    operator, out, given = (
        (anysize.roi_align_backward, image, bins) if backward else (anysize.roi_align, bins, image)
    )
    ours = Side(operator.bind(out, given, boxes, scale=0.125, samples=2), lambda _: [out])
    planar = aligned(given)
    if backward:
        theirs = torch.ops.torchvision._roi_align_backward
        peers = {
            "torchvision": Side(
                partial(theirs, torch.from_numpy(planar), rois, 0.125, 7, 7, *image.shape, 2, True)
            )
        }
    else:
        inputs = {"x": planar, "rois": boxes, "images": which}
        peers = {
            "torchvision": Side(
                partial(
                    torchvision.ops.roi_align, torch.from_numpy(planar), rois, 7, 0.125, 2, True
                )
            ),
            "ORT": onnx_side(
                "RoiAlign",
                inputs,
                blank(*bins.shape),
                output_height=7,
                output_width=7,
                sampling_ratio=2,
                spatial_scale=0.125,
            ),
        }
    return Race(ours, peers, image.nbytes + bins.nbytes, 16 * bins.size)


ROWS = [
    Row("deformable attention, 300 queries", 12, partial(attention, 300)),
    Row("deformable attention, 8400 queries", 15, partial(attention, None)),
    Row("deformable attention, 8400, both ways", 8, partial(attention, None, backward=True)),
    Row("RoI align, planar", 8, partial(roi_align, False)),
    Row("RoI align, channels-last", 20, partial(roi_align, True)),
    Row("RoI align, any size, planar", 1, partial(roi_align, False, any_size=True)),
    Row("RoI align, any size, channels-last", 1, partial(roi_align, True, any_size=True)),
    Row("RoI align backward, planar", 1, partial(roi_align, False, backward=True)),
    Row("RoI align backward, channels-last", 1, partial(roi_align, True, backward=True)),
]
