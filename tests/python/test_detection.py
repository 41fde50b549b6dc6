"""Detection from anysize.numpy and anysize.torch, against torchvision and transformers."""

import inspect
import re
from pathlib import Path

import anysize.numpy as asn
import anysize.torch as ast
import numpy as np
import pytest
import torch
import torchvision
import transformers
from detection_model import attention_names, gradients, infer, random_model, with_anysize
from detection_scenes import composed
from numpy.testing import assert_allclose
from torch.testing import assert_close
from torchvision.models.optical_flow.raft import CorrBlock
from transformers.models.rt_detr_v2.modeling_rt_detr_v2 import multi_scale_deformable_attention_v2

BOXES = [[1.0, 2, 17.5, 9], [-4, 3, 6, 30], [5, 5, 5.25, 5.5]]


def noise(*shape):
    return torch.rand(
        shape, dtype=torch.float64, generator=torch.Generator().manual_seed(sum(shape))
    )


def test_attention_from_numpy():
    levels = np.array([(3, 4, 2), (2, 2, 1)])
    leaves = [
        noise(*shape).requires_grad_() for shape in ((2, 16, 2, 5), (2, 7, 2, 3, 2), (2, 7, 2, 3))
    ]
    value, locations, weights = (each.detach().numpy() for each in leaves)
    sums = composed(*leaves, levels.tolist())
    assert_allclose(
        asn.deformable_attention(value, locations.tolist(), weights, levels), sums.detach()
    )
    halves = asn.deformable_attention(value.astype(np.float16), locations, weights, levels)
    assert halves.dtype == np.float16
    assert_allclose(halves, sums.detach(), atol=2e-3)
    wanted = torch.autograd.grad(sums, leaves, sums.detach())
    found = asn.deformable_attention_backward(
        sums.detach(), value, locations, weights, levels, wanted=(True, True, False)
    )
    assert_close([*map(torch.from_numpy, found[:2])], wanted[:2])
    assert found[2] is None
    for bad, words in (
        ([(4, 4)], "each must be"),
        ([(1, 1, 0)] * 17, "level_count is 17"),
        ([(4, 3, 3)], "16 pixels"),
    ):
        with pytest.raises(ValueError, match=words):
            asn.deformable_attention(value, locations, weights, bad)


def test_roi_align_from_numpy():
    leaf, images = noise(2, 3, 10, 12).requires_grad_(), [1, 0, 1]
    image, options = leaf.detach().numpy(), {"scale": 0.5, "samples": 2}
    rois = torch.tensor(np.insert(BOXES, 0, images, 1))
    bins = torchvision.ops.roi_align(leaf, rois, (2, 3), 0.5, 2, True)
    assert_allclose(asn.roi_align(image, BOXES, (2, 3), images, **options), bins.detach())
    found = asn.roi_align_backward(bins.detach(), BOXES, image.shape, images, **options)
    assert_allclose(found, torch.autograd.grad(bins, leaf, bins.detach())[0])
    assert asn.roi_align(image, [], (2, 3), []).shape == (0, 3, 2, 3)
    with pytest.raises(ValueError, match="out has shape"):
        asn.roi_align(image, BOXES, (2, 3), out=np.empty((3, 3, 3, 2)))
    with pytest.raises(ValueError, match="scale is 0"):
        asn.roi_align(image, BOXES, (2, 3), scale=0)


@pytest.mark.parametrize("name", ["roi_align", "RoIAlign"])
def test_signatures_are_torchvisions(name):
    ours, theirs = (
        inspect.signature(getattr(each, name)).parameters.values()
        for each in (ast, torchvision.ops)
    )
    assert [(each.name, each.default) for each in ours] == [
        (each.name, each.default) for each in theirs
    ]


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_boxes_in_a_list(layout):
    image = noise(3, 20, 10, 12).to(memory_format=layout).requires_grad_()
    boxes = torch.tensor(BOXES, dtype=torch.float64).split([2, 0, 1])
    ours, theirs = (each.RoIAlign(3, 0.5, 2)(image, [*boxes]) for each in (ast, torchvision.ops))
    assert_close(ours, theirs, check_stride=True)
    assert_close(*(torch.autograd.grad(each, image, theirs) for each in (ours, theirs)))


def test_a_box_that_names_no_image_gives_zeros():
    rois = torch.tensor([[which, *BOXES[0]] for which in (torch.nan, -1, 2, 1)])
    assert ast.roi_align(torch.ones(2, 1, 20, 20), rois, 1).flatten().round().tolist() == [
        0,
        0,
        0,
        1,
    ]


def test_roi_align_under_autocast():
    image, rois = (
        noise(1, 2, 10, 12).bfloat16(),
        torch.tensor(np.insert(BOXES, 0, 0, 1)).float() + 0.01,
    )
    with torch.autocast("cpu", torch.bfloat16):
        assert_close(ast.roi_align(image, rois, 2), torchvision.ops.roi_align(image, rois, 2))


def test_rt_detr_v2s_function():
    given = (
        noise(2, 16, 2, 5),
        torch.tensor([(3, 4), (2, 2)]),
        noise(2, 7, 2, 5, 2),
        noise(2, 7, 2, 5),
        [4, 1],
    )
    assert_close(
        ast.multi_scale_deformable_attention(*given), multi_scale_deformable_attention_v2(*given)
    )
    with pytest.raises(ValueError, match="sampling_locations has shape"):
        ast.multi_scale_deformable_attention(*given[:4])


def test_deformable_detr_keeps_its_results_and_gradients():
    backbone = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_indices=[2, 3, 4]
    )
    model = random_model(
        backbone, d_model=64, encoder_layers=2, decoder_layers=2, num_queries=10
    ).double()
    changed, image = with_anysize(model), noise(2, 3, 96, 128)
    assert len(attention_names(model)) == 4
    with torch.profiler.profile() as profile:
        assert_close(infer(changed, image), infer(model, image))
    assert sum(each.name == "anysize::deformable_attention" for each in profile.events()) >= 4
    assert_close(gradients(changed, image), gradients(model, image))


@pytest.fixture(scope="module")
def recipes():
    page = (Path(__file__).parents[2] / "docs/detection.md").read_text().partition("## Recipes")[2]
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    return names


def test_the_recipe_for_rafts_lookup(recipes):
    block = CorrBlock(num_levels=3, radius=2)
    block.build_pyramid(noise(2, 4, 9, 12).float(), noise(2, 4, 9, 12).flip(1).float())
    centres = 16 * noise(2, 2, 9, 12).float() - 2
    assert_close(recipes["lookup"](block.corr_pyramid, centres, 2), block.index_pyramid(centres))


@pytest.mark.parametrize(("stride", "padding"), [(1, 1), (2, 0)])
def test_the_recipe_for_deformable_convolution(recipes, stride, padding):
    x, weight, bias = noise(2, 3, 8, 9), noise(5, 3, 3, 2), noise(5)
    size = torch.conv2d(x, weight, None, stride, padding).shape[2:]
    offset, mask = 4 * noise(2, 12, *size) - 2, noise(2, 6, *size)
    leaves = [each.requires_grad_() for each in (x, offset, weight, bias, mask)]
    ours = recipes["deform_conv2d"](*leaves, stride, padding)
    theirs = torchvision.ops.deform_conv2d(*leaves[:4], stride, padding, mask=mask)
    assert_close(ours, theirs)
    assert_close(*(torch.autograd.grad(each, leaves, theirs) for each in (ours, theirs)))
