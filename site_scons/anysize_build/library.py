"""Compiles src/ once and simd/ per instruction set, and makes the libraries."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from SCons.Environment import Environment

from . import sources
from .options import DTYPES, Settings
from .shared import shared_library
from .toolchain import Found, pkg_config

Node = Any


@dataclass(frozen=True)
class Library:
    """The built library, and how to compile more code in its manner."""

    env: Environment
    static: Node
    shared: Node
    kernel_objects: dict[str, list[Node]]  # by instruction set
    link_flags: list[str]  # what a program needs if it uses the adapters
    static_flags: list[str]  # the same for a fully static link


def _stem(file: str) -> str:
    """src/mask/fill.c gives mask_fill. Names must be unique, since an archive has no folders."""
    return "_".join(Path(file).with_suffix("").parts[1:])


def kernel_env(env: Environment, isa: str, bits: int, stand_in: bool = False) -> Environment:
    """The environment for one copy of a file that includes vec/vec.h."""
    copy = env.Clone()
    copy.Append(CPPDEFINES=[f"ASZ_KERNEL_ISA={isa}", f"ASZ_REAL_BITS={bits}"])
    copy.Append(CFLAGS=sources.FLAGS["kernels"])
    if stand_in:
        copy.Append(CPPDEFINES=["ASZ_AVX512_STAND_IN", "ASZ_NO_SPECIALISE"], CPPPATH=["#tests"])
        copy.Append(CFLAGS=["-Wno-psabi"])  # Only inlined functions pass vectors of 64 bytes.
    else:
        # After the user's own flags, which may name a plainer processor.
        copy.Append(CCFLAGS=env["ISA_FLAGS"][isa])
    return copy


def kernels(env: Environment, settings: Settings, isa: str, stand_in: bool = False) -> list[Node]:
    """All of simd/ for one instruction set."""
    groups = [group for group in sources.LIST["kernels"] if group["scalar"] or isa != "scalar"]
    envs = {bits: kernel_env(env, isa, bits, stand_in) for bits in (32, 64)}
    suffix = "stand_in" if stand_in else isa
    return [
        envs[bits].Object(f"{settings.directory}/simd/{_stem(file)}_{suffix}_f{bits}.o", f"#{file}")
        for file, bits in sources.copies(groups, "f64" in settings.dtypes)
        if bits in sources.real_bits(isa)
    ]


def _library_env(base: Environment, settings: Settings, found: Found) -> Environment:
    env = base.Clone()
    dtypes = sum(2 << DTYPES.index(dtype) for dtype in set(settings.dtypes))
    env.Append(
        CPPPATH=[f"#{folder}" for folder in sources.LIST["includes"]],
        CPPDEFINES=[f"ASZ_WITH_{isa.upper()}=1" for isa in found.isas[1:]],
        CFLAGS=[*sources.FLAGS["library"], *found.tuning],
    )
    env.Append(
        CPPDEFINES=[
            f"ASZ_DTYPES={dtypes:#x}",
            f"ASZ_WITH_OPENBLAS={int(found.openblas)}",
            f"ASZ_WITH_GPU={int(found.hosted)}",
        ]
    )
    if settings.stack != "auto":
        env.Append(CPPDEFINES=[f"ASZ_SMALL_STACK={int(settings.stack == 'small')}"])
    if found.hosted and found.system != "windows":
        env.Append(CFLAGS=["-fPIC"])
    if settings.sanitize or settings.coverage:
        env.Append(CPPDEFINES=["ASZ_NO_SPECIALISE"])
    return env


def build(base: Environment, settings: Settings, found: Found) -> Library:
    sources.check_complete()
    env = _library_env(base, settings, found)
    openmp = ["-fopenmp"] if found.openmp else []
    adapter_flags = {"src/adapters/openmp.c": openmp}
    link_flags, static_flags = list(openmp), list(openmp)
    if found.openblas:
        includes = pkg_config("--cflags-only-I", "openblas") or []
        adapter_flags["src/adapters/openblas.c"] = [f"-isystem{flag[2:]}" for flag in includes]
        link_flags += pkg_config("--libs", "openblas") or []
        static_flags += pkg_config("--static", "--libs", "openblas") or []
    portable = [
        env.Object(
            f"{settings.directory}/src/{_stem(file)}.o",
            f"#{file}",
            CFLAGS=[*env["CFLAGS"], *adapter_flags.get(file, [])],
        )
        for file in sources.LIST["portable"]
    ]
    by_isa = {isa: kernels(env, settings, isa) for isa in found.isas}
    objects = [*portable, *by_isa.values()]

    target = f"{settings.directory}/lib/anysize"
    shared = shared_library(env, found, target, objects, [*link_flags, "-lm"])
    static = env.StaticLibrary(target, objects)
    return Library(env, static, shared, by_isa, link_flags, static_flags)
