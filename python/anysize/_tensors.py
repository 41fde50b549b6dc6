"""copy.h"""

from ._binding import Array, Call, Context, Operator, output, view


@Operator
def copy(dst: Array, src: Array, *, context: Context | None = None) -> Call:
    """dst = src, broadcast and converted."""
    return Call("copy", context, output(dst), view(src))
