"""sources.json: the files of the library, and their flags. docs/embedding.md explains it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from SCons.Errors import UserError

ROOT = Path(__file__).parents[2]
LIST: dict[str, Any] = json.loads((ROOT / "sources.json").read_text())
FLAGS: dict[str, list[str]] = LIST["flags"]
ISAS: dict[str, Any] = LIST["isas"]


def real_bits(isa: str) -> tuple[int, ...]:
    """Each ASZ_REAL_BITS that an instruction set has kernels for."""
    return (32, 64) if ISAS[isa]["f64"] else (32,)


def copies(groups: list[Any], with_f64: bool) -> Iterator[tuple[str, int]]:
    """Each file, once for each ASZ_REAL_BITS that it is compiled with."""
    for group in groups:
        twice = {"always": True, "never": False, "with_dtype": with_f64}[group["f64"]]
        for bits in (32, 64) if twice else (32,):
            yield from ((file, bits) for file in group["files"])


def check_complete() -> None:
    """A file that the list lacks would silently be left out of every build."""
    groups = [*LIST["kernels"], *LIST["cuda"]]
    listed = {*LIST["portable"], *(file for group in groups for file in group["files"])}
    present = {
        path.relative_to(ROOT).as_posix()
        for pattern in ("src/**/*.c", "simd/**/*.c", "cuda/**/*.cu")
        for path in ROOT.glob(pattern)
    }
    if present != listed:
        raise UserError(f"sources.json and the folders differ in {sorted(present ^ listed)}")
