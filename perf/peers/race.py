"""Timing one workload on every side, and comparing what the sides computed."""

import ctypes
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import faiss
import numpy as np
import onnx
import onnxruntime
import torch
from anysize import Array

random = np.random.default_rng(0)
helper = ctypes.CDLL(os.environ["ANYSIZE_PEER_HELPER"])
helper.memcpy_seconds.restype = helper.fma_seconds.restype = ctypes.c_double
helper.memcpy_seconds.argtypes = [ctypes.c_double]
helper.fma_seconds.argtypes = [ctypes.c_int, ctypes.c_bool, ctypes.c_double]


@dataclass
class Side:
    """`run` is timed. `results` turns what it returned into arrays laid out like ours."""

    run: Callable[[], Any]
    results: Callable[[Any], Sequence[Any]] = lambda returned: [returned]


@dataclass
class Race:
    """A workload, ready to run."""

    ours: Side
    peers: dict[str, Side]
    traffic: int  # bytes read and written
    fmas: float = 0
    tolerance: float = 1e-4  # of the largest result
    outliers: float = 0  # the share of results that may differ more, where a rounding tie decides


@dataclass(frozen=True)
class Row:
    """A workload's name, the speed-up that it aims for, and how to set it up."""

    name: str
    target: float
    prepare: Callable[[], Race]


def use_one_thread() -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    faiss.omp_set_num_threads(1)


def aligned(array: Any) -> Array:
    """A dense copy on a cache line, as PyTorch's and OpenCV's own allocators would place it."""
    raw = np.empty(array.nbytes + 64, np.uint8)
    start = -raw.ctypes.data % 64
    copy: Array = raw[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def blank(*shape: int, dtype: Any = np.float32) -> Array:
    return aligned(np.zeros(shape, dtype))


def noise(*shape: int) -> Array:
    return aligned(random.random(shape, np.float32))


def onnx_side(
    op: str,
    inputs: dict[str, Array],
    out: Array,
    constants: dict[str, Array] | None = None,
    **attributes: Any,
) -> Side:
    """One ONNX Runtime node on one thread, with its inputs and its output bound in place."""
    make = onnx.helper
    constants = constants or {}

    def value(name: str, array: Array) -> Any:
        return make.make_tensor_value_info(
            name, make.np_dtype_to_tensor_dtype(array.dtype), array.shape
        )

    graph = make.make_graph(
        [make.make_node(op, [*inputs, *constants], ["out"], **attributes)],
        op,
        [value(name, array) for name, array in inputs.items()],
        [value("out", out)],
        [onnx.numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 20)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    binding = session.io_binding()
    for name, array in inputs.items():
        binding.bind_cpu_input(name, array)
    binding.bind_output("out", "cpu", 0, out.dtype, out.shape, out.ctypes.data)
    return Side(lambda: session.run_with_iobinding(binding), lambda _: [out])


def disagreeing(race: Race) -> list[str]:
    """The peers whose results are not ours."""
    ours = [np.array(result, np.float64) for result in race.ours.results(race.ours.run())]
    names = []
    for name, side in race.peers.items():
        for mine, result in zip(ours, side.results(side.run()), strict=True):
            theirs = np.asarray(result, np.float64).reshape(mine.shape)
            close = np.abs(mine - theirs) <= race.tolerance * np.abs(theirs).max()
            if 1 - close.mean() > race.outliers:
                names.append(name)
    return names


def _time(run: Callable[[], Any], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        run()
    return (time.perf_counter() - start) / calls


def best_times(sides: dict[str, Side], patience: float = 2.0) -> dict[str, float]:
    """The sides take turns, a few calls each, and each keeps its best time."""
    best = {name: _time(side.run, 1) for name, side in sides.items()}
    end = time.perf_counter() + patience
    turns = 0
    while turns < 2 or time.perf_counter() < end:
        for name, side in sides.items():
            calls = max(1, int(2e-4 / best[name]))
            for _ in range(3 if best[name] < 0.1 else 1):
                best[name] = min(best[name], _time(side.run, calls))
        turns += 1
    return best
