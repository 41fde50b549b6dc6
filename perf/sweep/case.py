"""One case of the sweep."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from anysize import Array
from peers.race import Side, aligned, noise

SUBNORMAL = 1e-40


@dataclass
class Case:
    """`bind(context=...)` prepares our call, which fills `outputs`."""

    name: str
    bind: Callable[..., Callable[[], object]]
    outputs: Sequence[Array]
    peers: dict[str, Side]
    tolerance: float = 1e-3
    outliers: float = 0
    usual: "Case | None" = None  # of the same size, and with nothing odd about it


def data(shape: tuple[int, ...], dtype: Any = np.float32, scale: float = 1) -> Array:
    """Integers span 0 to 100."""
    whole = np.dtype(dtype).kind in "iu"
    return aligned((noise(*shape) * (100 if whole else scale)).astype(dtype))


def with_last(array: Array, axis: int) -> Array:
    """The same values, with that axis innermost in memory."""
    return np.moveaxis(aligned(np.moveaxis(array, axis, -1)), -1, axis)


def tensor(array: Array) -> Any:
    return torch.from_numpy(array)


def name_of(dtype: Any) -> str:
    kind = np.dtype(dtype)
    return f"{kind.kind}{8 * kind.itemsize}"
