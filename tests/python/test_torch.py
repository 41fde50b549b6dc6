"""anysize.torch, against PyTorch's own operators."""

import inspect
import subprocess
import sys

import anysize.torch as ast
import pytest
import torch
import torch.nn.functional as F
from camera_cases import FRAME_CASES, nv12, on_nv12
from search_cases import POINTS, QUERIES, SEARCHES
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch_cases import CASES, Module

each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def with_gradients(function, inputs):
    result = function(*inputs)
    grad = (torch.arange(result.numel()) % 5 / 4).reshape(result.shape).to(result)
    return result, *torch.autograd.grad(result, inputs, grad)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16])
@each_case
def test_results_and_gradients(case, dtype, device):
    ours = with_gradients(case.ours, case.inputs(dtype, device))
    # A 16-bit gradient is rounded once on its way in, and once on its way out.
    tolerance = {torch.float64: 1e-12, torch.float32: 2e-5}.get(dtype, 2 * torch.finfo(dtype).eps)
    for each, wanted in zip(ours, with_gradients(case.theirs, case.inputs()), strict=True):
        assert (each.dtype, each.device.type) == (dtype, device)
        assert_close(
            each.cpu().double(), wanted, rtol=0, atol=tolerance * wanted.abs().max().item()
        )


@each_case
def test_gradcheck(case):
    assert torch.autograd.gradcheck(case.ours, case.inputs())
    if case.twice_differentiable:
        assert torch.autograd.gradgradcheck(case.ours, case.inputs(), fast_mode=True)


@each_case
def test_one_gradient_at_a_time(case):
    wanted = with_gradients(case.theirs, case.inputs())[1:]
    for index, leaf in enumerate(case.inputs()):
        fixed = [each.detach() for each in case.inputs()]
        before, after = fixed[:index], fixed[index + 1 :]
        ours = with_gradients(lambda x, a=before, b=after: case.ours(*a, x, *b), [leaf])
        assert_close(ours[1], wanted[index])


def test_a_second_derivative_that_is_missing_is_an_error():
    x, y = CASES["cdist"].inputs()
    (grad,) = torch.autograd.grad(ast.cdist(x, y).sum(), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="second derivatives"):
        grad.sum().backward()


class Recorder(TorchDispatchMode):
    """Keeps the first call of each of our operators."""

    def __init__(self):
        super().__init__()
        self.calls = {}

    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        if function.namespace == "anysize":
            self.calls.setdefault(function, arguments)
        return function(*arguments, **keywords or {})


@pytest.fixture(scope="module")
def calls():
    with Recorder() as recorder:
        for case in CASES.values():
            with_gradients(case.ours, case.inputs(torch.float32))
        for name in FRAME_CASES:
            on_nv12(ast, name, torch.float32)(nv12())
        for search in SEARCHES.values():
            search(ast, torch.from_numpy(QUERIES), torch.from_numpy(POINTS))
        levels = torch.arange(6, dtype=torch.int8).reshape(2, 3)
        ast.linear_quantized(levels, levels, scale=torch.tensor([0.5]))
    return recorder.calls


WITHOUT_GRADIENTS = {
    *FRAME_CASES,
    "tree_build",
    "tree_search",
    "farthest_points",
    "linear_quantized",
}


def leaf(value, differentiable):
    if not isinstance(value, torch.Tensor):
        return value
    return value.detach().clone().requires_grad_(differentiable and value.is_floating_point())


@pytest.mark.parametrize("name", list(torch.ops.anysize))
def test_opcheck(calls, name):
    operator, is_forward = getattr(torch.ops.anysize, name), not name.endswith("_backward")
    has_gradients = is_forward and name not in WITHOUT_GRADIENTS
    torch.library.opcheck(
        operator.default, [leaf(each, has_gradients) for each in calls[operator.default]]
    )
    if is_forward:
        arguments = [leaf(each, False) for each in calls[operator.default]]
        wanted = operator(*arguments)
        results = wanted if isinstance(wanted, tuple) else [wanted]
        names = [each.name for each in operator.out._schema.arguments if each.is_out]
        outputs = {name: each.new_empty(0) for name, each in zip(names, results, strict=True)}
        assert_close(operator.out(*arguments, **outputs), wanted)


def all_cases(inputs):
    return [case.ours(*each) for case, each in zip(CASES.values(), inputs, strict=True)]


def test_compile():
    """One graph of every case, forward and backward."""
    inputs = [case.inputs(torch.float32) for case in CASES.values()]
    leaves = [each for several in inputs for each in several]
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        compiled = torch.compile(all_cases, fullgraph=True)(inputs)
    eager = all_cases(inputs)
    assert_close(compiled, eager)
    gradients = [
        torch.autograd.grad(each, leaves, [*map(torch.ones_like, each)])
        for each in (compiled, eager)
    ]
    assert_close(*gradients)


@each_case
def test_export(case):
    inputs = tuple(each.detach() for each in case.inputs())
    program = torch.export.export(Module(case.ours), inputs).run_decompositions()
    assert "torch.ops.anysize." in program.graph_module.code
    assert_close(program.module()(*inputs), case.theirs(*inputs))


