"""Deformable attention and RoI align."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .. import _core, _shapes
from .._options import Level, level_numbers, roi_options
from ._devices import call
from ._library import Gradients, autocast, differentiate, only, operator, room_for, widened

_POINTS = "Tensor value, Tensor locations, Tensor weights, SymInt[] levels"
_BOXES = "Tensor input, Tensor boxes, Tensor? images, float scale, int samples, bool unaligned"


def _new_sums(value: Tensor, locations: Tensor, *rest: Any) -> Tensor:
    return value.new_empty(_shapes.deformable_attention(value.shape, locations.shape))


def _fill_gradients(*given: Any) -> None:
    call(_core.deformable_attention_backward, *only(given[:3], given[-1]), *given[3:-1])


def _new_bins(image: Tensor, boxes: Tensor, *rest: Any) -> Tensor:
    return image.new_empty(_shapes.roi_align(image.shape, boxes.shape, rest[-1]))


_attention = operator(
    "deformable_attention",
    _POINTS,
    _new_sums,
    lambda *given: call(_core.deformable_attention, *given),
)
_attention_backward = operator(
    "deformable_attention_backward",
    f"Tensor grad_out, {_POINTS}, bool[3] wanted",
    lambda grad, *rest: room_for(rest[:3], rest[-1]),
    _fill_gradients,
    count=3,
)
_roi_align = operator(
    "roi_align",
    f"{_BOXES}, SymInt[] size",
    _new_bins,
    lambda *given: call(_core.roi_align, *given[:4], given[4:7]),
)
# It takes only its shape and its layout from the input.
_roi_align_backward = operator(
    "roi_align_backward",
    f"Tensor grad_out, {_BOXES}",
    lambda grad, image, *rest: torch.empty_like(image, dtype=grad.dtype),
    lambda *given: call(_core.roi_align_backward, *given[:2], *given[3:5], given[5:]),
)


def _attention_gradients(grad: Tensor, wanted: Sequence[bool], *given: Any) -> Gradients:
    return tuple(_attention_backward(*widened(grad, *given[:3]), given[3], wanted[:3]))


def _roi_gradients(
    grad: Tensor, wanted: Sequence[bool], image: Tensor, boxes: Tensor, *rest: Any
) -> Gradients:
    grad, boxes = widened(grad, boxes)
    return (_roi_align_backward(grad, image, boxes, *rest[:-1]),)


differentiate(_attention, _attention_gradients)
differentiate(_roi_align, _roi_gradients)


def _beside(features: Tensor, *others: Tensor) -> Sequence[Tensor]:
    """In the features' dtype if all have that, and else in that of their arithmetic."""
    if all(each.dtype == features.dtype for each in others):
        return others
    return [each.to(torch.promote_types(features.dtype, torch.float32)) for each in others]


def deformable_attention(
    value: Tensor, locations: Tensor, weights: Tensor, levels: Sequence[Level]
) -> Tensor:
    """`anysize.numpy.deformable_attention`. To ONNX it exports as anysize's own operator."""
    value, *points = autocast(torch.float32, value, locations, weights)
    inputs, numbers = (value, *_beside(value, *points)), level_numbers(levels)
    if not torch.onnx.is_in_onnx_export():
        return _attention(*inputs, numbers)
    return torch.onnx.ops.symbolic(
        "ai.anysize::DeformableAttention",
        (*inputs, torch.tensor(numbers, dtype=torch.int64).view(-1, 3)),
        dtype=value.dtype,
        shape=_shapes.deformable_attention(value.shape, locations.shape),
        version=1,
    )


