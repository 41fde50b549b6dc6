"""Finds out what the compiler and the machine have, and sets the flags."""

import os
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass

from SCons.Environment import Environment
from SCons.Errors import UserError

from .options import Settings
from .sources import FLAGS, ISAS

WARNINGS = (
    "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Wvla -Wundef "
    "-Wstrict-prototypes -Wmissing-prototypes"
).split()

# The MPS2 board with the AN386 image. Output and the exit status go by semihosting.
BOARD_LINK_FLAGS = [
    "--oslib=semihost",
    "--crt0=semihost",
    "-Wl,--defsym=__flash=0,--defsym=__flash_size=0x400000",
    "-Wl,--defsym=__ram=0x21000000,--defsym=__ram_size=0x1000000,--defsym=__stack_size=0x10000",
]
BOARD_EMULATOR = (
    "qemu-system-arm -M mps2-an386 -nographic -monitor none -serial none -nic none "
    "-semihosting-config enable=on -kernel"
).split()


@dataclass(frozen=True)
class Found:
    """What the build will have."""

    compiler: str
    machine: str
    isas: list[str]
    openmp: bool
    openblas: bool
    tuning: list[str]
    emulator: list[str]  # what runs the target's programs here; empty if they run natively

    @property
    def hosted(self) -> bool:
        """Whether the target has an operating system, and so shared libraries."""
        return "-none-" not in self.machine and not self.machine.endswith("-elf")

    def command(self, program: str, *arguments: str) -> list[str]:
        """What runs one of the target's programs here."""
        if self.emulator != BOARD_EMULATOR:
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


def _can_build_isa(settings: Settings, isa: str) -> bool:
    probe = f"#if !({ISAS[isa]['condition']})\n#error\n#endif"
    return _builds(settings, probe, ["-E", *ISAS[isa]["flags"]])


def _isas(settings: Settings) -> list[str]:
    wanted = [isa for isa in ISAS if isa in (settings.isas or ISAS) and isa != "scalar"]
    possible = [isa for isa in wanted if _can_build_isa(settings, isa)]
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


def _emulator(settings: Settings) -> list[str]:
    if settings.board:
        return BOARD_EMULATOR
    processor = settings.target.split("-")[0]
    # qemu's AVX2 is faulty, and a processor without it is the one worth emulating.
    model = ["-cpu", "Nehalem"] if processor == "x86_64" else []
    return [f"qemu-{processor}", *model] if processor else []


def _probe(settings: Settings) -> Found:
    if not shutil.which(shlex.split(settings.cc)[0]):
        raise UserError(f"the C compiler {settings.cc} was not found")
    machine = subprocess.run(
        [*_compiler(settings), "-dumpmachine"], capture_output=True, text=True, check=False
    ).stdout.strip()
    uses_openmp = "#include <omp.h>\nint main(void) { return omp_get_max_threads(); }"
    return Found(
        compiler=settings.cc,
        machine=machine,
        isas=_isas(settings),
        openmp=optional("openmp", settings.openmp, _builds(settings, uses_openmp, ["-fopenmp"])),
        openblas=optional("openblas", settings.openblas, _has_openblas(settings)),
        tuning=[
            flag for flag in FLAGS["if_known"] if _builds(settings, "", ["-E", "-Werror", flag])
        ],
        emulator=_emulator(settings),
    )


def configure(settings: Settings) -> tuple[Environment, Found]:
    """The environment that all C code of the project is built in."""
    found = _probe(settings)
    env = Environment(
        tools=["gcc", "g++", "gnulink", "ar", "install", "textfile"], ENV=dict(os.environ)
    )
    sanitize = []
    if settings.sanitize:
        sanitize = [f"-fsanitize={settings.sanitize}", "-fno-sanitize-recover=all"]
    if "fuzzer" in settings.sanitize:
        # No input byte is compared as it is, so watching comparisons would only cost time.
        sanitize += ["-fno-sanitize-coverage=trace-cmp"]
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
            *(BOARD_LINK_FLAGS if settings.board else []),
            *settings.ldflags,
        ],
        LIBS=["m"],
        STATIC_AND_SHARED_OBJECTS_ARE_THE_SAME=True,
    )
    if settings.coverage:
        env.Append(CFLAGS=["-Og", "--coverage"], LINKFLAGS=["--coverage"])
    if settings.werror:
        env.Append(CFLAGS=["-Werror"])
    if not settings.verbose:
        for step in ("CC", "CXX", "NVCC", "SHCC", "AR", "LINK", "SHLINK"):
            env[f"{step}COMSTR"] = f"  {step.removeprefix('SH'):<5}$TARGET"
    return env, found
