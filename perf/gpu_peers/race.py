"""Timing one workload on both sides, and comparing what they computed."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .device import Device, Tensor


@dataclass
class Race:
    """`ours` fills `outputs`, and `theirs` returns the same results."""

    ours: Callable[[], Any]
    outputs: Sequence[Tensor]
    theirs: Callable[[], Sequence[Tensor]]
    tolerance: float = 1e-3  # of the largest result
    outliers: float = 0  # the share of results that may differ more, where a rounding tie decides
    # In the place of theirs for the comparison, where that is too coarse to judge by.
    reference: Callable[[], Sequence[Tensor]] | None = None


@dataclass(frozen=True)
class Row:
    """A workload's name, the speed-up that it aims for, and `prepare(device, *sizes)`."""

    name: str
    target: float
    prepare: Callable[..., Race]
    sizes: tuple[int, ...]


def agrees(race: Race) -> bool:
    race.ours()
    for mine, theirs in zip(race.outputs, (race.reference or race.theirs)(), strict=True):
        wanted = theirs.detach().double()
        close = (mine.double() - wanted).abs() <= race.tolerance * wanted.abs().max()
        if mine.shape != wanted.shape or (~close).sum() > race.outliers * close.numel():
            return False
    return True


def _time(device: Device, run: Callable[[], Any], calls: int) -> float:
    """The wall time of a queue of calls, over their number."""
    device.wait()
    start = time.perf_counter()
    for _ in range(calls):
        run()
    device.wait()
    return (time.perf_counter() - start) / calls


def best_times(device: Device, race: Race, turns: int = 7, queue: float = 0.02) -> list[float]:
    """Ours and theirs. Each keeps its best of several turns of about `queue` seconds."""
    sides = [race.ours, race.theirs]
    best = [_time(device, run, 1) for run in sides]
    for _ in range(turns):
        best = [
            min(least, _time(device, run, max(1, int(queue / least))))
            for least, run in zip(best, sides, strict=True)
        ]
    return best
