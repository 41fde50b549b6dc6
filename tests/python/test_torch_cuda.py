"""The way of CUDA tensors into the library. test_torch.py has their results, if there is a GPU."""

import ctypes
import subprocess
from pathlib import Path
from types import SimpleNamespace

import anysize
import anysize.torch as ast
import pytest
import torch
from anysize.torch import _devices

ROOT = Path(__file__).parents[2]


class OnGpu(torch.Tensor):
    """Host memory that claims to be on GPU 1."""

    device, is_cuda = torch.device("cuda", 1), True


@pytest.fixture
def stream(monkeypatch):
    current = SimpleNamespace(cuda_stream=2**40 + 16)
    monkeypatch.setattr(torch.cuda, "current_stream", {OnGpu.device: current}.get)
    _devices._gpu.cache_clear()
    yield current
    _devices._gpu.cache_clear()


def count(mask):
    return _devices.call(anysize._core.mask_count, mask.as_subclass(OnGpu))


def test_every_operator_has_a_cuda_kernel():
    names = list(torch.ops.anysize)
    assert {"cdist", "cdist_backward"} <= set(names)
    for name in names:
        assert getattr(torch.ops.anysize, name).default.has_kernel_for_dispatch_key("CUDA")


def test_without_the_cuda_library_it_says_so(stream, monkeypatch):
    monkeypatch.delenv("ANYSIZE_CUDA_LIBRARY", raising=False)
    monkeypatch.setattr("ctypes.util.find_library", lambda name: None)
    with pytest.raises(RuntimeError, match="CUDA tensors: libanysize_cuda was not found"):
        count(torch.ones(3, dtype=torch.bool))


def test_each_stream_gets_one_context(stream, monkeypatch, tmp_path):
    library, source = tmp_path / "libanysize_cuda.so", ROOT / "tests/python/stand_in_gpu.c"
    includes = [f"-I{ROOT / folder}" for folder in ("include", "src")]
    subprocess.check_call(["cc", "-shared", "-fPIC", *includes, source, "-o", library])
    monkeypatch.setenv("ANYSIZE_CUDA_LIBRARY", str(library))
    record = (ctypes.c_int64 * 4).in_dll(ctypes.CDLL(library), "record")
    first = stream.cuda_stream
    for stream.cuda_stream, opens, last in (first, 1, first), (0, 2, 0), (first, 2, 0):
        mask = torch.ones(3, dtype=torch.bool)
        with pytest.raises(anysize.Error, match=r"mask .*GPU"):
            count(mask)
        assert list(record) == [opens, 1, last, mask.data_ptr()]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_call_is_queued_on_the_current_stream():
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(4, 3, device="cuda")
        ast.pdist(x)  # Opening a context waits.
        torch.cuda._sleep(10**8)
        x[0, 0] = 5
        assert ast.pdist(x).tolist() == [5, 5, 5, 0, 0, 0]
