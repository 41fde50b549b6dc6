"""Products of 8 and 16 bits from anysize.numpy and anysize.torch, against wide arithmetic."""

import anysize.numpy as asn
import anysize.torch as ast
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.testing import assert_close

random = np.random.default_rng(0)
X, WEIGHT = (
    random.integers(0, 256, (2, 5, 70), np.uint8),
    random.integers(-128, 128, (9, 70), np.int8),
)
BIAS = random.integers(-999, 999, 9, np.int32)
SUMS = (X.astype(np.int64) - 120) @ WEIGHT.T + BIAS

FORMS = {
    "sums": ({}, SUMS.astype(np.int32)),
    "scale": (
        {"scale": np.float32([2**-9]), "output_zero": 99, "bounds": (9, 200)},
        (np.rint(SUMS / 512) + 99).clip(9, 200).astype(np.uint8),
    ),
    "fixed": (
        {"multiplier": np.int32([2**30]), "shift": np.int32([1])},
        SUMS.clip(0, 255).astype(np.uint8),
    ),
}


def tensor(value):
    return torch.from_numpy(value) if isinstance(value, np.ndarray) else value


@pytest.mark.parametrize("form", FORMS)
def test_linear_quantized(form):
    options, wanted = FORMS[form]
    assert_array_equal(
        asn.linear_quantized(X, WEIGHT, BIAS, input_zero=120, **options), wanted, strict=True
    )
    options = {name: tensor(value) for name, value in options.items()}
    for function in (
        ast.linear_quantized,
        torch.compile(ast.linear_quantized, backend="aot_eager", fullgraph=True),
    ):
        assert_close(
            function(*map(tensor, (X, WEIGHT, BIAS)), input_zero=120, **options), tensor(wanted)
        )


def test_lists_and_wider_integers_that_fit():
    found = asn.linear_quantized([1, -2], np.int64([[3, 4]]), [10], scale=0.5, dtype=np.float32)
    assert_array_equal(found, np.float32([2.5]), strict=True)
    with pytest.raises(ValueError, match="weight has values that int8 cannot hold"):
        asn.linear_quantized([1], np.uint8([[200]]))
    with pytest.raises(TypeError, match="x has dtype float64"):
        asn.linear_quantized([1.5], [[2]])


def test_matmul_of_bytes():
    wanted = (X.astype(np.int64) @ WEIGHT.T).astype(np.int32)
    assert_array_equal(asn.matmul(X, WEIGHT.T), wanted, strict=True)
    assert_close(ast.matmul(tensor(X), tensor(WEIGHT.T)), tensor(wanted))


def test_weights_of_16_bits_under_float32():
    x, weight = random.random((3, 70), np.float32), WEIGHT.astype(np.float16)
    assert_allclose(asn.linear(x, weight), x @ weight.T.astype(np.float32), atol=0.01, strict=True)
    leaves = [tensor(each).requires_grad_() for each in (x, weight)]
    ours = torch.autograd.grad(ast.linear(*leaves).sum(), leaves)
    assert_close(ours, torch.autograd.grad((leaves[0] @ leaves[1].float().T).sum(), leaves))
