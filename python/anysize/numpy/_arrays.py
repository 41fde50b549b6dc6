"""From what people pass to what the library takes. Only what it cannot use in place is copied."""

import operator
from collections.abc import Container, Iterable, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _core
from .._binding import DTYPES, MAX_DIMS, Array
from .._core import dtype_of, empties, empty, shared_dtype
from .._shapes import Shape, refusal


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> Any: ...


Input: TypeAlias = ArrayLike | SupportsDLPack
Output: TypeAlias = Array | SupportsDLPack | memoryview | bytearray


def _codes(names: str) -> frozenset[int]:
    return frozenset(1 + DTYPES.index(name) for name in names.split())


ARITHMETIC = _codes("float32 float64")
HALVES = _codes("float16 bfloat16")
FLOATS = ARITHMETIC | HALVES
POINTS = FLOATS | _codes("uint8 int8")
SINGLES, POINTS_FOR_SINGLES = _codes("float32"), POINTS - _codes("float64")
INDICES = _codes("int32 int64")
BYTES, SIGNED_BYTES, WORDS = _codes("uint8 int8"), _codes("int8"), _codes("int32")
UNSIGNED_BYTES = BYTES - SIGNED_BYTES
IMAGES = FLOATS | _codes("uint8 int8 uint16 int16")
MASKS = _codes("bool uint8")
REALS = POINTS | IMAGES | MASKS | _codes("int32 int64")

F32, F64 = np.dtype(np.float32), np.dtype(np.float64)
I8, I32, I64 = np.dtype(np.int8), np.dtype(np.int32), np.dtype(np.int64)


def _is_literal(value: object) -> bool:
    """Whether it has no dtype of its own."""
    return type(value) in (list, tuple, range, int, float, bool)


def shared(name: str, value: Any) -> Array:
    """The value as an array, over the same memory if it has any."""
    try:
        if not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__"):
            return np.from_dlpack(value)
        return np.asarray(memoryview(value) if isinstance(value, bytes) else value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(f"{name} cannot be read as an array: {error}") from error


def _code(dtype: np.dtype[Any]) -> int:
    return dtype_of(np.empty(0, dtype.newbyteorder("=")))


def usable(name: str, array: Array, dtype: np.dtype[Any]) -> Array:
    """The array in that dtype, aligned and in the machine's byte order."""
    if array.ndim > MAX_DIMS:
        raise ValueError(f"{name} has {array.ndim} dimensions, and the limit is {MAX_DIMS}")
    dtype = dtype.newbyteorder("=")
    return array if array.dtype == dtype and dtype_of(array) else array.astype(dtype)


def _real(name: str, value: Input) -> Array:
    array = shared(name, value)
    if array.dtype.kind not in "biuf" and _code(array.dtype) not in REALS:
        raise TypeError(f"{name} has dtype {array.dtype}, but must hold real numbers")
    return array


def _promoted(dtypes: Container[int], values: dict[str, Input]) -> list[Array]:
    """In the dtype that NumPy promotes them to if the operator takes that, and else in float64.
    A list takes the dtype of floats beside it."""
    arrays = {name: _real(name, value) for name, value in values.items()}
    typed = [arrays[name].dtype for name, value in values.items() if not _is_literal(value)]
    try:
        dtype = np.result_type(*typed) if typed else F64
    except TypeError:  # NumPy has no rule for bfloat16 and some others.
        dtype = np.result_type(*(F32 if _code(each) in HALVES else each for each in typed))
    code = _code(dtype)
    if code not in dtypes or (len(typed) < len(values) and code not in FLOATS):
        dtype = F32 if code in HALVES else F64
    return [usable(name, array, dtype) for name, array in arrays.items()]


def alike(dtypes: Container[int], names: str, *values: Any) -> Sequence[Array]:
    """In one of the dtypes. `names` has a word for each value."""
    if shared_dtype(values) in dtypes:
        return values
    return _promoted(dtypes, dict(zip(names.split(), values, strict=True)))


def one(dtypes: Container[int], name: str, value: Any) -> Array:
    return value if dtype_of(value) in dtypes else _promoted(dtypes, {name: value})[0]


def real_as(dtype: np.dtype[Any], name: str, value: Input) -> Array:
    if type(value) is np.ndarray and value.dtype is dtype and dtype_of(value):
        return value
    return usable(name, _real(name, value), dtype)


def as_bytes(name: str, value: Any) -> Array:
    array: Array = value
    if type(value) is np.ndarray and dtype_of(value) in UNSIGNED_BYTES:
        return array
    array = shared(name, value)
    if _is_literal(value) and array.dtype.kind == "i" and not (array >> 8).any():
        array = array.astype(np.uint8)
    if array.dtype != np.uint8:
        raise TypeError(f"{name} has dtype {array.dtype}, but must hold bytes, as uint8")
    return array


def exactly(dtypes: Container[int], dtype: np.dtype[Any], name: str, value: Any) -> Array:
    """As it is in one of the dtypes, and else in `dtype`, which must hold all its values."""
    array: Array = value if dtype_of(value) else shared(name, value)
    if dtype_of(array) in dtypes:
        return array
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"{name} has dtype {array.dtype}, but must hold integers")
    converted = usable(name, array, dtype)
    if (converted != array).any():
        raise ValueError(f"{name} has values that {dtype} cannot hold")
    return converted


