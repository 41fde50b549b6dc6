"""Compiles src/ once and simd/ per instruction set, and makes the libraries."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from SCons.Environment import Environment

from .options import DTYPES, Settings
from .toolchain import ISA_FLAGS, Found, pkg_config

# Raised whenever a public struct grows.
SONAME_VERSION = 0

# These do f64 arithmetic on other dtypes too, so dtypes= never drops their f64 copies.
ALWAYS_F64 = {"copy/copy", "copy/rows", "sample/locate", "sample/affine", "sample/affine_backward"}

# These do no arithmetic, so one copy serves.
UNTYPED = {"mask/count", "mask/move", "distance/hamming"}

LIBRARY_FLAGS = [
    "-fvisibility=hidden",
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-math-errno",
    "-fno-trapping-math",
]
# Kernels choose their own vectors. Left to itself, the compiler would move gather offsets into
# vector registers and back.
KERNEL_FLAGS = ["-fno-tree-vectorize", "-fno-tree-slp-vectorize"]

Node = Any


@dataclass(frozen=True)
class Library:
    """The built library, and how to compile more code in its manner."""

    env: Environment
    static: Node
    shared: Node
    portable_objects: dict[str, Node]
    kernel_objects: dict[str, list[Node]]  # by instruction set
    link_flags: list[str]  # what a program needs if it uses the adapters
    static_flags: list[str]  # the same for a fully static link


def version() -> str:
    header = Path("include/anysize/status.h").read_text()
    return str(re.findall(r'#define ASZ_VERSION "(.*)"', header)[0])


def shared_version() -> str:
    return f"{SONAME_VERSION}.{version().split('.', 1)[1]}"


def _sources(env: Environment, folder: str) -> list[str]:
    root = Path(env.Dir(f"#{folder}").abspath)
    return sorted(str(path.relative_to(root).with_suffix("")) for path in root.glob("*/*.c"))


def kernel_env(env: Environment, isa: str, bits: int, stand_in: bool = False) -> Environment:
    """The environment for one copy of a file that includes vec/vec.h."""
    copy = env.Clone()
    copy.Append(CPPDEFINES=[f"ASZ_FOR_{isa.upper()}", f"ASZ_REAL_BITS={bits}"], CFLAGS=KERNEL_FLAGS)
    if stand_in:
        copy.Append(CPPDEFINES=["ASZ_AVX512_STAND_IN", "ASZ_NO_SPECIALISE"], CPPPATH=["#tests"])
    else:
        copy.Append(CFLAGS=ISA_FLAGS[isa])
    return copy


def kernels(env: Environment, settings: Settings, isa: str, stand_in: bool = False) -> list[Node]:
    """All of simd/ for one instruction set. Names are unique, since an archive has no folders."""
    objects = []
    for bits in (32, 64):
        copy = kernel_env(env, isa, bits, stand_in)
        for name in _sources(env, "simd"):
            needs_f64 = name in ALWAYS_F64 or ("f64" in settings.dtypes and name not in UNTYPED)
            if bits == 32 or needs_f64:
                stem = f"{name.replace('/', '_')}_{'stand_in' if stand_in else isa}_f{bits}"
                objects += copy.Object(f"{settings.directory}/simd/{stem}.o", f"#simd/{name}.c")
    return objects


def _library_env(base: Environment, settings: Settings, found: Found) -> Environment:
    env = base.Clone()
    dtypes = sum(2 << DTYPES.index(dtype) for dtype in set(settings.dtypes))
    env.Append(
        CPPPATH=["#src", "#simd"],
        CPPDEFINES=[f"ASZ_WITH_{isa.upper()}=1" for isa in found.isas[1:]],
        CFLAGS=[*LIBRARY_FLAGS, *found.tuning],
    )
    env.Append(
        CPPDEFINES=[
            f"ASZ_DTYPES={dtypes:#x}",
            f"ASZ_SMALL_STACK={int(settings.small_stack)}",
            f"ASZ_WITH_OPENBLAS={int(found.openblas)}",
            f"ASZ_WITH_GPU={int(found.hosted)}",
        ]
    )
    if found.hosted:
        env.Append(CFLAGS=["-fPIC"])
    if settings.sanitize:
        env.Append(CPPDEFINES=["ASZ_NO_SPECIALISE"])
    return env


def build(base: Environment, settings: Settings, found: Found) -> Library:
    env = _library_env(base, settings, found)
    openmp = ["-fopenmp"] if found.openmp else []
    adapter_flags = {"adapters/openmp": openmp}
    link_flags, static_flags = list(openmp), list(openmp)
    if found.openblas:
        includes = pkg_config("--cflags-only-I", "openblas") or []
        adapter_flags["adapters/openblas"] = [f"-isystem{flag[2:]}" for flag in includes]
        link_flags += pkg_config("--libs", "openblas") or []
        static_flags += pkg_config("--static", "--libs", "openblas") or []
    portable = {
        name: env.Object(
            f"{settings.directory}/src/{name.replace('/', '_')}.o",
            f"#src/{name}.c",
            CFLAGS=[*env["CFLAGS"], *adapter_flags.get(name, [])],
        )
        for name in _sources(env, "src")
    }
    by_isa = {isa: kernels(env, settings, isa) for isa in found.isas}
    objects = [*portable.values(), *by_isa.values()]

    target = f"{settings.directory}/lib/anysize"
    shared = []
    if found.hosted:
        shared = env.SharedLibrary(
            target,
            objects,
            SHLIBVERSION=shared_version(),
            _LIBFLAGS=[*link_flags, "-lm"],
        )
    static = env.StaticLibrary(target, objects)
    return Library(env, static, shared, portable, by_isa, link_flags, static_flags)
