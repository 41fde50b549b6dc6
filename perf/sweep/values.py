"""Values that ordinary data has: zeros, NaN, infinities, duplicates, order and scale. Each call
is timed beside the same call on uniform noise."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import anysize
import numpy as np
from anysize import Array
from peers.race import aligned, blank, noise
from peers.sampling import lens

from .case import Case

Draw = Callable[..., Array]


def every(step: int, value: float, columns: slice = slice(None)) -> Draw:
    """Noise, but for some of its rows."""

    def draw(*shape: int) -> Array:
        rows = noise(*shape).reshape(-1, shape[-1])
        rows[::step, columns] = value
        return rows.reshape(shape)

    return draw


def along_a_path(*shape: int) -> Array:
    steps = (noise(*shape).reshape(-1, shape[-1]) - 0.45) / 20
    return aligned(steps.cumsum(0).reshape(shape))


DRAWS: dict[str, Draw] = {
    "half zero": every(2, 0),
    "all zero": every(1, 0),
    "a tenth NaN": every(10, np.nan, slice(1)),
    "half infinite": every(2, np.inf),
    "a third equal": every(3, 0.3),
    "in order": along_a_path,
    "to 255": lambda *shape: aligned(np.floor(256 * noise(*shape))),
    "near 1e4": lambda *shape: aligned(noise(*shape) + 1e4),
    "to 1e-6": lambda *shape: aligned(noise(*shape) * 1e-6),
    "to 1e9": lambda *shape: aligned(noise(*shape) * 1e9),
}

Bind = Callable[..., Callable[[], object]]


def cdist(draw: Draw, rows: int, depth: int, **options: Any) -> Bind:
    return partial(
        anysize.cdist.bind, blank(rows, rows), draw(rows, depth), draw(rows, depth), **options
    )


def cdist_backward(draw: Draw, rows: int, depth: int, **options: Any) -> Bind:
    x, y, out = draw(rows, depth), draw(rows, depth), blank(rows, rows)
    anysize.cdist(out, x, y, **options)
    gradients = blank(rows, depth), blank(rows, depth)
    return partial(anysize.cdist_backward.bind, *gradients, noise(rows, rows), x, y, out, **options)


def knn(draw: Draw, depth: int, k: int, **options: Any) -> Bind:
    results = blank(200, k), blank(200, k, dtype=np.int64)
    return partial(anysize.knn.bind, *results, draw(200, depth), draw(4000, depth), **options)


def tree(draw: Draw) -> Bind:
    queries, points = draw(2000, 3), draw(5000, 3)
    memory = blank(anysize.tree_bytes(points), dtype=np.uint8)
    results = blank(2000, 4), blank(2000, 4, dtype=np.int64), None

    def bind(**context: Any) -> Callable[[], object]:
        build = anysize.tree_build.bind(memory, points, **context)
        search = anysize.tree_search.bind(*results, queries, memory, **context)
        return lambda: (build(), search())

    return bind


def farthest(draw: Draw) -> Bind:
    return partial(
        anysize.farthest_points.bind, blank(64, dtype=np.int64), blank(9000), draw(9000, 3)
    )


def linear(draw: Draw) -> Bind:
    return partial(
        anysize.linear.bind, blank(100, 200), draw(100, 150), draw(200, 150), activation="gelu"
    )


def sample(draw: Draw) -> Bind:
    grid = lens(1, 1, 200, 300)[1]
    return partial(anysize.grid_sample.bind, blank(1, 3, 200, 300), draw(1, 3, 200, 300), grid)


def resize(draw: Draw) -> Bind:
    return partial(anysize.resize.bind, blank(1, 3, 130, 170), draw(1, 3, 200, 300))


def attention(draw: Draw, of_locations: bool) -> Bind:
    value = (noise if of_locations else draw)(1, 600, 8, 32)
    locations = (draw if of_locations else noise)(1, 200, 8, 8, 2)
    tensors = blank(1, 200, 8, 32), value, locations, noise(1, 200, 8, 8)
    return partial(anysize.deformable_attention.bind, *tensors, [(20, 30, 8)])


def roi_align(draw: Draw) -> Bind:
    boxes = aligned(np.sort(50 * noise(30, 2, 2), 1).reshape(30, 4))
    return partial(
        anysize.roi_align.bind, blank(30, 32, 7, 7), draw(1, 32, 50, 50), boxes, samples=2
    )


def calls() -> Iterator[tuple[str, Callable[[Draw], Bind]]]:
    metrics: dict[str, dict[str, Any]] = {
        "Euclidean": {},
        "cosine": {"metric": "cosine"},
        **{f"p = {p}": {"metric": "minkowski", "p": p} for p in (1, 2.7, 8)},
    }
    for name, options in metrics.items():
        rows = 100 if "p" in options else 400
        for depth in 3, 128:
            size = f"{rows}x{rows}x{depth} {name}"
            yield f"cdist {size}", partial(cdist, rows=rows, depth=depth, **options)
            yield (
                f"cdist backward {size}",
                partial(cdist_backward, rows=rows, depth=depth, **options),
            )
    for depth, k, metric in (
        (3, 1, "euclidean"),
        (3, 16, "euclidean"),
        (64, 16, "euclidean"),
        (64, 16, "cosine"),
    ):
        yield (
            f"knn 200x4000x{depth} k = {k} {metric}",
            partial(knn, depth=depth, k=k, metric=metric),
        )
    for function in tree, farthest, linear, sample, resize, roi_align:
        yield function.__name__, function
    yield "attention's value", partial(attention, of_locations=False)
    yield "attention's locations", partial(attention, of_locations=True)


def cases() -> Iterator[Case]:
    for name, prepare in calls():
        usual = Case(name, prepare(noise), [], {})
        for kind, draw in DRAWS.items():
            yield replace(usual, name=f"values: {name}, {kind}", bind=prepare(draw), usual=usual)
