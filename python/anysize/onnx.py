"""anysize inside ONNX Runtime.

options = onnxruntime.SessionOptions()
options.register_custom_ops_library(anysize.onnx.library_path())
model = anysize.onnx.convert(onnx.load("model.onnx"))
session = onnxruntime.InferenceSession(model.SerializeToString(), options)
"""

import math
import os
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import onnx
import onnx.inliner

from . import _onnx_resize
from ._binding import bundled
from ._options import INTERPOLATIONS, PADDINGS

__all__ = ["DOMAIN", "convert", "library_path"]

DOMAIN = "ai.anysize"

# A node's inputs, and its options.
Replacement = tuple[list[str], Mapping[str, float]]

_REPLACED = {
    *(
        (domain, name)
        for domain in ("", "ai.onnx")
        for name in ("AffineGrid", "GridSample", "Resize", "RoiAlign")
    ),
    ("com.microsoft", "GridSample"),
}
# ONNX truncates integer samples, where anysize rounds them.
_TYPES = {getattr(onnx.TensorProto, name) for name in ("FLOAT", "DOUBLE", "FLOAT16", "BFLOAT16")}


def library_path() -> str:
    """The custom operators, for `SessionOptions.register_custom_ops_library`."""
    path = bundled("anysize_onnxruntime")
    if not path:
        raise FileNotFoundError("this copy of anysize is not built: install it with pip")
    return path


