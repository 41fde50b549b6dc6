"""clang-format and clang-tidy on C and CUDA, ruff on all Python, and mypy on the Python source."""

import json
import os
import platform
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

FOLDERS = ["include", "src", "simd", "cuda", "tests", "perf", "examples", "integrations"]
INCLUDES = ["include", "src", "simd", "cuda", "tests", "tests/cuda/emulation", "perf/count"]
COMMON = [*(f"-I{folder}" for folder in INCLUDES), "-D_DEFAULT_SOURCE"]
# CUDA is checked as the C++ that the emulation compiles.
CXX = "-x c++ -std=c++20 -DASZ_KERNEL_ISA=cuda -DASZ_WITH_GPU=1".split()
# Following calls into every instance of a kernel's templates takes seven times as long.
SHALLOW_ANALYSIS = "-Xclang -analyzer-config -Xclang mode=shallow".split()
AVX2 = "-DASZ_KERNEL_ISA=avx2 -mavx2 -mfma -mf16c".split()
AVX512 = "-DASZ_KERNEL_ISA=avx512 -march=skylake-avx512".split()
NEON = "-DASZ_KERNEL_ISA=neon --target=aarch64-linux-gnu".split()
F64 = ["-DASZ_REAL_BITS=64"]
ON_X86 = platform.machine() == "x86_64"
SOURCES = json.loads(Path("sources.json").read_text())


@dataclass(frozen=True)
class Foreign:
    """Code whose headers come with a cross toolchain or a peer, which its own build fetches."""

    headers: str
    flags: str

    def if_present(self, what: str) -> list[list[str]]:
        if Path(self.headers).exists():
            return [[f"-isystem{self.headers}", *self.flags.split()]]
        print(f"skipped: clang-tidy on {what}, for want of {self.headers}")
        return []


WASI = Foreign("/usr/include/wasm32-wasi", "--target=wasm32-wasi -msimd128")
FOREIGN_SETS = {
    "neon": Foreign("/usr/aarch64-linux-gnu/include", "--target=aarch64-linux-gnu"),
    "neon32": Foreign(
        "/usr/arm-linux-gnueabihf/include", "--target=armv7-linux-gnueabihf -mfpu=neon"
    ),
    "helium": Foreign(
        "/usr/lib/picolibc/arm-none-eabi/include",
        "--target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard",
    ),
    "wasm": WASI,
    "rvv": Foreign("/usr/riscv64-linux-gnu/include", "--target=riscv64-linux-gnu -march=rv64gcv"),
}
_EXECUTORCH_HEADERS = f"{sysconfig.get_path('purelib')}/executorch/include"
EXECUTORCH = Foreign(
    _EXECUTORCH_HEADERS,
    f"-isystem{_EXECUTORCH_HEADERS}/executorch/runtime/core/portable_type/c10 "
    "-std=c++17 -DC10_USING_CUSTOM_GENERATED_MACROS",
)
FOREIGN_FILES = {
    "tests/kit/wasi/system.c": WASI,
    "tests/kit/windows/system.c": Foreign(
        "/usr/x86_64-w64-mingw32/include", "--target=x86_64-w64-mingw32 -DKIT_PLAIN_RUNNER"
    ),
    "integrations/executorch/call.cpp": EXECUTORCH,
    "integrations/executorch/camera.cpp": EXECUTORCH,
    "integrations/executorch/detection.cpp": EXECUTORCH,
    "integrations/executorch/kernels.cpp": EXECUTORCH,
    "integrations/executorch/search.cpp": EXECUTORCH,
    "perf/count/peers/cmsis.c": Foreign("build/peers/cmsis/Include", "-D__GNUC_PYTHON__"),
    "perf/count/peers/opencv.cpp": Foreign("build/peers/arm64/usr/include/opencv4", ""),
}


def files(*patterns: str) -> list[str]:
    return sorted(
        str(path)
        for folder in FOLDERS
        for pattern in patterns
        for path in Path(folder).rglob(pattern)
    )


def compilations(source: str) -> list[list[str]]:
    """The sets of flags under which a file is checked."""
    if source in FOREIGN_FILES:
        return FOREIGN_FILES[source].if_present(source)
    if not source.endswith(".c"):
        return [CXX + SHALLOW_ANALYSIS if source.endswith(".cu") else CXX]
    return [["-std=c11", *flags] for flags in c_compilations(source)]


def kernel_compilations(scalar: bool, twice: bool) -> list[list[str]]:
    first, last = (AVX2, AVX512) if ON_X86 else (NEON, NEON)
    if twice:
        return [first, F64 if scalar else last + F64]
    return [[], first, last]


def vocabulary_compilations() -> list[list[str]]:
    sets = [[], ["-DASZ_KERNEL_ISA=avx512", "-DASZ_AVX512_STAND_IN"]]
    sets += [AVX2, AVX512] if ON_X86 else [NEON]
    sets = [[*flags, *real] for flags in sets for real in ([], F64)]
    for isa, needs in FOREIGN_SETS.items():
        reals = [[], F64] if SOURCES["isas"][isa]["f64"] else [[]]
        for flags in needs.if_present(f"the vocabulary of {isa}"):
            sets += [[f"-DASZ_KERNEL_ISA={isa}", *flags, *real] for real in reals]
    return [["-DKIT_PLAIN_RUNNER", *flags] for flags in sets]


def c_compilations(source: str) -> list[list[str]]:
    if source == "tests/vec/vocabulary.c":
        return vocabulary_compilations()
    for group in SOURCES["kernels"]:
        if source in group["files"]:
            return kernel_compilations(group["scalar"], twice=group["f64"] != "never")
    flags = [
        '-DKIT_HOW_RUN="native"',
        "-isystem/usr/include/stb",
        "-DASZ_WITH_OPENBLAS=1",
        "-DCOUNTED_ISA=ASZ_ISA_BEST",
        f"-DASZ_WITH_AVX2={int(ON_X86)}",
    ]
    return [flags if source.endswith("criterion_runner.c") else ["-DKIT_PLAIN_RUNNER", *flags]]


def clang_tidy(flags: list[str]) -> str:
    """An older one does not know the vector builtins that these targets are written in."""
    is_new = any(flag.startswith(("--target=wasm32", "--target=riscv64")) for flag in flags)
    return "clang-tidy-19" if is_new else "clang-tidy"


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
            [clang_tidy(flags), "--quiet", source, "--", *COMMON, *flags]
            for flags in compilations(source)
        ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, commands)).count(False)
    print(f"lint: {len(commands) - failures} of {len(commands)} checks are clean")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
