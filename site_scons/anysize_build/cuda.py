"""libanysize_cuda: the GPU back end if nvcc is found, and else calls that only refuse."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from SCons.Action import Action
from SCons.Defaults import CScan

from . import sources
from .library import Library, Node
from .options import Settings
from .shared import shared_library
from .toolchain import Found, optional

# Other named targets neither look for nvcc nor wait for it.
TARGETS = {"cuda", "install", "example-offload", "test-gpu"}

PROBE = "#include <cublas_v2.h>\n"


@dataclass(frozen=True)
class GpuLibrary:
    """The built library. Without a toolkit it has no `include` and no `link_flags`."""

    static: Node
    shared: Node
    include: str
    link_flags: list[str]


def compilations() -> Iterator[tuple[str, str, list[str]]]:
    """Each object's name, source and defines."""
    for file, bits in sources.copies(sources.LIST["cuda"], with_f64=True):
        defines = ["ASZ_KERNEL_ISA=cuda", f"ASZ_REAL_BITS={bits}"]
        name = "_".join(Path(file).with_suffix("").parts[1:])
        yield f"{name}_f{bits}.o", f"#{file}", defines


def _usual_archs(nvcc: str) -> list[str]:
    """Those that this nvcc knows."""
    known = subprocess.check_output([nvcc, "--list-gpu-code"], text=True).split()
    return [arch for arch in sources.LIST["cuda_archs"] if f"sm_{arch}" in known]


def _nvcc_command(nvcc: str, settings: Settings) -> list[str]:
    archs = settings.cuda_archs or _usual_archs(nvcc)
    command = [nvcc, "-c", *sources.FLAGS["nvcc"], "-Xptxas=-warn-spills", "-Xcompiler=-Wall"]
    # The kernels need nothing newer than the oldest has, so all share its PTX.
    codes = ",".join([*(f"sm_{arch}" for arch in archs), f"compute_{archs[0]}"])
    command += [f"-arch=compute_{archs[0]}", f"-code={codes}"]
    if settings.werror:
        command += ["-Werror=all-warnings", "-Xptxas=-Werror"]
    return command + settings.nvccflags


def _toolkit(settings: Settings) -> dict[str, str] | None:
    """nvcc's own settings, if it can compile what we need."""
    home = os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH")
    nvcc = shutil.which(f"{home}/bin/nvcc" if home else "nvcc")
    if not nvcc or settings.cuda == "no" or (settings.target and settings.cuda == "auto"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.cu").write_text(PROBE)
        command = [nvcc, "-v", "-std=c++20", "-E", "probe.cu", *settings.nvccflags]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode or "cublasGemmStridedBatchedEx_64(" not in done.stdout:
        return None
    lines = [line[3:].partition("=") for line in done.stderr.splitlines() if line.startswith("#$ ")]
    return {name: value for name, _, value in lines} | {"nvcc": nvcc}


def _folders(flags: str, prefix: str) -> list[str]:
    words = [word for word in flags.replace('"', "").split() if word.startswith(prefix)]
    return [os.path.realpath(word[2:]) for word in words if not word.endswith("stubs")]


def build(lib: Library, settings: Settings, found: Found, targets: list[str]) -> GpuLibrary | None:
    """None if the targets do not need it. A path, or no target at all, may."""
    named = any(name in TARGETS or os.sep in name or name == "." for name in targets)
    if targets and not named and settings.device != "cuda":
        return None
    env, folder = lib.env.Clone(), f"{settings.directory}/cuda"
    toolkit = _toolkit(settings)
    optional("cuda", settings.cuda, toolkit is not None)
    print(f"anysize: CUDA {'by ' + toolkit['nvcc'] if toolkit else 'no'}")
    include, flags = "", []
    if toolkit:
        env.Append(CPPPATH=["#cuda"])
        command = [*_nvcc_command(toolkit["nvcc"], settings), "$_CPPDEFFLAGS", "$_CPPINCFLAGS"]
        action = Action([[*command, "$SOURCE", "-o", "$TARGET"]], "$NVCCCOMSTR")
        objects = [
            env.Command(
                f"{folder}/{name}",
                source,
                action,
                source_scanner=CScan,
                CPPDEFINES=[*env["CPPDEFINES"], *defines],
            )
            for name, source, defines in compilations()
        ]
        include = next(iter(_folders(toolkit.get("INCLUDES", ""), "-I")), "/usr/include")
        for path in _folders(toolkit.get("LIBRARIES", ""), "-L"):
            flags += [f"-L{path}", f"-Wl,-rpath,{path}"]
        # cuBLAS is loaded when a GPU is opened, and found by these paths.
        flags += [f"-l{name}" for name in sources.LIST["cuda_libraries"]]
    else:
        objects = env.Object(f"{folder}/absent.o", "#cuda/absent.c")

    target, shared = f"{settings.directory}/lib/anysize_cuda", []
    if lib.shared:
        # Public calls go to libanysize.so; the hidden helpers are private copies from the archive.
        linked = [lib.shared[0].abspath, lib.static[0].abspath, *flags, "-lm"]
        if found.system == "posix":
            linked.append("-Wl,--exclude-libs,ALL,-rpath,'$$ORIGIN'")
        shared = shared_library(env, found, target, objects, linked)
        env.Depends(shared, [lib.shared, lib.static])
    gpu = GpuLibrary(env.StaticLibrary(target, objects), shared, include, flags)
    env.Alias("cuda", [gpu.static, gpu.shared])
    return gpu
