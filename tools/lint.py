"""clang-format and clang-tidy on C and CUDA, ruff on all Python, and mypy on the Python source."""

import json
import os
import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDERS = ["include", "src", "simd", "cuda", "tests", "perf", "examples"]
COMMON = "-Iinclude -Isrc -Isimd -Icuda -Itests -Itests/cuda/emulation -D_DEFAULT_SOURCE".split()
# CUDA is checked as the C++ that the emulation compiles.
CXX = "-x c++ -std=c++20 -DASZ_KERNEL_ISA=cuda -DASZ_WITH_GPU=1".split()
# Following calls into every instance of a kernel's templates takes seven times as long.
SHALLOW_ANALYSIS = "-Xclang -analyzer-config -Xclang mode=shallow".split()
AVX2 = "-DASZ_KERNEL_ISA=avx2 -mavx2 -mfma -mf16c".split()
AVX512 = "-DASZ_KERNEL_ISA=avx512 -march=skylake-avx512".split()
NEON = "-DASZ_KERNEL_ISA=neon --target=aarch64-linux-gnu".split()
F64 = ["-DASZ_REAL_BITS=64"]
ON_X86 = platform.machine() == "x86_64"
KERNELS = json.loads(Path("sources.json").read_text())["kernels"]


def files(*patterns: str) -> list[str]:
    return sorted(
        str(path)
        for folder in FOLDERS
        for pattern in patterns
        for path in Path(folder).rglob(pattern)
    )


def compilations(source: str) -> list[list[str]]:
    """The sets of flags under which a file is checked."""
    if not source.endswith(".c"):
        return [CXX + SHALLOW_ANALYSIS if source.endswith(".cu") else CXX]
    return [["-std=c11", *flags] for flags in c_compilations(source)]


def kernel_compilations(scalar: bool, twice: bool) -> list[list[str]]:
    first, last = (AVX2, AVX512) if ON_X86 else (NEON, NEON)
    if twice:
        return [first, F64 if scalar else last + F64]
    return [[], first, last]


def c_compilations(source: str) -> list[list[str]]:
    if source == "tests/vec/vocabulary.c":
        sets = [
            [],
            ["-DASZ_KERNEL_ISA=avx512", "-DASZ_AVX512_STAND_IN"],
            *([AVX2, AVX512] if ON_X86 else []),
        ]
        if not ON_X86 or Path("/usr/aarch64-linux-gnu/include").exists():
            sets.append(NEON)
        else:
            print("skipped: clang-tidy on the NEON vocabulary, for want of AArch64 headers")
        return [["-DKIT_PLAIN_RUNNER", *isa, *real] for isa in sets for real in ([], F64)]
    for group in KERNELS:
        if source in group["files"]:
            return kernel_compilations(group["scalar"], twice=group["f64"] != "never")
    flags = [
        '-DKIT_HOW_RUN="native"',
        "-isystem/usr/include/stb",
        "-DASZ_WITH_OPENBLAS=1",
        f"-DASZ_WITH_AVX2={int(ON_X86)}",
    ]
    return [flags if source.endswith("criterion_runner.c") else ["-DKIT_PLAIN_RUNNER", *flags]]


def passes(command: list[str]) -> bool:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    commands = [
        ["clang-format", "--dry-run", "--Werror", *files("*.c", "*.h", "*.cpp", "*.cu", "*.cuh")],
        [sys.executable, "-m", "ruff", "check"],
        [sys.executable, "-m", "ruff", "format", "--diff"],
        [sys.executable, "-m", "mypy"],
    ]
    for source in files("*.c", "*.cpp", "*.cu"):
        commands += [
            ["clang-tidy", "--quiet", source, "--", *COMMON, *flags]
            for flags in compilations(source)
        ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, commands)).count(False)
    print(f"lint: {len(commands) - failures} of {len(commands)} checks are clean")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
