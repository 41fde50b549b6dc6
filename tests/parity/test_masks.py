"""Masked moves against live PyTorch."""

import anysize
import numpy as np
import pytest
import torch
from layouts import output_like, scrambled
from numpy.testing import assert_array_equal

DTYPES = [
    np.bool_,
    np.uint8,
    np.int16,
    np.int32,
    np.int64,
    np.float16,
    np.float32,
    np.float64,
    np.complex64,
    np.complex128,
]


@pytest.mark.parametrize("dtype", DTYPES)
def test_torch(context, dtype):
    for seed in range(40):
        random = np.random.default_rng(seed)
        shape = (*random.integers(0, 5, random.integers(3)), random.integers(1, 400))
        mask = (
            random.random([1 if random.random() < 0.25 else size for size in shape])
            < random.random()
        )
        count = int(np.broadcast_to(mask, shape).sum())
        data, source, grad_out = (
            random.uniform(0, 100, size).round().astype(dtype) for size in (shape, count + 5, shape)
        )
        differentiable = data.dtype.kind in "fc"
        leaves = [torch.tensor(array, requires_grad=differentiable) for array in (data, source)]
        theirs = torch.from_numpy(mask)
        mask = scrambled(random, mask)
        assert anysize.mask_count(np.broadcast_to(mask, shape), context=context) == count

        wanted = leaves[0].masked_scatter(theirs, leaves[1])
        anysize.masked_scatter(
            got := scrambled(random, data), mask, scrambled(random, source), context=context
        )
        assert_array_equal(got, wanted.detach().numpy())
        anysize.masked_fill(got := scrambled(random, data), mask, 3, context=context)
        assert_array_equal(got, torch.tensor(data).masked_fill(theirs, 3).numpy())
        other = grad_out[0] if seed % 2 and grad_out.ndim > 1 and len(grad_out) else grad_out
        anysize.masked_copy(got := scrambled(random, data), mask, other, context=context)
        assert_array_equal(got, torch.where(theirs, torch.tensor(other), torch.tensor(data)))
        anysize.masked_select(
            got := np.zeros(count, dtype), scrambled(random, data), mask, context=context
        )
        assert_array_equal(got, torch.tensor(data).masked_select(theirs).numpy())

        trues = np.full(1, -1)
        anysize.masked_scatter_async(got := data.copy(), trues, mask, source, context=context)
        assert_array_equal(got, wanted.detach().numpy())
        anysize.masked_select_async(
            got := np.zeros(count, dtype), None, data, mask, context=context
        )
        assert_array_equal(got, torch.tensor(data).masked_select(theirs).numpy())
        assert trues[0] == count

        if differentiable:
            gradients = [output_like(random, array) for array in (data, source)]
            anysize.masked_scatter_backward(*gradients, grad_out, mask, context=context)
            for ours, other in zip(
                gradients,
                torch.autograd.grad(wanted, leaves, torch.from_numpy(grad_out)),
                strict=True,
            ):
                assert_array_equal(ours, other.numpy())
