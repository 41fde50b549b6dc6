"""anysize.onnx, against ONNX's own node tests and ONNX Runtime's own operators."""

import os
import subprocess
from functools import partial

import anysize.onnx
import anysize.torch as ast
import numpy as np
import onnx
import onnxruntime
import pytest
import torch
import torchvision
from detection_scenes import composed
from numpy.testing import assert_allclose
from onnx.backend.test.case import node as node_tests
from onnx.backend.test.case.node import affinegrid, gridsample, resize, roialign  # noqa: F401 Importing makes the cases.
from onnx.parser import parse_model
from torch_cases import Module

random = np.random.default_rng(0)
NODE_TESTS = [case for case in node_tests._NodeTestCases if "expanded" not in case.name]
RESIZE_TESTS = [case for case in NODE_TESTS if "resize" in case.name]
NODE_TESTS = [case for case in NODE_TESTS if "resize" not in case.name and "max" not in case.name]


def noise(*shape, dtype=np.float32):
    return random.uniform(-1.3, 1.3, shape).astype(dtype)


def session_of(model, threads=2):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.register_custom_ops_library(anysize.onnx.library_path())
    model.ir_version = min(model.ir_version, 10)
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def run(model, *inputs):
    session = session_of(model)
    names = [each.name for each in session.get_inputs()]
    return session.run(None, dict(zip(names, inputs, strict=True)))[0]


def replaced(model):
    return str(model.graph).count('domain: "ai.anysize"')


def model_of(text, opsets='"" : 20'):
    return parse_model(f"<ir_version: 10, opset_import: [{opsets}]> {text}")


def check(model, count, *inputs, tolerance=1e-5):
    before, converted = model.SerializeToString(), anysize.onnx.convert(model)
    assert model.SerializeToString() == before
    onnx.checker.check_model(converted)
    assert replaced(converted) == count
    assert anysize.onnx.convert(converted) == converted
    assert_allclose(run(converted, *inputs), run(model, *inputs), atol=tolerance, strict=True)


def test_each_operator_has_node_tests():
    assert {case.model.graph.node[0].op_type for case in NODE_TESTS} == {
        "AffineGrid",
        "GridSample",
        "RoiAlign",
    }


@pytest.mark.parametrize("case", NODE_TESTS, ids=lambda case: case.name)
def test_onnxs_node_tests(case):
    converted = anysize.onnx.convert(case.model)
    assert replaced(converted) == 1
    for inputs, (wanted,) in case.data_sets:
        assert_allclose(run(converted, *inputs), wanted, case.rtol, case.atol, strict=True)


def test_onnxs_resize_tests():
    """Those that it takes are right. Scales must be constants."""
    taken = set()
    for case in RESIZE_TESTS:
        model, ((inputs, (wanted,)),) = onnx.ModelProto(), case.data_sets
        model.CopyFrom(case.model)
        for value, array in zip(model.graph.input[1:], inputs[1:], strict=True):
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, value.name))
        del model.graph.input[1:]
        converted = anysize.onnx.convert(model)
        if replaced(converted):
            taken.add(case.name.removeprefix("test_resize_"))
            assert_allclose(
                run(converted, inputs[0]),
                wanted,
                case.rtol,
                case.atol,
                err_msg=case.name,
                strict=True,
            )
    enlarged = ["nearest", "nearest_axes_2_3", "linear", "linear_align_corners", "cubic"]
    enlarged += ["cubic_align_corners", "cubic_asymmetric"]
    assert taken >= {f"upsample_scales_{name}" for name in enlarged}
    assert taken >= {"upsample_sizes_cubic", "downsample_sizes_cubic"}


def resizer(attributes, by="<float[4] s = {1, 1, 2, 3}> { y = Resize @ (x, , s) }"):
    return model_of(
        f"f (float[N,3,H,W] x) => (float[N,3,P,Q] y) {by.replace('@', f'<{attributes}>')}"
    )


TO_SIZE = """<int64[1] a = {0}, int64[1] b = {2}, int64[2] size = {4, 16}> {
    all = Shape (x)  kept = Slice (all, a, b)  sizes = Concat <axis = 0> (kept, size)
    y = Resize @ (x, , , sizes) }"""


@pytest.mark.parametrize(
    "attributes",
    [
        'mode = "linear"',
        'mode = "linear", coordinate_transformation_mode = "align_corners"',
        'mode = "cubic", coordinate_transformation_mode = "pytorch_half_pixel"',
        'mode = "cubic", antialias = 1, exclude_outside = 1, cubic_coeff_a = -0.5',
        'mode = "linear", antialias = 1, exclude_outside = 1',
        'nearest_mode = "floor", coordinate_transformation_mode = "asymmetric"',
    ],
)
def test_resize_gives_the_runtimes_own_result(attributes):
    check(resizer(attributes), 1, noise(2, 3, 9, 11))
    check(resizer(attributes, TO_SIZE), 1, noise(2, 3, 9, 11))