def _graphs(graph: Any) -> Iterator[Any]:
    """A graph or a function, and the bodies of its If, Loop and Scan nodes."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _graphs(attribute.g)


def _candidates(graph: Any, keep: Collection[str]) -> list[Any]:
    known = (node for node in graph.node if (node.domain, node.op_type) in _REPLACED)
    return [node for node in known if node.op_type not in keep]


def _inferred(model: onnx.ModelProto) -> Any:
    """The graph with the types of its values. Inference fails past 2 GiB, so weights stay out."""
    graph = model.graph
    inputs, constants = {value.name: value for value in graph.input}, []
    for tensor in graph.initializer:
        if math.prod(tensor.dims) <= 64 and not tensor.external_data:
            constants.append(tensor)
        else:
            value = onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
            inputs.setdefault(tensor.name, value)
    bare = onnx.helper.make_graph(
        graph.node, "bare", [*inputs.values()], graph.output, constants, value_info=graph.value_info
    )
    light = onnx.helper.make_model(
        bare, opset_imports=model.opset_import, functions=model.functions
    )
    return onnx.shape_inference.infer_shapes(light, data_prop=True).graph


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    values = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    return {name: x.decode() if isinstance(x, bytes) else x for name, x in values.items()}


def _sampling(node: onnx.NodeProto) -> Replacement | None:
    given = _attributes(node)
    options = {"align_corners": int(bool(given.get("align_corners")))}
    if node.op_type == "GridSample":
        # Opset 16 says bilinear and bicubic.
        mode = given.get("mode", "linear").removeprefix("bi")
        padding = given.get("padding_mode", "zeros").replace("zeros", "constant")
        if mode not in INTERPOLATIONS or padding not in PADDINGS:
            return None
        options |= {"interpolation": INTERPOLATIONS.index(mode), "padding": PADDINGS.index(padding)}
    return list(node.input), options


def _aligning(node: onnx.NodeProto, opset: int) -> Replacement | None:
    given = _attributes(node)
    mode = given.get("coordinate_transformation_mode", "output_" * (opset < 16) + "half_pixel")
    scale, samples = given.get("spatial_scale", 1.0), given.get("sampling_ratio", 0)
    if given.get("mode", "avg") != "avg" or not 0 < scale < math.inf or samples < 0:
        return None
    options = {
        "height": given.get("output_height", 1),
        "width": given.get("output_width", 1),
        "scale": scale,
        "samples": samples,
        "unaligned": int(mode != "half_pixel"),
    }
    return list(node.input), options


def _shape(kind: Any) -> list[_onnx_resize.Size]:
    dims = kind.tensor_type.shape.dim if kind else ()
    return [dim.dim_value if dim.HasField("dim_value") else dim.dim_param or None for dim in dims]


def _constants(graph: Any) -> dict[str, Any]:
    """The values that no run can change."""
    inputs = {value.name for value in graph.input}
    tensors = {tensor.name: tensor for tensor in graph.initializer if tensor.name not in inputs}
    return tensors | {
        node.output[0]: node.attribute[0].t
        for node in graph.node
        if node.op_type == "Constant" and node.attribute[0].HasField("t")
    }


def _resizing(
    node: onnx.NodeProto, types: dict[str, Any], constants: dict[str, Any]
) -> Replacement | None:
    image, _, scales, sizes = [*node.input, "", "", ""][:4]
    if not sizes and scales not in constants:
        return None
    factors = None if sizes else onnx.numpy_helper.to_array(constants[scales]).tolist()
    before, after = _shape(types.get(image)), _shape(types.get(node.output[0]))
    options = _onnx_resize.options_of(_attributes(node), before, after, factors)
    return None if options is None else ([image, sizes or scales], options)


def _replace(
    graph: Any, inferred: Any, outer: dict[str, Any], keep: Collection[str], opset: int
) -> bool:
    """Returns whether it replaced a node. `outer` has the types of the enclosing graphs' values."""
    types = outer | {
        tensor.name: onnx.helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
        for tensor in inferred.initializer
    }
    for value in *inferred.value_info, *inferred.input, *inferred.output:
        types[value.name] = value.type
    described = {value.name for value in (*graph.value_info, *graph.output)}
    replaced, constants = False, _constants(inferred)
    for node in _candidates(graph, keep):
        first = types.get(node.input[0])
        if node.op_type == "Resize":
            ours = _resizing(node, types, constants)
        else:
            ours = _aligning(node, opset) if node.op_type == "RoiAlign" else _sampling(node)
        if ours is None or first is None or first.tensor_type.elem_type not in _TYPES:
            continue
        node.domain, replaced = DOMAIN, True
        node.input[:], options = ours
        del node.attribute[:]
        node.attribute.extend(onnx.helper.make_attribute(*pair) for pair in options.items())
        # The runtime infers nothing through a custom node.
        if (name := node.output[0]) not in described:
            alike = onnx.helper.make_tensor_type_proto(first.tensor_type.elem_type, None)
            graph.value_info.append(onnx.helper.make_value_info(name, types.get(name, alike)))
    for node, twin in zip(graph.node, inferred.node, strict=True):
        for attribute, other in zip(node.attribute, twin.attribute, strict=False):
            if attribute.HasField("g"):
                replaced |= _replace(attribute.g, other.g, types, keep, opset)
    return replaced


def convert(
    model: onnx.ModelProto | str | os.PathLike[str], *, keep: Collection[str] = ()
) -> onnx.ModelProto:
    """A copy of the model, or of the one in a file, in which anysize runs every GridSample and
    AffineGrid of floats, and each Resize and RoiAlign whose mode it has, in subgraphs and functions
    too. Nodes of the types in `keep` stay the runtime's."""
    if isinstance(model, onnx.ModelProto):
        converted = onnx.ModelProto()
        converted.CopyFrom(model)
    else:
        converted = onnx.load(model)
    # A function's types and attributes are known only where it is called.
    if any(_candidates(body, keep) for each in converted.functions for body in _graphs(each)):
        converted = onnx.inliner.inline_local_functions(converted)
    versions = [each.version for each in converted.opset_import if each.domain in ("", "ai.onnx")]
    replaced = _replace(converted.graph, _inferred(converted), {}, keep, max(versions, default=0))
    if replaced and all(opset.domain != DOMAIN for opset in converted.opset_import):
        converted.opset_import.append(onnx.helper.make_opsetid(DOMAIN, 1))
    return converted
