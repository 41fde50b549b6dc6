"""Where a count's instructions are, and what llvm-mca makes of its busiest loop."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass

from .emulation import Block, Count

CORES = ("cortex-a53", "cortex-a55")


@dataclass(frozen=True)
class Listing:
    """A program's instructions, in the order of their addresses."""

    place: dict[int, int]  # by address
    functions: list[str]
    texts: list[str]

    @staticmethod
    def of(objdump: str, program: str) -> "Listing":
        command = [objdump, "--disassemble", "--no-show-raw-insn", program]
        text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        listing, function = Listing({}, [], []), ""
        lines = r"^[0-9a-f]+ <(.*)>:$|^ *([0-9a-f]+):\s+(.*)$"
        for name, address, instruction in re.findall(lines, text, re.MULTILINE):
            function = name or function
            if address:
                listing.place[int(address, 16)] = len(listing.texts)
                listing.functions.append(function)
                listing.texts.append(instruction)
        return listing

    def function(self, block: Block) -> str:
        return self.functions[self.place[block.address]]

    def instructions(self, block: Block) -> list[str]:
        first = self.place[block.address]
        return self.texts[first : first + block.length]


def by_function(listing: Listing, count: Count) -> Counter[str]:
    shares: Counter[str] = Counter()
    for block, runs in count.runs.items():
        shares[listing.function(block)] += block.length * runs
    return shares


def busiest_block(count: Count) -> Block:
    return max(count.runs, key=lambda block: block.length * count.runs[block])


def cycles(instructions: list[str], core: str) -> float:
    """For one turn of an AArch64 loop, by LLVM's model of the core, with all data in the cache."""
    turns = 100
    # A branch goes to itself, since its address would not assemble.
    source = "".join(re.sub(r"\w+ <.*", ".", text) + "\n" for text in instructions)
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={turns}"]
    done = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True)
    return int(re.findall(r"Total Cycles: +(\d+)", done.stdout)[0]) / turns
