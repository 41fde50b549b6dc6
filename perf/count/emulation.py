"""Runs a program of count.h under qemu, and counts what one run of a workload executes."""

import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

ABSENT = 100  # as in count.h


class Block(NamedTuple):
    """Instructions that run in turn, up to a branch."""

    address: int
    length: int


@dataclass(frozen=True)
class Count:
    runs: Counter[Block]
    sum_of_results: int

    @property
    def instructions(self) -> int:
        return sum(block.length * runs for block, runs in self.runs.items())


@dataclass(frozen=True)
class Emulator:
    command: list[str]
    plugin: str

    def run(self, program: str, words: list[str], *options: str) -> str | None:
        """What the program prints; None if it has no way to do the workload."""
        on_board = self.command[-1] == "-kernel"
        arguments = ["-append", " ".join(words)] if on_board else words
        command = [self.command[0], *options, *self.command[1:], program, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode not in (0, ABSENT):
            raise SystemExit(f"{program} failed with {done.returncode}:\n{done.stderr}")
        # A board's output comes out among qemu's warnings.
        printed = re.sub(r"qemu-system.*\n", "", done.stderr) if on_board else done.stdout
        return None if done.returncode else printed

    def _whole_program(self, program: str, workload: int, times: int) -> Count | None:
        with tempfile.NamedTemporaryFile("r") as log:
            options = ["-plugin", self.plugin, "-d", "plugin", "-D", log.name]
            printed = self.run(program, [str(workload), str(times)], *options)
            runs: Counter[Block] = Counter()
            for address, length, count in (map(int, line.split()) for line in log):
                runs[Block(address, length)] += count
        return None if printed is None else Count(runs, int(printed))

    def count(self, program: str, workload: int) -> Count | None:
        """Twice less once, which leaves out the start of the program and of the library."""
        once = self._whole_program(program, workload, 1)
        twice = once and self._whole_program(program, workload, 2)
        if not once or not twice:
            return None
        twice.runs.subtract(once.runs)
        return twice
