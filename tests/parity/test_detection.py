"""Deformable attention against its composition in PyTorch, and RoI align against torchvision."""

import anysize
import numpy as np
import pytest
import torch
import torchvision
from detection_scenes import composed
from layouts import output_like, scrambled
from numpy.testing import assert_allclose


def same(ours, theirs, tolerance):
    wanted = theirs.detach().numpy()
    assert_allclose(ours, wanted, rtol=0, atol=tolerance * np.abs(wanted).max(initial=1))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(12))
def test_attention(context, seed, dtype):
    random = np.random.default_rng(seed)
    levels = random.integers(1, [20, 30, 7], (random.integers(1, 6), 3)).tolist()
    batch, queries, heads, channels = random.integers(1, [3, 40, 9, 70])
    shape = batch, queries, heads, sum(points for *_, points in levels)
    value = random.normal(size=(batch, sum(h * w for h, w, _ in levels), heads, channels))
    given = value, random.uniform(-0.1, 1.1, (*shape, 2)), random.normal(size=shape)
    inputs = [scrambled(random, each.astype(dtype)) for each in given]
    grad = scrambled(random, random.normal(size=(*shape[:3], channels)).astype(dtype))
    out, *gradients = (output_like(random, each) for each in (grad, *inputs))
    anysize.deformable_attention(out, *inputs, levels, context=context)
    anysize.deformable_attention_backward(*gradients, grad, *inputs, levels, context=context)

    leaves = [torch.tensor(each.astype(np.float64), requires_grad=True) for each in inputs]
    sums = composed(*leaves, levels)
    wanted = torch.autograd.grad(sums, leaves, torch.tensor(grad.astype(np.float64)))
    for ours, theirs in zip((out, *gradients), (sums, *wanted), strict=True):
        same(ours, theirs, 1e-5 if dtype == np.float32 else 1e-13)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_roi_align(context, seed, aligned, dtype):
    """Whole corners put samples exactly on the edges, and bins exactly on whole sizes."""
    random = np.random.default_rng(seed)
    batch, channels, height, width, rows, columns = random.integers(1, [4, 70, 60, 90, 9, 20])
    scale, samples = (1, 0.25, 0.3)[seed % 3], (0, 2, 0, 1)[seed % 4]
    corners = np.sort(random.uniform(-0.2, 1.2, (30, 2, 2)) * [width, height], 1) / scale
    boxes = (corners.round() if seed % 2 else corners).reshape(-1, 4).astype(dtype)
    images = random.integers(batch, size=len(boxes))
    image = scrambled(random, random.normal(size=(batch, channels, height, width)).astype(dtype))
    grad = scrambled(random, random.normal(size=(30, channels, rows, columns)).astype(dtype))
    out, gradient = output_like(random, grad), output_like(random, image)
    options = {"scale": scale, "samples": samples, "aligned": aligned, "context": context}
    anysize.roi_align(out, image, boxes, images, **options)
    anysize.roi_align_backward(gradient, grad, boxes, images, **options)

    leaf, rois = torch.tensor(image.copy(), requires_grad=True), np.insert(boxes, 0, images, 1)
    bins = torchvision.ops.roi_align(
        leaf, torch.tensor(rois), (rows, columns), scale, samples, aligned
    )
    tolerance = 2e-6 if dtype == np.float32 else 1e-14
    same(out, bins, tolerance)
    same(gradient, torch.autograd.grad(bins, leaf, torch.tensor(grad.copy()))[0], tolerance)
