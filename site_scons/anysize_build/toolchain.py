"""Finds out what the compiler and the machine have, and sets the flags."""

import os
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from SCons.Environment import Environment
from SCons.Errors import UserError

from . import targets
from .options import Settings
from .sources import FLAGS, ISAS

WARNINGS = (
    "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Wvla -Wundef "
    "-Wstrict-prototypes -Wmissing-prototypes"
).split()

PICOLIBC = "--specs=picolibc.specs"


@dataclass(frozen=True)
class Found:
    """What the build will have."""

    compiler: str
    machine: str
    system: str
    pointer_size: int
    board: targets.Board | None
    isas: list[str]
    isa_flags: dict[str, list[str]]
    openmp: bool
    openblas: bool
    tuning: list[str]
    emulator: list[str]  # what runs the target's programs here; empty if they run natively

    @property
    def hosted(self) -> bool:
        """Whether the target has an operating system, and so shared libraries."""
        return self.system not in ("bare", "wasi")

    def command(self, program: str, *arguments: str) -> list[str]:
        """What runs one of the target's programs here."""
        if not self.board:
            return [*self.emulator, program, *arguments]
        # They arrive after the program's path. An empty filter becomes one that all names have.
        return [*self.emulator, program, "-append", " ".join(word or "/" for word in arguments)]

    def summary(self) -> str:
        return (
            f"anysize: {self.compiler} for {self.machine}; {', '.join(self.isas)}; "
            f"OpenMP {'yes' if self.openmp else 'no'}; OpenBLAS {'yes' if self.openblas else 'no'}"
        )


def _compiler(settings: Settings) -> list[str]:
    return [*shlex.split(settings.cc), *settings.cflags]


