"""The options of the build, and the text of `scons -h`."""

import os
import shlex
from dataclasses import dataclass

from SCons.Errors import UserError
from SCons.Script import GetLaunchDir

from . import sources
from .targets import Tools, tools_of

DTYPES: list[str] = sources.LIST["dtypes"]
ISAS = list(sources.ISAS)

TARGETS = """\
Targets:
  (none)      build/lib/libanysize and libanysize_cuda, static and shared
  test        build and run the tests and the examples
  test-large  the cases of billions of elements; they need 12 GiB of memory
  test-cuda   the GPU kernels, emulated on this machine; needs no CUDA
  test-gpu    the same tests on a real GPU, if there is one
  test-shared a DLL or a dylib from outside, for a target= of Windows or macOS
  test-python the wheel's NumPy, PyTorch and ONNX Runtime sides, and ExecuTorch's kernels
  footprint   run the tests, and report each operator's flash and stack
  coverage    run the tests, and list the lines of src/ and simd/ that they miss
  spills      fail if the product's register tile spills to the stack
  fuzz        libFuzzer on each family of operators; needs Clang
  demo        undistort a test chart, or image=FILE
  perf        time each kernel on each instruction set
  perf-python a tiny call from Python, and models with and without anysize
  peers       time anysize beside PyTorch, OpenCV, ONNX Runtime and others
  sweep       the same on hundreds of odd cases, the worst first
  count       instructions under target='s emulator, beside that processor's peers
  report      put the results of `peers json=FILE` into docs/performance.md
  parity      compare results with PyTorch and OpenCV
  lint        clang-format, clang-tidy, ruff and mypy
  install     headers, libraries, pkg-config and CMake files, under prefix=
  dist        a source archive, in the build folder
  wheel       a wheel and an sdist, in build/wheel
"""

# name: (default, meaning)
OPTIONS = {
    "isas": ("auto", f"instruction sets, from {','.join(ISAS)}; scalar is always built"),
    "dtypes": ("all", f"dtypes to keep, from {','.join(DTYPES)}"),
    "openmp": ("auto", "the OpenMP thread pool: auto, yes or no"),
    "openblas": ("auto", "the OpenBLAS adapter: auto, yes or no"),
    "cuda": ("auto", "the GPU back end, which needs nvcc 12 or later: auto, yes or no"),
    "cuda_archs": ("auto", "compute capabilities, such as 75,86,90; later ones get PTX"),
    "stack": ("auto", "for SIMD products: normal, 96 KiB, or small, 16, as for helium and wasm"),
    "target": ("native", "a cross toolchain's prefix, such as aarch64-linux-gnu or arm-none-eabi"),
    "sanitize": ("", "sanitizers, such as address,undefined"),
    "werror": ("no", "warnings are errors: yes or no"),
    "CC": ("", "the C compiler; by default $CC, or the target's"),
    "AR": ("", "the archiver; by default $AR, or the target's"),
    "CFLAGS": ("", "more compiler flags, which override the build's own; by default $CFLAGS"),
    "LDFLAGS": ("", "more linker flags; by default $LDFLAGS"),
    "NVCCFLAGS": ("", "more flags for nvcc, such as -ccbin; by default $NVCCFLAGS"),
    "build": ("", "the build folder; by default build, or one in it for target= and sanitize="),
    "prefix": ("/usr/local", "install: where to"),
    "DESTDIR": ("", "install: a staging root to put before the prefix"),
    "image": ("", "demo: a PNG or JPEG file"),
    "filter": ("", "tests and benchmarks: run only the names that contain this"),
    "budget": ("", "footprint: limits in KiB of flash, such as 32,128; see docs/embedding.md"),
    "seconds": ("600", "fuzz: how long for each family"),
    "inputs": ("", "fuzz: so many for each family instead, the same ones in every run"),
    "device": ("cpu", "peers: cuda races PyTorch on a GPU, and needs no other peer"),
    "json": ("", "perf, peers, sweep: also write the results to this file; report reads it"),
    "verbose": ("no", "print whole commands: yes or no"),
}

# The defaults of `scons fuzz`.
FUZZING = {
    "CC": "clang",
    "sanitize": "fuzzer-no-link,address,undefined,float-cast-overflow",
    "openmp": "no",
    "openblas": "no",
    "build": "build/fuzz",
}