def test_an_export_keeps_its_dynamic_sizes_and_can_be_stored(tmp_path):
    class Spread(torch.nn.Module):
        def __init__(self, library, distances):
            super().__init__()
            self.library, self.distances = library, distances

        def forward(self, image, theta):
            grid = self.library.affine_grid(theta, image.shape, False)
            rows = self.library.grid_sample(image, grid, align_corners=False).flatten(1)
            return self.distances.cdist(rows, rows, 1), self.distances.pdist(rows)

    batch, any_size = torch.export.Dim("batch", min=3), torch.export.Dim.DYNAMIC
    shapes = {0: batch, 2: any_size, 3: any_size}, {0: batch}
    example = torch.rand(3, 2, 4, 5), torch.rand(3, 2, 3)
    program = torch.export.export(Spread(ast, ast), example, dynamic_shapes=shapes)
    torch.export.save(program, tmp_path / "program.pt2")
    other = torch.rand(6, 2, 9, 7), torch.rand(6, 2, 3)
    ours = torch.export.load(tmp_path / "program.pt2").module()(*other)
    assert_close(ours, Spread(F, torch)(*other), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("theirs", [F.grid_sample, F.affine_grid, torch.cdist])
def test_signatures_are_pytorchs(theirs):
    def usual(function):
        parameters = inspect.signature(function).parameters.values()
        return [(each.name, each.default) for each in parameters if each.kind != each.KEYWORD_ONLY]

    assert usual(getattr(ast, theirs.__name__)) == usual(theirs)


@pytest.mark.parametrize("name", ["bilinear", "cdist", "linear", "matmul", "addmm"])
def test_autocast(name):
    first, *others = CASES[name].inputs(torch.float32)
    with torch.autocast("cpu", torch.bfloat16):
        ours, theirs = (
            f(first.bfloat16(), *others) for f in (CASES[name].ours, CASES[name].theirs)
        )
    assert_close(ours, CASES[name].theirs(first, *others).to(theirs.dtype))


def test_integers_and_empty_batches():
    codes = torch.tensor([[255, 1], [0, 3]], dtype=torch.uint8)
    assert ast.pdist(codes, metric="hamming").tolist() == [9]
    assert ast.knn(codes, codes.flip(0)).indices.tolist() == [[1], [0]]
    big = torch.zeros(2, dtype=torch.int64)
    assert ast.masked_fill(big, codes[0] == 1, 2**53 + 1).tolist() == [0, 2**53 + 1]
    theta = torch.zeros(0, 2, 3, requires_grad=True)
    image = torch.zeros(0, 3, 4, 4, dtype=torch.uint8)
    samples = ast.grid_sample(image, ast.affine_grid(theta, image.shape), dtype=torch.float32)
    samples.sum().backward()
    assert (samples.shape, theta.grad.shape) == (image.shape, theta.shape)


def test_a_horizon_gives_no_gradient():
    image = torch.rand(1, 1, 3, 3, requires_grad=True)
    matrix = torch.tensor([[[1.0, 0, 1], [0, 1, 1], [0, 0, 0]]], requires_grad=True)
    ast.warp(image, matrix, padding_mode="border", coordinates="pixels").sum().backward()
    assert not image.grad.any() and not matrix.grad.any()


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("x has 2 columns but y has 3", lambda x: ast.cdist(x, x.T)),
        ("y has .*dtype", lambda x: ast.cdist(x, x.to(torch.uint32))),
        ("unknown compute_mode", lambda x: ast.cdist(x, x, compute_mode="fast")),
        ("unknown padding_mode", lambda x: ast.grid_sample(x, x, padding_mode="mirror")),
        ("theta has shape", lambda x: ast.affine_grid(x.T.expand(2, 2, 3), (3, 1, 2, 2))),
        ("source", lambda x: ast.masked_scatter(x, x == x, x[0])),
        ("input has 9 dimensions", lambda x: ast.masked_select(x[(None,) * 7], x == x)),
    ],
)
def test_an_error_names_its_argument(words, call):
    with pytest.raises(ValueError, match=words):
        call(torch.ones(3, 2))


COUNT_THREADS = """
import os, sys, torch, anysize.torch
def threads(): return len(os.listdir("/proc/self/task"))
torch.set_num_threads(int(sys.argv[1]))
x, before = torch.empty(1).fill_(1).expand(500, 500), threads()
assert anysize.torch.matmul(x, x)[-1, -1] == 500
ours = threads()
torch.ones(1 << 22).sin()
print(ours - before, threads() - ours)
"""


@pytest.mark.parametrize("threads", [1, 3])
def test_it_runs_on_pytorchs_own_threads(threads):
    """They start with our call, and PyTorch's next call starts no more."""
    said = subprocess.check_output([sys.executable, "-c", COUNT_THREADS, str(threads)], text=True)
    assert said.split() == [str(threads - 1), "0"]