def _builds(settings: Settings, source: str, flags: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        command = [*_compiler(settings), "-x", "c", "-", "-o", f"{folder}/probe", *flags]
        done = subprocess.run(command, input=source.encode(), capture_output=True, check=False)
        return done.returncode == 0


def _macros(settings: Settings) -> dict[str, str]:
    """What the compiler predefines."""
    # Without -o, Zig would leave a file in the project.
    with tempfile.TemporaryDirectory() as folder:
        output, compiler = Path(folder, "macros"), _compiler(settings)
        command = [*compiler, "-x", "c", "-dM", "-E", "-", "-o", str(output)]
        done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
        if done.returncode:
            raise UserError(f"{shlex.join(compiler)} does not work:\n{done.stderr.strip()}")
        lines = output.read_text().splitlines()
    definitions = (line.removeprefix("#define ").partition(" ") for line in lines)
    return {name: value for name, _, value in definitions}


def _isa_flags(isa: str, system: str) -> list[str]:
    flags: list[str] = ISAS[isa]["flags"]
    misaligns = system == "windows" and isa.startswith("avx")
    return [*flags, *FLAGS["x86_windows"]] if misaligns else flags


def _can_build_isa(settings: Settings, isa: str, system: str) -> bool:
    probe = f"#if !({ISAS[isa]['condition']})\n#error\n#endif"
    return _builds(settings, probe, ["-c", *_isa_flags(isa, system)])


def _isas(settings: Settings, system: str) -> list[str]:
    wanted = [isa for isa in ISAS if isa in (settings.isas or ISAS) and isa != "scalar"]
    possible = [isa for isa in wanted if _can_build_isa(settings, isa, system)]
    if settings.isas is not None and possible != wanted:
        missing = ", ".join(isa for isa in wanted if isa not in possible)
        raise UserError(f"isas=: {settings.cc} cannot build {missing}")
    return ["scalar", *possible]


def optional(name: str, wish: str, present: bool) -> bool:
    if wish == "yes" and not present:
        raise UserError(f"{name}=yes, but it was not found")
    return wish != "no" and present


def pkg_config(*arguments: str) -> list[str] | None:
    """What pkg-config answers, or None if it or the package is missing."""
    if not shutil.which("pkg-config"):
        return None
    done = subprocess.run(["pkg-config", *arguments], capture_output=True, text=True, check=False)
    return shlex.split(done.stdout) if done.returncode == 0 else None


def libraries_of(settings: Settings, flags: list[str]) -> list[str]:
    """The files that some flags add to a link."""

    def linked(prefix: str, *more: str) -> list[str]:
        command = [*_compiler(settings), "-###", "-x", "c", "-", *more]
        said = subprocess.run(command, input="", capture_output=True, text=True, check=False).stderr
        return [word[2:] for word in said.replace('"', "").split() if word.startswith(prefix)]

    usual, folders = linked("-l"), linked("-L", *flags)
    found = (
        [path for folder in folders for path in sorted(Path(folder).glob(f"lib{name}.*"))]
        for name in dict.fromkeys(linked("-l", *flags))
        if name not in usual
    )
    return [os.path.normpath(paths[0]) for paths in found if paths]


def _has_openblas(settings: Settings) -> bool:
    flags = pkg_config("--cflags", "--libs", "openblas")
    program = "#include <cblas.h>\nint main(void) { return !openblas_get_config(); }"
    return not settings.target and flags is not None and _builds(settings, program, flags)


def host_has_avx512() -> bool:
    try:
        with open("/proc/cpuinfo") as cpuinfo:
            words = set(cpuinfo.read().split())
    except OSError:
        return False
    return {"avx512f", "avx512bw", "avx512dq", "avx512vl"} <= words


def _check_compiler(settings: Settings) -> None:
    compiler = shlex.split(settings.cc)[0]
    if not shutil.which(compiler):
        package = targets.package_of(compiler)
        where = f"; on Debian and Ubuntu, install {package}" if package else ""
        raise UserError(f"the C compiler {compiler} was not found{where}")


def _with_c_library(settings: Settings) -> Settings:
    """A bare Arm toolchain gets picolibc if that is installed, and the flags choose no other."""
    chosen = any(flag.lstrip("-").startswith(("specs", "sysroot")) for flag in settings.cflags)
    if settings.target == "arm-none-eabi" and not chosen:
        if _builds(settings, "#include <picolibc.h>", ["-E", PICOLIBC]):
            return replace(settings, cflags=[PICOLIBC, *settings.cflags])
    if not _builds(settings, "#include <math.h>", ["-E"]):
        _macros(settings)  # The flags may be at fault.
        package = targets.c_library_of(settings.target)
        raise UserError(f"{settings.cc} has no C library; on Debian and Ubuntu, install {package}")
    return settings


def _around_helium_faults(settings: Settings) -> Settings:
    """GCC 12's vectorizer fills a vector of 64-bit integers from the wrong registers, and binutils
    2.40 misreads a conditional vcvt as a vector one."""
    macros = _macros(settings)
    if not int(macros.get("__ARM_FEATURE_MVE", "0")):
        return settings
    flags = [] if "__clang__" in macros else [*FLAGS["helium_gcc"]]
    if not _builds(settings, '__asm__("it ne; vcvtne.f32.s32 s0, s0");', ["-c"]):
        flags += FLAGS["helium_assembler"]
    return replace(settings, cflags=[*flags, *settings.cflags])


def _probe(settings: Settings) -> Found:
    macros = _macros(settings)
    system = targets.system_of(macros)
    is_cortex_m = macros.get("__ARM_ARCH_PROFILE") == str(ord("M"))
    # With a linker script or a C library of the user's, programs are for the user's own board.
    own_script = any(flag.startswith(("-T", "-Wl,-T")) for flag in settings.ldflags)
    emulated = is_cortex_m and PICOLIBC in settings.cflags and not own_script
    board = targets.board_of(macros) if emulated else None
    emulator = targets.emulator_of(settings.target, system) if settings.target else []
    isas = _isas(settings, system)
    machine = subprocess.run(
        [*_compiler(settings), "-dumpmachine"], capture_output=True, text=True, check=False
    ).stdout.strip()
    uses_openmp = "#include <omp.h>\nint main(void) { return omp_get_max_threads(); }"
    return Found(
        compiler=settings.cc,
        machine=machine,
        system=system,
        pointer_size=int(macros["__SIZEOF_POINTER__"]),
        board=board,
        isas=isas,
        isa_flags={isa: _isa_flags(isa, system) for isa in isas},
        openmp=optional("openmp", settings.openmp, _builds(settings, uses_openmp, ["-fopenmp"])),
        openblas=optional("openblas", settings.openblas, _has_openblas(settings)),
        tuning=[
            flag for flag in FLAGS["if_known"] if _builds(settings, "", ["-E", "-Werror", flag])
        ],
        emulator=board.emulator() if board else emulator,
    )


def configure(settings: Settings) -> tuple[Environment, Found]:
    """The environment that all C code of the project is built in."""
    _check_compiler(settings)
    settings = _around_helium_faults(_with_c_library(settings))
    found = _probe(settings)
    env = Environment(
        tools=["gcc", "g++", "gnulink", "ar", "install", "textfile"], ENV=dict(os.environ)
    )
    sanitize = []
    if settings.sanitize:
        sanitize = [f"-fsanitize={settings.sanitize}", "-fno-sanitize-recover=all"]
    if "fuzzer" in settings.sanitize:
        # No input byte is compared as it is, so watching comparisons would only cost time.
        # The stack's depth varies with its random address, and would keep a run from repeating.
        sanitize += ["-fno-sanitize-coverage=trace-cmp,stack-depth"]
    env.Replace(
        CC=settings.cc,
        LINK=settings.cc,
        AR=settings.ar,
        ARFLAGS=["rcs"],
        RANLIBCOM="",
        CPPPATH=["#include"],
        CFLAGS=[*FLAGS["all"], "-O1" if sanitize else "-O2", *WARNINGS],
        CCFLAGS=[*sanitize, *(["-g"] if sanitize else []), *settings.cflags],
        LINKFLAGS=[
            *sanitize,
            *settings.cflags,
            *(found.board.link_flags() if found.board else []),
            *settings.ldflags,
        ],
        LIBS=["m"],
        PROGSUFFIX={"windows": ".exe", "wasi": ".wasm"}.get(found.system, ""),
        ISA_FLAGS=found.isa_flags,
        STATIC_AND_SHARED_OBJECTS_ARE_THE_SAME=True,
    )
    if found.system == "windows":
        # MinGW's isnan and isinf warn of a branch that they do not take for a double.
        env.Append(CFLAGS=["-Wno-float-conversion"])
    if settings.coverage:
        env.Append(CFLAGS=["-Og", "--coverage"], LINKFLAGS=["--coverage"])
    if settings.werror:
        env.Append(CFLAGS=["-Werror"])
    if not settings.verbose:
        for step in ("CC", "CXX", "NVCC", "SHCC", "AR", "LINK", "SHLINK"):
            env[f"{step}COMSTR"] = f"  {step.removeprefix('SH'):<5}$TARGET"
    return env, found
