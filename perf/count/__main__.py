"""Prints the instructions of each workload, for each side, as a table in Markdown."""

import argparse
import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .emulation import Count, Emulator
from .profile import CORES, Listing, busiest_block, by_function, cycles

# OpenCV places points to 1/32 of a pixel. CMSIS-DSP gives 0 in the outermost ones.
AGREEMENT = {"CMSIS-DSP": 0.02}
USUAL_AGREEMENT = 0.001
# OpenCV's linear resize of bytes truncates, by an eighth of a level. The frame is about mid-grey.
KNOWN_RATIO = {("OpenCV", "NV12 120x160 to f32 3x48x72"): 1 - 0.125 / 128}


@dataclass(frozen=True)
class Workload:
    number: int
    elements: int
    unit: str
    name: str


@dataclass(frozen=True)
class Row:
    workload: Workload
    ours: list[Count]  # the scalar path first, and the best last
    peers: dict[str, Count]

    def per_element(self, instructions: int) -> str:
        return f"{instructions / self.workload.elements:#.3g}".rstrip(".")


def list_workloads(emulator: Emulator, program: str) -> list[Workload]:
    lines = (line.split(maxsplit=2) for line in str(emulator.run(program, [])).splitlines())
    return [Workload(i, int(size), unit, name) for i, (size, unit, name) in enumerate(lines)]


def count_row(emulator: Emulator, ours: list[str], peers: dict[str, str], w: Workload) -> Row:
    own = [count for program in ours if (count := emulator.count(program, w.number))]
    theirs = {name: count for name in peers if (count := emulator.count(peers[name], w.number))}
    for name, count in [*theirs.items(), ("the SIMD path", own[-1])]:
        ratio = count.sum_of_results / own[0].sum_of_results
        if abs(ratio - KNOWN_RATIO.get((name, w.name), 1)) > AGREEMENT.get(name, USUAL_AGREEMENT):
            raise SystemExit(f"FAILED: {w.name}: the results of {name} are {ratio:.4f} of ours")
    return Row(w, own, theirs)


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    print("\n| " + " | ".join(headings) + " |\n|---|" + "---:|" * (len(headings) - 1))
    for cells in rows:
        print("| " + " | ".join(cells) + " |")


def count_cells(row: Row) -> list[str]:
    cells = [row.workload.name, row.workload.unit]
    cells += [row.per_element(count.instructions) for count in row.ours]
    if not row.peers:
        return [*cells, "", ""]
    least, name = min((count.instructions, name) for name, count in row.peers.items())
    return [*cells, f"{name} {row.per_element(least)}", f"{least / row.ours[-1].instructions:.2f}"]


def loop_cells(listing: Listing, row: Row) -> list[str]:
    count = row.ours[-1]
    block = busiest_block(count)
    share = block.length * count.runs[block] / count.instructions
    turn = [f"{cycles(listing.instructions(block), core):.0f}" for core in CORES]
    return [row.workload.name, f"{share:.0%}", str(block.length), *turn]


def print_profile(listing: Listing, row: Row) -> None:
    count = row.ours[-1]
    print(f"\n{row.workload.name}")
    for function, instructions in by_function(listing, count).most_common(12):
        print(f"{instructions / row.workload.elements:10.3f}  {function}")
    for block in sorted(count.runs, key=lambda b: -b.length * count.runs[b])[:8]:
        print(f"  {count.runs[block]} runs of {block.address:x}, in {listing.function(block)}:")
        print("".join(f"    {text}\n" for text in listing.instructions(block)), end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--emulator", type=shlex.split, required=True)
    parser.add_argument("--plugin", required=True)
    parser.add_argument("--objdump", required=True)
    parser.add_argument("--filter", default="")
    parser.add_argument("--profile", action="store_true", help="also where our instructions are")
    parser.add_argument("--ours", nargs=2, action="append", metavar=("ISA", "PROGRAM"))
    parser.add_argument("--peer", nargs=2, action="append", metavar=("NAME", "PROGRAM"), default=[])
    arguments = parser.parse_args()
    emulator = Emulator(arguments.emulator, arguments.plugin)
    isas, programs = map(list, zip(*arguments.ours, strict=True))
    chosen = [w for w in list_workloads(emulator, programs[0]) if arguments.filter in w.name]
    with ThreadPoolExecutor() as pool:
        rows = list(
            pool.map(lambda w: count_row(emulator, programs, dict(arguments.peer), w), chosen)
        )

    print("Instructions for each element, the call's checks included. They are counts, not times.")
    print_table(["Workload", "Element", *isas, "Peer", "Ratio"], [count_cells(r) for r in rows])
    listing = Listing.of(arguments.objdump, programs[-1])
    # Another core may have instructions that those of llvm-mca lack.
    if isas[-1] == "neon" and "QEMU_CPU" not in os.environ:
        print("\nEach workload's busiest loop, and llvm-mca's cycles for one turn of it.")
        headings = ["Workload", "Share", "Instructions", *CORES]
        print_table(headings, [loop_cells(listing, row) for row in rows])
    for row in rows if arguments.profile else []:
        print_profile(listing, row)


if __name__ == "__main__":
    main()
