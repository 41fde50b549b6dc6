import numpy as np


def scrambled(random, array):
    """The same values in a random layout: permuted, padded, perhaps reversed."""
    if random.random() < 0.4:
        return np.array(array, order="C")
    order = random.permutation(array.ndim)
    parent = np.zeros([array.shape[d] + random.integers(2) for d in order], array.dtype)
    view = parent.transpose(np.argsort(order))[(*map(slice, array.shape), ...)]
    if array.ndim and random.random() < 0.3:
        view = np.flip(view, random.integers(array.ndim))
    view[...] = array
    return view


def output_like(random, array):
    """Starts as NaN, or as something else that must be overwritten."""
    return scrambled(
        random, np.full(array.shape, np.nan if array.dtype.kind == "f" else 1, array.dtype)
    )