def multi_scale_deformable_attention(
    value: Tensor,
    value_spatial_shapes: Tensor | Sequence[Sequence[int]],
    sampling_locations: Tensor,
    attention_weights: Tensor,
    num_points_list: Sequence[int] | None = None,
) -> Tensor:
    """Deformable DETR's function: [N, Q, M * D], from locations [N, Q, M, L, P, 2] and weights
    [N, Q, M, L, P]. With `num_points_list`, as in RT-DETRv2, L and P are one dimension.

    Give the shapes as a list to compile or export it, or to spare a GPU a wait.
    """
    shapes = value_spatial_shapes
    sizes = shapes.tolist() if isinstance(shapes, Tensor) else shapes
    if num_points_list is None:
        if sampling_locations.ndim != 6 or attention_weights.shape != sampling_locations.shape[:-1]:
            needs = f"[N, Q, M, L, P, 2], for weights of {list(attention_weights.shape)}"
            raise _shapes.refusal(
                "deformable_attention", "sampling_locations", sampling_locations.shape, needs
            )
        num_points_list = [sampling_locations.shape[4]] * sampling_locations.shape[3]
        sampling_locations, attention_weights = (
            sampling_locations.flatten(3, 4),
            attention_weights.flatten(3),
        )
    if len(sizes) != len(num_points_list):
        raise ValueError(
            f"there are {len(sizes)} spatial shapes, but {len(num_points_list)} levels of points"
        )
    levels = [(*size, points) for size, points in zip(sizes, num_points_list, strict=True)]
    return deformable_attention(value, sampling_locations, attention_weights, levels).flatten(2)


class MultiScaleDeformableAttention(torch.nn.Module):  # type: ignore[misc]
    """In the place of the module of this name in the models of `transformers`."""

    def forward(
        self,
        value: Tensor,
        value_spatial_shapes: Tensor,
        value_spatial_shapes_list: Sequence[Sequence[int]],
        level_start_index: Tensor,
        sampling_locations: Tensor,
        attention_weights: Tensor,
        im2col_step: int,
    ) -> Tensor:
        return multi_scale_deformable_attention(
            value, value_spatial_shapes_list, sampling_locations, attention_weights
        )


def _corners_and_images(boxes: Tensor | Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    if not isinstance(boxes, Tensor):
        images = [
            each.new_full(each.shape[:1], i, dtype=torch.int64) for i, each in enumerate(boxes)
        ]
        return torch.cat(list(boxes)), torch.cat(images)
    if boxes.ndim != 2 or boxes.shape[1] != 5:
        raise _shapes.refusal("roi_align", "boxes", boxes.shape, "[K, 5], or a list of [L, 4]")
    # What a NaN becomes as an integer depends on the processor.
    return boxes[:, 1:], boxes[:, 0].where(boxes[:, 0] == boxes[:, 0], -1).long()


def roi_align(
    input: Tensor,
    boxes: Tensor | Sequence[Tensor],
    output_size: int | Sequence[int],
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = False,
) -> Tensor:
    """`torchvision.ops.roi_align`. Features of 16 bits may have boxes of 32. To ONNX it exports as
    the standard RoiAlign."""
    corners, images = _corners_and_images(boxes)
    size = output_size if isinstance(output_size, Sequence) else (output_size, output_size)
    options = roi_options(spatial_scale, max(sampling_ratio, 0), aligned)
    if not torch.onnx.is_in_onnx_export():
        return _roi_align(input, *_beside(input, corners.detach()), images, *options, size)
    shape = _shapes.roi_align(input.shape, corners.shape, size)
    attributes = {
        "coordinate_transformation_mode": "half_pixel" if aligned else "output_half_pixel",
        "output_height": size[0],
        "output_width": size[1],
        "sampling_ratio": options[1],
        "spatial_scale": float(spatial_scale),
    }
    inputs = input, corners.to(input.dtype), images
    return torch.onnx.ops.symbolic("RoiAlign", inputs, attributes, dtype=input.dtype, shape=shape)


class RoIAlign(torch.nn.Module):  # type: ignore[misc]
    """`torchvision.ops.RoIAlign`."""

    def __init__(
        self,
        output_size: int | Sequence[int],
        spatial_scale: float,
        sampling_ratio: int,
        aligned: bool = False,
    ) -> None:
        super().__init__()
        self.output_size, self.spatial_scale = output_size, spatial_scale
        self.sampling_ratio, self.aligned = sampling_ratio, aligned

    def forward(self, input: Tensor, rois: Tensor | Sequence[Tensor]) -> Tensor:
        return roi_align(
            input, rois, self.output_size, self.spatial_scale, self.sampling_ratio, self.aligned
        )
