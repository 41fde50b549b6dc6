"""The library's structs, and calls through them."""

import ctypes
import ctypes.util
import operator
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, ParamSpec, Protocol, TypeVar

from numpy.typing import NDArray

from ._options import enum_value

Array = NDArray[Any]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result", covariant=True)

ISAS = ["best", "scalar", "avx2", "avx512", "neon", "neon32", "helium", "wasm", "rvv"]
# NumPy's names, in the order of asz_dtype. bfloat16 is that of the ml_dtypes package.
DTYPES = [
    "float32",
    "float64",
    "float16",
    "bfloat16",
    "bool",
    "uint8",
    "int8",
    "uint16",
    "int16",
    "int32",
    "int64",
    "complex64",
    "complex128",
]
MAX_DIMS = 8


class TensorStruct(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int),
        ("device", ctypes.c_int),
        ("ndim", ctypes.c_int),
        ("shape", ctypes.c_int64 * MAX_DIMS),
        ("stride", ctypes.c_int64 * MAX_DIMS),
    )


class ErrorStruct(ctypes.Structure):
    _fields_ = (("status", ctypes.c_int), ("message", ctypes.c_char * 160))


class _ThreadsStruct(ctypes.Structure):
    _fields_ = (
        ("parallel_for", ctypes.c_void_p),
        ("pool", ctypes.c_void_p),
        ("count", ctypes.c_int),
    )


class ContextStruct(ctypes.Structure):
    _fields_ = (
        ("error", ctypes.POINTER(ErrorStruct)),
        ("isa", ctypes.c_int),
        ("threads", _ThreadsStruct),
        ("blas", ctypes.c_void_p),
        ("cuda", ctypes.c_void_p),
    )


def bundled(name: str) -> str | None:
    """The path of a shared library inside this package. An editable one has two folders."""
    folders = map(Path, sys.modules["anysize"].__path__)
    return next((str(path) for folder in folders for path in folder.glob(f"lib{name}.*")), None)


def load(name: str) -> ctypes.CDLL:
    """The library that the environment names, or else the package's own, or the system's."""
    variable = f"{name.upper()}_LIBRARY"
    path = os.environ.get(variable) or bundled(name) or ctypes.util.find_library(name)
    if not path:
        raise ImportError(f"lib{name} was not found: install it, or set {variable} to its path")
    return ctypes.CDLL(path)


library = load("anysize")
library.asz_version.restype = ctypes.c_char_p
library.asz_openmp.restype = _ThreadsStruct
library.asz_openblas.restype = ctypes.c_void_p
library.asz_isa_available.restype = ctypes.c_bool


class Error(ValueError):
    """A refused call. `status` is its asz_status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    def __reduce__(self) -> tuple[type["Error"], tuple[int, str]]:
        return type(self), (self.status, str(self))


@dataclass(frozen=True)
class Context:
    """How a call runs. threads=0 means all cores."""

    isa: str = "best"
    threads: int = 1
    blas: bool = False


def best_isa() -> str:
    return ISAS[int(library.asz_isa_best())]


def available_isas() -> list[str]:
    return [name for isa, name in enumerate(ISAS) if isa and library.asz_isa_available(isa)]


def view(array: Array | None) -> Any:
    """A pointer to the array's asz_tensor, which keeps the array alive; NULL for None."""
    if array is None:
        return None
    if (
        array.ndim > MAX_DIMS
        or not array.dtype.isnative
        or any(stride % array.itemsize for stride in array.strides)
    ):
        raise ValueError(
            f"an array needs at most {MAX_DIMS} dimensions, "
            "the machine's byte order and strides of whole elements"
        )
    tensor = TensorStruct(
        array.ctypes.data, 1 + enum_value("dtype", array.dtype.name, DTYPES), 0, array.ndim
    )
    tensor.shape[: array.ndim] = array.shape
    tensor.stride[: array.ndim] = [stride // array.itemsize for stride in array.strides]
    tensor.array = array
    return ctypes.pointer(tensor)


def output(array: Array | None) -> Any:
    if array is not None and not array.flags.writeable:
        raise ValueError("an output array is read-only")
    return view(array)


class Call:
    """A call with its arguments converted."""

    def __init__(self, name: str, context: Context | None, *arguments: Any) -> None:
        context = context or Context()
        self._error = ErrorStruct()
        struct = ContextStruct(
            ctypes.pointer(self._error),
            enum_value("isa", context.isa, ISAS),
            library.asz_openmp(operator.index(context.threads)),
            library.asz_openblas() if context.blas else None,
        )
        self._function = getattr(library, f"asz_{name}")
        self.arguments = (ctypes.pointer(struct), *arguments)

    def __call__(self) -> None:
        if self._function(*self.arguments):
            raise Error(self._error.status, self._error.message.decode())


class CountingCall:
    """A call that returns the number of true positions."""

    def __init__(self, call: Call, count: ctypes.c_int64) -> None:
        self._call, self._count = call, count
        self.arguments = call.arguments

    def __call__(self) -> int:
        self._call()
        return self._count.value


class Prepared(Protocol[Result]):
    """A Call or a CountingCall."""

    @property
    def arguments(self) -> tuple[Any, ...]: ...

    def __call__(self) -> Result: ...


class Operator(Generic[Arguments, Result]):
    """Turns a function that prepares a call into one that makes it."""

    def __init__(self, bind: Callable[Arguments, Prepared[Result]]) -> None:
        self.bind = bind
        self.__doc__ = bind.__doc__

    def __call__(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        return self.bind(*arguments, **keywords)()
