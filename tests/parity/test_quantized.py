"""Products of bytes against live ONNX Runtime, and against Python's integers."""

import anysize
import numpy as np
import onnx
import onnxruntime
import pytest
from layouts import scrambled
from numpy.testing import assert_array_equal


def run_node(op, dtype, *inputs):
    make, names = onnx.helper, [f"in{i}" for i in range(len(inputs))]
    out = make.make_tensor_value_info("out", make.np_dtype_to_tensor_dtype(np.dtype(dtype)), None)
    constants = [
        onnx.numpy_helper.from_array(np.array(each), name)
        for each, name in zip(inputs, names, strict=True)
    ]
    graph = make.make_graph([make.make_node(op, names, ["out"])], op, [], [out], constants)
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 20)], ir_version=9)
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {})[0]


@pytest.mark.parametrize("dtype", [np.uint8, np.int8])
def test_onnx_runtime(context, dtype):
    """Its weights have 7 bits here, since without VNNI its sums of pairs saturate."""
    for seed in range(10):
        random, ends = np.random.default_rng(seed), np.iinfo(dtype)
        rows, depth, columns = random.integers(1, [90, 400, 150])
        x = random.integers(ends.min, ends.max + 1, (rows, depth), dtype)
        weight = random.integers(-64, 64, (columns, depth), np.int8)
        zeros, scale = (
            random.integers(ends.min, ends.max + 1, 2, dtype),
            random.random(columns, "f") / 999,
        )
        sums, levels = np.empty((rows, columns), np.int32), np.empty((rows, columns), dtype)
        anysize.matmul(sums, scrambled(random, x), scrambled(random, weight.T), context=context)
        assert_array_equal(sums, run_node("MatMulInteger", np.int32, x, weight.T))
        anysize.linear_quantized(
            levels,
            x,
            weight,
            input_zero=zeros[0],
            output_zero=zeros[1],
            scale=scale,
            context=context,
        )
        one, factors = np.float32(1), (weight.T, scale, np.zeros(columns, np.int8))
        assert_array_equal(
            levels, run_node("QLinearMatMul", dtype, x, one, zeros[0], *factors, one, zeros[1])
        )


def test_fixed_point(context):
    random = np.random.default_rng(0)
    x, weight = (random.integers(-128, 128, (n, 300), np.int8) for n in (20, 50))
    multiplier, shift = (
        random.integers(2**30, 2**31, 50, np.int32),
        random.integers(-13, -6, 50, np.int32),
    )
    out = np.empty((20, 50), np.int8)
    anysize.linear_quantized(
        out, x, weight, input_zero=-3, multiplier=multiplier, shift=shift, context=context
    )
    high = (
        ((x.astype(object) + 3) @ weight.T.astype(object)) * multiplier.astype(object) + 2**30
    ) >> 31
    unit = 2 ** -shift.astype(object)
    assert_array_equal(
        out, (np.sign(high) * ((2 * abs(high) + unit) // (2 * unit))).clip(-128, 127)
    )