def whole_numbers(name: str, values: Iterable[int]) -> Shape:
    try:
        return tuple(map(operator.index, values))
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from None


def checked_dtype(dtype: DTypeLike) -> DTypeLike:
    if not dtype_of(np.empty(0, dtype)):
        raise TypeError(f"dtype is {np.dtype(dtype)}, but must be one of {', '.join(DTYPES)}")
    return dtype


def writable(name: str, out: Any) -> Array:
    if _is_literal(out):
        raise TypeError(f"{name} is a {type(out).__name__}, but must be an array")
    array = out if isinstance(out, np.ndarray) else shared(name, out)
    if not array.flags.writeable:
        raise ValueError(f"{name} is read-only")
    return array


def check_usable(name: str, out: Array) -> Array:
    if not dtype_of(out):
        raise TypeError(
            f"{name} must be aligned, in the machine's byte order, with at most {MAX_DIMS} "
            f"dimensions and one of the dtypes {', '.join(DTYPES)}"
        )
    return out


def result(out: Any, shape: Shape, dtype: DTypeLike, name: str = "out") -> Array:
    """`out` if there is one, and else a new array."""
    return empty(shape, dtype) if out is None else check_usable(name, writable(name, out))


def sized_result(
    operator: str, out: Any, shape: Shape, dtype: DTypeLike, name: str = "out"
) -> Array:
    """For a call that takes a size from its output, and so would not notice another."""
    made = result(out, shape, dtype, name)
    if made.shape != shape:
        raise refusal(operator, name, made.shape, str(list(shape)))
    return made


def several(out: tuple[Output | None, ...], count: int) -> tuple[Output | None, ...]:
    if not isinstance(out, tuple) or len(out) != count:
        raise TypeError(f"out must be a tuple of {count} arrays, or of None for new ones")
    return out


def gradients(
    out: tuple[Output | None, ...] | None,
    wanted: tuple[bool, ...],
    dtype: DTypeLike,
    shapes: tuple[Shape, ...],
) -> Sequence[Array | None]:
    """One that is not wanted is None."""
    if len(wanted) != len(shapes):
        raise TypeError(f"wanted must be {len(shapes)} booleans")
    if out is None:
        return empties(shapes, dtype, wanted)
    made = []
    for i, given in enumerate(several(out, len(shapes))):
        made.append(result(given, shapes[i], dtype, f"out[{i}]") if wanted[i] else None)
    return made


def copy(
    src: Input, *, dtype: DTypeLike | None = None, out: Output | None = None, threads: int = 0
) -> Array:
    """A dense copy of `src`, in another `dtype` if one is given. Into `out` it broadcasts.

    Unlike `astype`, it rounds to the nearest integer, ties to even, saturates, and takes NaN as 0.
    """
    array: Any = src
    if not dtype_of(array):
        array = shared("src", src)
        array = (
            usable("src", array, array.dtype) if _code(array.dtype) else one(REALS, "src", array)
        )
    dst = result(out, array.shape, array.dtype if dtype is None else checked_dtype(dtype))
    _core.copy(threads, dst, array)
    return dst
