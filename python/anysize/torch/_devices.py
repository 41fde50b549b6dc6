"""Where a call runs: on PyTorch's own threads, or on its current CUDA stream."""

import ctypes
import functools
import threading
from collections.abc import Callable
from typing import Any

import torch

from .. import _core
from .._binding import DTYPES, ContextStruct, Error, ErrorStruct, load

if torch.__version__ < "2.10":
    raise ImportError(f"anysize.torch needs PyTorch 2.10 or later, and this is {torch.__version__}")

_CODES = {getattr(torch, name): 1 + index for index, name in enumerate(DTYPES)}

# A pool of our own would spin on the cores that PyTorch's threads want next.
_POOL = ctypes.cast(ctypes.CDLL(torch._C.__file__).torch_parallel_for, ctypes.c_void_p).value or 0


class _Gpu:
    """A context that stays open on one stream. It serves one thread at a time."""

    def __init__(self, device: int, stream: int) -> None:
        try:
            library = load("anysize_cuda")
        except ImportError as error:
            raise RuntimeError(f"anysize cannot take CUDA tensors: {error}") from None
        failure = ErrorStruct()
        opened = ContextStruct(ctypes.pointer(failure))
        if library.asz_cuda_open(ctypes.byref(opened), device, ctypes.c_void_p(stream)):
            raise Error(failure.status, failure.message.decode())
        self.context = _core.Context(cuda=opened.cuda)
        self.lock = threading.Lock()


_gpu = functools.cache(_Gpu)


def _argument(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    # The library refuses dtype 0, by the tensor's name.
    code = _CODES.get(value.dtype, 0)
    return _core.View(value.data_ptr(), code, value.is_cuda, value.shape, value.stride())


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function of _core, on the device of its first tensor."""
    device = next(each for each in arguments if each is not None).device
    views = map(_argument, arguments)
    if device.type == "cpu":
        return function(_core.Context(pool=_POOL, threads=torch.get_num_threads()), *views)
    gpu = _gpu(device.index, torch.cuda.current_stream(device).cuda_stream)
    with gpu.lock:
        return function(gpu.context, *views)
