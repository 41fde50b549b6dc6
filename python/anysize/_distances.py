"""distance.h"""

import ctypes
from typing import Any

from ._binding import Array, Call, Context, Operator, output, view
from ._options import distance_options


class OptionsStruct(ctypes.Structure):
    _fields_ = (("metric", ctypes.c_int), ("method", ctypes.c_int), ("p", ctypes.c_double))


def options_of(*, metric: str = "euclidean", method: str = "auto", p: float | None = None) -> Any:
    return ctypes.pointer(OptionsStruct(*distance_options(metric, method, p)))


@Operator
def cdist(
    out: Array, x: Array, y: Array, *, context: Context | None = None, **options: Any
) -> Call:
    """From each row of x to each row of y. The options are the fields of asz_distance_options."""
    return Call("cdist", context, output(out), view(x), view(y), options_of(**options))


@Operator
def cdist_backward(
    grad_x: Array | None,
    grad_y: Array | None,
    grad_out: Array,
    x: Array,
    y: Array,
    distances: Array,
    *,
    context: Context | None = None,
    **options: Any,
) -> Call:
    """The gradients of cdist; None for one that is not wanted."""
    inputs = map(view, (grad_out, x, y, distances))
    return Call(
        "cdist_backward", context, output(grad_x), output(grad_y), *inputs, options_of(**options)
    )


@Operator
def pdist(out: Array, x: Array, *, context: Context | None = None, **options: Any) -> Call:
    """Between the rows i < j of x."""
    return Call("pdist", context, output(out), view(x), options_of(**options))


@Operator
def pdist_backward(
    grad_x: Array,
    grad_out: Array,
    x: Array,
    distances: Array,
    *,
    context: Context | None = None,
    **options: Any,
) -> Call:
    """The gradient of pdist."""
    return Call(
        "pdist_backward",
        context,
        output(grad_x),
        *map(view, (grad_out, x, distances)),
        options_of(**options),
    )


@Operator
def knn(
    distances: Array,
    indices: Array,
    queries: Array,
    points: Array,
    *,
    context: Context | None = None,
    **options: Any,
) -> Call:
    """The nearest points of each query, as many as the outputs have room for."""
    return Call(
        "knn",
        context,
        output(distances),
        output(indices),
        view(queries),
        view(points),
        options_of(**options),
    )
