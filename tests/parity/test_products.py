"""Products against live PyTorch, which computes in f64 from the same rounded inputs."""

import anysize
import ml_dtypes
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from layouts import scrambled
from numpy.testing import assert_allclose

ROUNDING = {np.float32: 0, np.float64: 0, np.float16: 2**-11, ml_dtypes.bfloat16: 2**-8}
ACTIVATIONS = {"none": torch.clone, "relu": F.relu, "gelu": F.gelu, "silu": F.silu}
pytestmark = pytest.mark.parametrize("dtype", ROUNDING)


def operands(random, dtype, *shapes):
    arrays = [scrambled(random, random.uniform(-1, 1, shape).astype(dtype)) for shape in shapes]
    return arrays, [
        torch.tensor(array.astype(np.float64).copy(), requires_grad=True) for array in arrays
    ]


def blank(random, dtype, tensor):
    return scrambled(random, np.full(tensor.shape, np.nan, dtype))


def check(ours, theirs):
    tolerance = 1e-12 if ours.dtype == np.float64 else 3e-5
    assert_allclose(
        ours.astype(np.float64), theirs.detach().numpy(), ROUNDING[ours.dtype.type], tolerance
    )


def sizes(random, count):
    return random.choice([0, 1, 2, 5, 17, 64, 131], count, p=[0.07, 0.13, *[0.16] * 5])


def test_baddbmm_and_addmv(context, dtype):
    for seed in range(60):
        random = np.random.default_rng(seed)
        (m, n, k), batch = sizes(random, 3), random.integers(4)
        alpha, beta = random.choice([0, 1, -0.75], 2)
        (a, b, c), (ta, tb, tc) = operands(random, dtype, (batch, m, k), (batch, k, n), (m, 1))
        wanted = torch.baddbmm(tc, ta, tb, alpha=alpha, beta=beta)
        anysize.addmm(out := blank(random, dtype, wanted), alpha, a, b, beta, c, context=context)
        check(out, wanted)

        (a, x, c), (ta, tx, tc) = operands(random, dtype, (m, k), (k,), (m,))
        anysize.addmv(c, alpha, a, x, beta, c, context=context)
        check(c, torch.addmv(tc, ta, tx, alpha=alpha, beta=beta))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_linear_and_backward(context, dtype, activation):
    for seed in range(30):
        random = np.random.default_rng(seed)
        rows, n, k = sizes(random, 3)
        batch = [(), (rows,), (2, rows)][random.integers(3)]
        arrays, leaves = operands(random, dtype, (*batch, k), (n, k), (n,), (*batch, n))
        before = F.linear(*leaves[:3])
        anysize.linear(
            out := blank(random, dtype, before), *arrays[:3], activation=activation, context=context
        )
        check(out, ACTIVATIONS[activation](before))

        wanted = torch.autograd.grad(before, leaves[:3], leaves[3])
        got = [blank(random, dtype, gradient) for gradient in wanted]
        anysize.linear_backward(*got, arrays[3], *arrays[:2], context=context)
        for ours, theirs in zip(got, wanted, strict=True):
            check(ours, theirs)
