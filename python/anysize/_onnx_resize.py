"""Which Resize nodes anysize can run. All of it must be known from the graph."""

from typing import Any

from ._options import resize_options

_ALIGNMENTS = {
    "half_pixel": "edges",
    "half_pixel_symmetric": "edges",
    "pytorch_half_pixel": "edges",
    "align_corners": "corners",
    "asymmetric": "origin",
}
_NEAREST = {"edges": "round_prefer_ceil", "corners": "round_prefer_ceil", "origin": "floor"}

Size = int | str | None  # known, named or neither


def _keeps_pixels(given: dict[str, Any], alignment: str, grows_by_whole_numbers: bool) -> bool:
    """Whether the mode's attributes are those of our filter of that name."""
    mode, drops_outside = given.get("mode", "nearest"), given.get("exclude_outside")
    if mode == "nearest":
        rounding = given.get("nearest_mode", "round_prefer_floor")
        never_ties = alignment == "edges" and grows_by_whole_numbers
        return rounding == _NEAREST[alignment] or (never_ties and rounding == "round_prefer_floor")
    keys = given.get("cubic_coeff_a", -0.75)
    if given.get("antialias"):
        return bool(drops_outside) and alignment == "edges" and (mode == "linear" or keys == -0.5)
    return bool(mode == "linear" or (keys == -0.75 and not drops_outside))


def options_of(
    given: dict[str, Any], before: list[Size], after: list[Size], scales: list[float] | None
) -> dict[str, int] | None:
    """From the node's attributes, the shapes of its input and its output, and its scales if it has
    no sizes. None if anysize would compute something else."""
    rank = len(before)
    axes = [axis % max(rank, 1) for axis in given.get("axes", range(rank))]
    transformation = given.get("coordinate_transformation_mode", "half_pixel")
    if (
        rank not in (4, 5)
        or axes != list(range(rank - len(axes), rank))
        or transformation not in _ALIGNMENTS
        or given.get("keep_aspect_ratio_policy", "stretch") != "stretch"
    ):
        return None
    kept, after = rank - len(axes), after or [None] * rank
    if scales is None:
        pairs = list(zip(before, after, strict=True))
        fits = all(old is not None and old == new for old, new in pairs[kept:2])
        ratios = [
            new / old if isinstance(old, int) and isinstance(new, int) and old else 0.0
            for old, new in pairs
        ]
    else:
        ratios = [1.0] * kept + scales
        fits = ratios[:2] == [1, 1] and all(
            (ratio * (size if isinstance(size, int) else 1)).is_integer()
            for ratio, size in zip(ratios, before, strict=True)
        )
    grows = all(ratio >= 1 and ratio.is_integer() for ratio in ratios[2:])
    # This one puts the point of an output of size 1 on the first pixel.
    if transformation == "pytorch_half_pixel" and not grows:
        fits = fits and all(isinstance(size, int) and size > 1 for size in after[2:])
    alignment, mode = _ALIGNMENTS[transformation], given.get("mode", "nearest")
    if not fits or not _keeps_pixels(given, alignment, grows):
        return None
    values = resize_options(mode, alignment, mode != "nearest" and bool(given.get("antialias")))
    return dict(zip(("filter", "alignment", "antialias"), map(int, values), strict=True))
