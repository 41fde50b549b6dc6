"""Calls of the library on PyTorch's tensors."""

import ctypes
from collections.abc import Callable
from typing import Any

import torch
from anysize._binding import DTYPES, ContextStruct, Error, ErrorStruct, TensorStruct, library, load

Tensor = Any
ASZ_CUDA = 1


class Device:
    """A context on PyTorch's current stream. On the CPU, it serves to test the races themselves."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._error = ErrorStruct()
        self._context = ctypes.pointer(ContextStruct(ctypes.pointer(self._error)))
        if name == "cuda":
            stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
            back_end = load("anysize_cuda")
            self._check(back_end.asz_cuda_open(self._context, torch.cuda.current_device(), stream))

    def _check(self, status: int) -> None:
        if status:
            raise Error(status, self._error.message.decode())

    def _view(self, tensor: Tensor) -> Any:
        dtype = 1 + DTYPES.index(str(tensor.dtype).removeprefix("torch."))
        view = TensorStruct(tensor.data_ptr(), dtype, ASZ_CUDA * tensor.is_cuda, tensor.ndim)
        view.shape[: tensor.ndim] = tensor.shape
        view.stride[: tensor.ndim] = tensor.stride()
        view.tensor = tensor
        return ctypes.pointer(view)

    def bind(self, name: str, *arguments: Any) -> Callable[[], None]:
        """A call of asz_<name>, with its arguments converted once."""
        function = getattr(library, f"asz_{name}")
        converted = [self._view(a) if torch.is_tensor(a) else a for a in arguments]
        return lambda: self._check(function(self._context, *converted))

    def wait(self) -> None:
        if self.name == "cuda":
            torch.cuda.synchronize()

    def noise(self, *shape: int, dtype: Any = torch.float32) -> Tensor:
        return torch.rand(shape, device=self.name).to(dtype)

    def blank(self, *shape: int, dtype: Any = torch.float32) -> Tensor:
        return torch.zeros(shape, device=self.name, dtype=dtype)
