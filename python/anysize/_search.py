"""search.h"""

import ctypes
import math
from typing import Any

from ._binding import Array, Call, Context, Operator, library, output, view
from ._distances import OptionsStruct, options_of

library.asz_tree_bytes.restype = ctypes.c_int64


class _SearchOptionsStruct(ctypes.Structure):
    _fields_ = (("distance", OptionsStruct), ("reserved", ctypes.c_int64 * 4))


def _last_arguments(radius: float, options: dict[str, Any]) -> tuple[Any, Any]:
    struct = _SearchOptionsStruct(options_of(**options).contents)
    return ctypes.c_double(radius), ctypes.pointer(struct)


@Operator
def search(
    distances: Array,
    indices: Array,
    counts: Array | None,
    queries: Array,
    points: Array,
    radius: float = math.inf,
    *,
    context: Context | None = None,
    **options: Any,
) -> Call:
    """The nearest points within the radius, then infinity and -1. The options are cdist's."""
    tensors = *map(output, (distances, indices, counts)), view(queries), view(points)
    return Call("search", context, *tensors, *_last_arguments(radius, options))


def tree_bytes(points: Array) -> int:
    """The length of their tree, or -1 if they can have none."""
    return int(library.asz_tree_bytes(view(points)))


@Operator
def tree_build(tree: Array, points: Array, *, context: Context | None = None) -> Call:
    """A k-d tree, in so many uint8 as tree_bytes gives."""
    return Call("tree_build", context, output(tree), view(points))


@Operator
def tree_search(
    distances: Array,
    indices: Array,
    counts: Array | None,
    queries: Array,
    tree: Array,
    radius: float = math.inf,
    *,
    context: Context | None = None,
    **options: Any,
) -> Call:
    """search, in the points of a tree."""
    tensors = *map(output, (distances, indices, counts)), view(queries), view(tree)
    return Call("tree_search", context, *tensors, *_last_arguments(radius, options))


@Operator
def farthest_points(
    indices: Array, squares: Array, points: Array, first: int = 0, *, context: Context | None = None
) -> Call:
    """`first`, and then each time the point farthest from those chosen."""
    tensors = output(indices), output(squares), view(points)
    return Call("farthest_points", context, *tensors, ctypes.c_int64(first))
