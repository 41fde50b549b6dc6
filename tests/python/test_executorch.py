"""The kernels of integrations/executorch, against PyTorch's own operators."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import anysize.torch as ast
import pytest
import torch
from camera_cases import FRAME_CASES, LENS, lens_positions, nv12, on_nv12, wanted
from executorch.exir import to_edge
from executorch.runtime import Runtime
from search_cases import POINTS, QUERIES, SEARCHES, check_search
from torch.testing import assert_close
from torch_cases import CASES, Module

KERNELS = os.environ["ANYSIZE_EXECUTORCH_LIBRARY"]
ctypes.CDLL(KERNELS)


def method_of(function, inputs, sizes=None):
    exported = torch.export.export(Module(function), inputs, dynamic_shapes=sizes and [sizes])
    program = to_edge(exported).to_executorch().buffer
    assert b"anysize::" in program
    return Runtime.get().load_program(program).load_method("forward")


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_results(case):
    inputs = tuple(each.detach().contiguous() for each in case.inputs(torch.float32))
    assert_close(method_of(case.ours, inputs).execute(inputs)[0], case.theirs(*inputs))


@pytest.mark.parametrize("name", FRAME_CASES)
def test_frames(name):
    method = method_of(on_nv12(ast, name, torch.float32), (nv12(),))
    assert_close(method.execute((nv12(),))[0], wanted(name), rtol=0, atol=1e-3)


@pytest.mark.parametrize("name", SEARCHES)
def test_searches(name):
    inputs = torch.from_numpy(QUERIES), torch.from_numpy(POINTS)
    method = method_of(lambda x, y: SEARCHES[name](ast, x, y), inputs)
    check_search(name, method.execute(inputs))


def test_linear_quantized():
    x, weight = (
        torch.arange(12, dtype=torch.uint8).reshape(2, 6),
        torch.arange(-9, 9, dtype=torch.int8).reshape(3, 6),
    )
    inputs = x, weight, torch.tensor([0.25])
    method = method_of(
        lambda x, w, scale: ast.linear_quantized(x, w, scale=scale, input_zero=3, dtype=torch.int8),
        inputs,
    )
    assert_close(
        method.execute(inputs)[0], ((x - 3.0) @ weight.float().T / 4).round().to(torch.int8)
    )


def test_a_lens_grid():
    one = torch.ones(1)
    method = method_of(lambda gain: gain * ast.lens_grid(LENS, (4, 5)), (one,))
    assert_close(method.execute((one,))[0], lens_positions(one))


def test_sizes_that_change_and_work_for_several_threads():
    def distances(library):
        return lambda x, y: (library.cdist(x, y), library.pdist(x), library.matmul(x, y.T))

    sizes = {0: torch.export.Dim("rows", min=3, max=400)}, None
    method = method_of(distances(ast), (torch.rand(5, 8), torch.rand(300, 8)), sizes)
    for rows in 3, 400:
        inputs = torch.rand(rows, 8), torch.rand(300, 8)
        theirs = distances(torch)(*(each.double() for each in inputs))
        assert_close(method.execute(inputs), [each.float() for each in theirs])


def test_a_refusal_fails_the_run(capfd):
    inputs = torch.zeros(3), torch.tensor([True, True, True]), torch.ones(2)
    with pytest.raises(RuntimeError):
        method_of(ast.masked_scatter, inputs).execute(inputs)
    assert "masked_scatter: " in capfd.readouterr().err


def test_the_example():
    example = Path(__file__).parents[2] / "integrations/executorch/example.py"
    assert "finds the prototypes" in subprocess.check_output(
        [sys.executable, example, KERNELS], text=True
    )