def test_a_resize_that_would_differ_is_left():
    models = [
        resizer('mode = "linear", antialias = 1'),
        resizer('mode = "cubic", cubic_coeff_a = -0.5'),
        resizer('mode = "nearest"', TO_SIZE),
        resizer('mode = "linear"', "<float[4] s = {1, 1, 0.6, 2}> { y = Resize @ (x, , s) }"),
        resizer('mode = "linear"', "<float[4] s = {1, 2, 2, 1}> { y = Resize @ (x, , s) }"),
    ]
    for model in models:
        assert anysize.onnx.convert(model) == model
    model = resizer('mode = "nearest"')
    check(model, 1, noise(2, 3, 9, 11))
    assert anysize.onnx.convert(model, keep=["Resize"]) == model


def sampler(attributes="", x="float", grid="float", domain="", opsets='"" : 20'):
    head = f"sampler ({x}[N,C,H,W] x, {grid}[N,P,Q,2] grid) => ({x}[N,C,P,Q] y)"
    return model_of(f"{head} {{ y = {domain}GridSample {attributes} (x, grid) }}", opsets)


@pytest.mark.parametrize("aligned", [0, 1])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("mode", ["linear", "nearest", "cubic"])
def test_each_mode_gives_the_runtimes_own_result(mode, padding, aligned):
    model = sampler(f'<mode = "{mode}", padding_mode = "{padding}", align_corners = {aligned}>')
    check(model, 1, noise(2, 3, 9, 11), noise(2, 80, 90, 2), tolerance=2e-5)


@pytest.mark.parametrize(
    ("domain", "opsets"), [("", '"" : 16'), ("com.microsoft.", '"" : 13, "com.microsoft" : 1')]
)
def test_older_spellings(domain, opsets):
    model = sampler('<mode = "bicubic">', domain=domain, opsets=opsets)
    check(model, 1, noise(1, 2, 5, 6), noise(1, 3, 4, 2))


@pytest.mark.parametrize("grid", ["float", "double", "float16"])
@pytest.mark.parametrize("x", ["float", "double", "float16"])
def test_each_pair_of_types(x, grid):
    dtypes = {"float": np.float32, "double": np.float64, "float16": np.float16}
    inputs = noise(1, 2, 5, 6, dtype=np.float16), noise(1, 3, 4, 2, dtype=np.float16)
    wanted = run(sampler(), *(each.astype(np.float32) for each in inputs))
    converted = anysize.onnx.convert(sampler(x=x, grid=grid))
    ours = run(converted, inputs[0].astype(dtypes[x]), inputs[1].astype(dtypes[grid]))
    assert ours.dtype == dtypes[x]
    assert_allclose(ours, wanted, atol=1e-3 if x == "float16" else 1e-5)


def test_bfloat16():
    model = model_of(
        """sampler (float[1,1,2,2] x, float[1,1,1,2] grid) => (float[1,1,1,1] y) {
            narrow = Cast <to = 16> (x)  samples = GridSample (narrow, grid)
            y = Cast <to = 1> (samples) }""",
        '"" : 22',
    )
    image = np.array([[[[1, 2], [3, 4]]]], np.float32)
    assert run(anysize.onnx.convert(model), image, np.zeros((1, 1, 1, 2), np.float32)) == 2.5


def test_what_anysize_cannot_run_is_left():
    for model in sampler(x="uint8"), sampler('<mode = "lanczos">'):
        assert anysize.onnx.convert(model) == model


TRANSFORMER = """
transformer (float[N,3,H,W] x, float[N,2,3] theta, bool twice) => (float[N,3,H,W] y) {
    size = Shape (x)
    grid = AffineGrid (theta, size)
    once = local.Sample <how = "border"> (x, grid)
    y = If (twice) <
        then_branch = again () => (float[N,3,H,W] z) { z = GridSample (once, grid) },
        else_branch = done () => (float[N,3,H,W] z) { z = Relu (once) }>
}
<domain: "local", opset_import: ["" : 20]>
Sample <how> (image, points) => (out) {
    out = GridSample <padding_mode: string = @how> (image, points)
}
"""


@pytest.mark.parametrize("batch", [0, 2])
def test_subgraphs_functions_and_dynamic_sizes(batch):
    model = model_of(TRANSFORMER, '"" : 20, "local" : 1')
    inputs = noise(batch, 3, 6, 7), noise(batch, 2, 3), np.array(True)
    if batch:
        check(model, 3, *inputs)
    assert run(anysize.onnx.convert(model), *inputs).shape == (batch, 3, 6, 7)


def test_a_file_whose_weights_lie_beside_it(tmp_path):
    model = sampler()
    model.graph.initializer.append(onnx.numpy_helper.from_array(noise(1, 2, 30, 30), "x"))
    del model.graph.input[0]
    grid = noise(1, 3, 4, 2)
    wanted = run(model, grid)
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True)
    converted = anysize.onnx.convert(tmp_path / "model.onnx")
    assert replaced(converted) == 1
    assert_allclose(run(converted, grid), wanted, atol=1e-5)


