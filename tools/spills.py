"""Fails if an inner loop of the product's register tile keeps a vector on the stack.

The tile fills nearly every vector register, so a small change to it, or another compiler, can push
a sum out to memory. The results stay right and the speed halves, which no test would notice.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

INSTRUCTION = re.compile(r"^ *([0-9a-f]+):\t(.*)$", re.MULTILINE)
# Each pattern is for x86-64, and then for AArch64.
BRANCH = re.compile(r"(?:j\w+|b|b\.\w+|[ct]bn?z)\s.*?\b([0-9a-f]+) <")
MULTIPLY_ADD = re.compile(r"vfmadd\d+p|fmla\s")
VECTOR = re.compile(r"%[xyz]mm\d|\b[qvds]\d+\b")
STACK = r"\(%rsp|\[sp"
FRAME = r"\(%rbp|\[x29"
SETS_FRAME = re.compile(r"mov\s+%rsp,%rbp|(?:mov|add)\s+x29, sp")


@dataclass(frozen=True)
class Loop:
    function: str
    multiply_adds: int
    spills: list[str]


def inner_loops(function: str, listing: str) -> Iterator[Loop]:
    code = {int(address, 16): text for address, text in INSTRUCTION.findall(listing)}
    branches = [(at, BRANCH.match(text)) for at, text in code.items()]
    spans = [(int(to[1], 16), at) for at, to in branches if to and int(to[1], 16) <= at]
    # Without a frame pointer, its register may hold any address.
    on_stack = re.compile(f"{STACK}|{FRAME}" if SETS_FRAME.search(listing) else STACK)
    for first, last in spans:
        body = [text for at, text in code.items() if first <= at <= last]
        # A jump back that is no loop, as from a block of cold code, spans other branches.
        if not any(BRANCH.match(text) for text in body[:-1]):
            multiply_adds = sum(bool(MULTIPLY_ADD.match(text)) for text in body)
            spills = [text for text in body if on_stack.search(text) and VECTOR.search(text)]
            yield Loop(function, multiply_adds, spills)


def tile_loops(objdump: str, path: str) -> list[Loop]:
    command = [objdump, "--disassemble", "--no-show-raw-insn", path]
    listing = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    parts = re.split(r"^[0-9a-f]+ <(.*)>:$", listing, flags=re.MULTILINE)
    functions = zip(parts[1::2], parts[2::2], strict=True)
    return [loop for pair in functions for loop in inner_loops(*pair) if loop.multiply_adds]


def is_clean(objdump: str, path: str) -> bool:
    name, loops = Path(path).name, tile_loops(objdump, path)
    if not any("multiply_packed" in loop.function for loop in loops):
        print(f"FAILED: {name}: multiply_packed has no inner loop of multiply-adds")
        return False
    spilling = [loop for loop in loops if loop.spills]
    for loop in spilling:
        print(f"FAILED: {name}: an inner loop of {loop.function} spills:")
        print("".join(f"  {text}\n" for text in loop.spills), end="")
    if not spilling:
        longest = max(loop.multiply_adds for loop in loops)
        print(f"{name}: no spill in {len(loops)} loops of up to {longest} multiply-adds")
    return not spilling


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objdump", default="objdump")
    parser.add_argument("objects", nargs="*")
    arguments = parser.parse_args()
    if not arguments.objects:
        print("skipped: the check for spills, for want of a SIMD instruction set")
    verdicts = [is_clean(arguments.objdump, path) for path in arguments.objects]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
