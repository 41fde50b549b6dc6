"""Each operator's flash, from real links, and its deepest stack, from a run of the tests."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Public, but not part of the core.
ELSEWHERE = re.compile(r"asz_(cuda_.*|openmp|openblas|context_hosted)")
# The families of resize.h, camera.h, search.h and detection.h have budgets of their own.
BUDGETS = (
    "one forward operator",
    "all but resizing, the camera, search and detection",
    "one operator of the camera",
    "resizing and the camera",
    "search",
    "detection",
)


def declared(marker: str, name: str = "*") -> list[str]:
    headers = "".join(path.read_text() for path in sorted(ROOT.glob(f"include/anysize/{name}.h")))
    names = re.findall(rf"^{marker} [^(]*\b(asz_\w+)\(", headers, re.MULTILINE)
    return [name for name in names if not ELSEWHERE.fullmatch(name)]


def output_of(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def flash_of(link: list[str], size: str, archive: str, functions: list[str]) -> int:
    """The code and the initial data of an empty program that is made to keep these functions."""
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "main.c"), f"{folder}/program"
        source.write_text("int main(void) { return 0; }\n")
        keep = "--export" if "--target=wasm32" in " ".join(link) else "--undefined"
        kept = [f"-Wl,{keep}={name}" for name in functions]
        output_of(*link, "-Wl,--gc-sections", *kept, str(source), archive, "-lm", "-o", program)
        code, data = output_of(size, program).splitlines()[1].split()[:2]
    return int(code) + int(data)


def stacks_of(tests: list[str]) -> dict[str, dict[str, int]]:
    """By instruction set and operator. The tests themselves fail past the limits."""
    done = subprocess.run(
        tests, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    stacks: dict[str, dict[str, int]] = {}
    for line in done.stdout.splitlines():
        if line.startswith("stack "):
            _, name, isa, depth = line.split()
            stacks.setdefault(isa, {})[name] = int(depth)
        else:
            print(line)
    if done.returncode:
        sys.exit("FAILED: the tests")
    return stacks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archive", required=True)
    parser.add_argument("--link", required=True, help="the compiler, and its flags for linking")
    parser.add_argument("--budget", default="", help="KiB for each of: " + "; ".join(BUDGETS))
    parser.add_argument("tests", nargs="+", help="the command that runs them")
    arguments = parser.parse_args()
    link, archive = arguments.link.split(), arguments.archive
    # A Clang such as clang-19 has its own tools, and only they read WebAssembly.
    tools = link[0].replace("clang", "llvm-{}") if "clang-" in link[0] else "{}"
    nm = output_of(*link, f"-print-prog-name={tools.format('nm')}").strip()
    size = tools.format("size")
    if subprocess.call(["sh", str(ROOT / "tests/outside/symbols.sh"), nm, archive]):
        return 1

    operators = declared("ASZ_OPERATOR")
    empty = flash_of(link, size, archive, [])
    flash = {name: flash_of(link, size, archive, [name]) - empty for name in operators}
    whole = flash_of(link, size, archive, operators + declared("ASZ_API")) - empty
    if min(flash.values()) <= 0:
        sys.exit("FAILED: a link did not keep its operator")
    stacks = stacks_of(arguments.tests)

    print(f"{'':28}{'flash, KiB':>10}" + "".join(f"{isa + ' stack':>14}" for isa in stacks))
    for name in operators:
        depths = "".join(f"{depths.get(name, '-'):>14}" for depths in stacks.values())
        print(f"{name:28}{flash[name] / 1024:10.1f}{depths}")
    deepest = "".join(f"{max(depths.values()):14}" for depths in stacks.values())
    print(f"{'the whole library':28}{whole / 1024:10.1f}{deepest}")

    if not arguments.budget:
        return 0
    everything = operators + declared("ASZ_API")
    camera = declared("ASZ_(?:OPERATOR|API)", "camera")
    frames = camera + declared("ASZ_(?:OPERATOR|API)", "resize")
    search = declared("ASZ_(?:OPERATOR|API)", "search")
    detection = declared("ASZ_OPERATOR", "detection")
    apart = frames + search + detection
    used = (
        max(flash[name] for name in operators if "backward" not in name and name not in camera),
        flash_of(link, size, archive, [name for name in everything if name not in apart]) - empty,
        max(flash[name] for name in operators if name in camera),
        flash_of(link, size, archive, frames) - empty,
        flash_of(link, size, archive, search) - empty,
        flash_of(link, size, archive, detection) - empty,
    )
    failed = False
    for what, amount, kib in zip(BUDGETS, used, arguments.budget.split(","), strict=False):
        is_over = amount > 1024 * int(kib)
        print(f"{'FAILED: ' * is_over}{what}: {amount / 1024:.1f} KiB, of {kib}")
        failed |= is_over
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