@dataclass(frozen=True)
class Settings:
    """What the user asked for."""

    isas: list[str] | None  # None: all that the compiler can build
    dtypes: list[str]
    openmp: str
    openblas: str
    cuda: str
    cuda_archs: list[str] | None
    stack: str
    target: str  # empty for the machine itself
    sanitize: str
    coverage: bool
    werror: bool
    cc: str
    ar: str
    cflags: list[str]
    ldflags: list[str]
    nvccflags: list[str]
    directory: str
    prefix: str
    destdir: str
    image: str | None
    filter: str
    budget: str
    seconds: str
    inputs: str
    device: str
    json: str
    verbose: bool


def default_jobs() -> int:
    return os.cpu_count() or 1


def _choice(name: str, value: str, allowed: list[str]) -> str:
    if value not in allowed:
        raise UserError(f"{name}={value}: choose from {', '.join(allowed)}")
    return value


def _archs(given: str) -> list[str] | None:
    """None for auto."""
    if given == "auto":
        return None
    archs = given.split(",")
    if not all(arch.isdigit() for arch in archs):
        raise UserError(f"cuda_archs={given}: give numbers, such as 75,86,90")
    return sorted(set(archs), key=int)


def _path(given: str) -> str:
    """From where the user stands, which need not be the top of the project. Empty stays empty."""
    return given and os.path.normpath(os.path.join(GetLaunchDir(), os.path.expanduser(given)))


def _help() -> str:
    lines = [TARGETS, "Options, as name=value:"]
    for name, (default, meaning) in OPTIONS.items():
        lines.append(f"  {name:<10} {meaning}" + (f" [{default}]" if default else ""))
    return "\n".join(lines) + "\n"


def read(arguments: dict[str, str], targets: list[str]) -> tuple[Settings, str]:
    """Checks the command line's options; returns them and the help text."""
    for name in arguments.keys() - OPTIONS.keys():
        raise UserError(f"unknown option {name}=; `scons -h` lists them")
    given = {name: default for name, (default, _) in OPTIONS.items()}
    given |= (FUZZING if "fuzz" in targets else {}) | dict(arguments)

    def choice(name: str, *allowed: str) -> str:
        return _choice(name, given[name], list(allowed))

    def several(name: str, allowed: list[str]) -> list[str]:
        return [_choice(name, value, allowed) for value in given[name].split(",")]

    target = "" if given["target"] == "native" else given["target"]

    def flags(name: str) -> list[str]:
        return shlex.split(arguments.get(name, os.environ.get(name, "")))

    cflags = flags("CFLAGS")
    isas = None if given["isas"] == "auto" else several("isas", ISAS)
    native = Tools(os.environ.get("CC") or "cc", os.environ.get("AR") or "ar")
    tools = tools_of(target, isas, cflags) if target else native
    coverage = "coverage" in targets
    parts = [target, given["sanitize"].replace(",", "-"), "coverage" if coverage else ""]
    variant = "-".join(filter(None, parts))
    settings = Settings(
        isas=isas,
        dtypes=DTYPES if given["dtypes"] == "all" else several("dtypes", DTYPES),
        openmp=choice("openmp", "auto", "yes", "no"),
        openblas=choice("openblas", "auto", "yes", "no"),
        cuda=choice("cuda", "auto", "yes", "no"),
        cuda_archs=_archs(given["cuda_archs"]),
        stack=choice("stack", "auto", "normal", "small"),
        target=target,
        sanitize=given["sanitize"],
        coverage=coverage,
        werror=choice("werror", "yes", "no") == "yes",
        cc=given["CC"] or tools.cc,
        ar=given["AR"] or tools.ar,
        cflags=[*tools.cflags, *cflags],
        ldflags=[*tools.ldflags, *flags("LDFLAGS")],
        nvccflags=flags("NVCCFLAGS"),
        directory=_path(given["build"]) or os.path.abspath(os.path.join("build", variant)),
        prefix=_path(given["prefix"]),
        destdir=_path(given["DESTDIR"]),
        image=_path(given["image"]) if "image" in arguments else None,
        filter=given["filter"],
        budget=given["budget"],
        seconds=given["seconds"],
        inputs=given["inputs"],
        device=choice("device", "cpu", "cuda"),
        json=_path(given["json"]),
        verbose=choice("verbose", "yes", "no") == "yes",
    )
    return settings, _help()