def test_a_bad_input_is_an_error_that_names_it():
    text = "f (float[] x, float[] grid) => (float[] y) { y = GridSample (x, grid) }"
    model = anysize.onnx.convert(model_of(text))
    with pytest.raises(Exception, match="input has batch 2 but grid has 3"):
        run(model, noise(2, 1, 4, 4), noise(3, 2, 2, 2))
    with pytest.raises(Exception, match="X and grid must both have"):
        run(model, noise(2, 1, 4, 4), noise(2))
    text = "f (float[] theta, int64[] size) => (float[] y) { y = AffineGrid (theta, size) }"
    model = anysize.onnx.convert(model_of(text))
    for size, words in ([1, 2], "size must be"), ([1, 1, -2, 2], "negative"):
        with pytest.raises(Exception, match=words):
            run(model, noise(1, 2, 3), np.array(size))


def test_it_starts_no_threads_and_needs_no_library():
    session = session_of(anysize.onnx.convert(sampler()))
    inputs = {"x": noise(1, 8, 99, 99), "grid": noise(1, 400, 400, 2)}
    before = set(os.listdir("/proc/self/task"))
    session.run(None, inputs)
    assert set(os.listdir("/proc/self/task")) <= before
    path = anysize.onnx.library_path()
    exported = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
    assert exported.split()[2::3] == ["RegisterCustomOps"]
    linked = subprocess.check_output(["readelf", "-d", path], text=True)
    assert "libgomp" not in linked and "libanysize.so" not in linked


def aligner(attributes, opset=20):
    signature = "(float[2,5,40,50] x, float[K,4] r, int64[K] i) => (float[K,5,H,W] y)"
    return model_of(f"f {signature} {{ y = RoiAlign <{attributes}> (x, r, i) }}", f'"" : {opset}')


@pytest.mark.parametrize("opset", [10, 16])
@pytest.mark.parametrize(
    "attributes",
    [
        'mode = "avg"',
        "output_height = 3, output_width = 200, spatial_scale = 0.3",
        "output_width = 2, sampling_ratio = 130",
    ],
)
def test_roi_align_gives_the_runtimes_own_result(attributes, opset):
    boxes = np.sort(random.uniform(-5, 60, (9, 2, 2)), 1).reshape(9, 4).astype(np.float32)
    check(aligner(attributes, opset), 1, noise(2, 5, 40, 50), boxes, random.integers(2, size=9))


@pytest.mark.parametrize("attributes", ['mode = "max"', "spatial_scale = 0.0"])
def test_a_roi_align_that_would_differ_is_left(attributes):
    assert replaced(anysize.onnx.convert(aligner(attributes))) == 0


def exported(function, inputs, sizes=None):
    module = Module(function).eval()
    return torch.onnx.export(
        module, inputs, dynamic_shapes=sizes and [sizes], verbose=False
    ).model_proto


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_attention_exports_with_levels_that_change(dtype):
    def attend(function, image, locations, weights):
        value = image.flatten(1, 2)
        return function(value, locations, weights, [(image.shape[1], image.shape[2], 3)])

    def inputs(*size):
        return (
            torch.rand(2, *size, 2, 8).to(dtype),
            torch.rand(2, 5, 2, 3, 2),
            torch.rand(2, 5, 2, 3),
        )

    sizes = {1: torch.export.Dim.DYNAMIC, 2: torch.export.Dim.DYNAMIC}, None, None
    model = exported(partial(attend, ast.deformable_attention), inputs(4, 6), sizes)
    assert replaced(model) == 1
    image, *points = inputs(9, 7)
    ours = run(model, *(each.numpy() for each in (image, *points)))
    assert_allclose(ours, attend(composed, image.float(), *points), atol=4 * torch.finfo(dtype).eps)
    with pytest.raises(Exception, match="levels must be"):
        text = """f (float[1,1,1,1] v, float[1,1,1,1,2] l, int64[3] s) => (float[1,1,1,1] y)
            { y = ai.anysize.DeformableAttention (v, l, v, s) }"""
        run(
            model_of(text, '"" : 20, "ai.anysize" : 1'),
            noise(1, 1, 1, 1),
            noise(1, 1, 1, 1, 2),
            np.ones(3, np.int64),
        )


@pytest.mark.parametrize("aligned", [False, True])
def test_roi_align_exports_as_the_standard_operator(aligned):
    options = {"output_size": (2, 3), "spatial_scale": 0.5, "aligned": aligned}
    inputs = torch.rand(2, 3, 8, 9), torch.tensor([[1, 2, 1, 15, 12.5], [0, 3, 3, 3.5, 9]])
    model = exported(partial(ast.roi_align, **options), inputs)
    arrays = [each.numpy() for each in inputs]
    assert_allclose(run(model, *arrays), torchvision.ops.roi_align(*inputs, **options), atol=1e-6)
    check(model, 1, *arrays)
