"""`scons install` and `scons dist`."""

import tarfile
from pathlib import Path
from typing import Any

from SCons.Action import Action
from SCons.Environment import Environment

from .cuda import GpuLibrary
from .library import Library
from .options import Settings
from .shared import install_shared, version
from .toolchain import Found, libraries_of, pkg_config

TEMPLATES = {
    "anysize.pc": "pkgconfig",
    "anysize-cuda.pc": "pkgconfig",
    "anysize-config.cmake": "cmake/anysize",
    "anysize-config-version.cmake": "cmake/anysize",
}


def install(lib: Library, gpu: GpuLibrary, settings: Settings, found: Found) -> None:
    env, root = lib.env, settings.destdir + settings.prefix
    openmp = libraries_of(settings, ["-fopenmp"]) if found.openmp else []
    blas = libraries_of(settings, pkg_config("--libs", "openblas") or []) if found.openblas else []
    values = {
        "@PREFIX@": settings.prefix,
        "@VERSION@": version(),
        "@POINTER_SIZE@": str(found.pointer_size),
        "@OPENMP_LIBRARIES@": ";".join(openmp),
        "@OPENBLAS_LIBRARIES@": ";".join(blas),
        "@PRIVATE_LIBS@": " ".join(lib.static_flags),
        "@CUDA_LIBS@": " ".join(gpu.link_flags),
    }
    installed = env.Install(f"{root}/include/anysize", env.Glob("#include/anysize/*.h"))
    installed += env.Install(f"{root}/lib", [lib.static, gpu.static])
    for shared in filter(None, (lib.shared, gpu.shared)):
        installed += install_shared(env, found, root, shared)
    for name, folder in TEMPLATES.items():
        target = f"{root}/lib/{folder}/{name}"
        installed += env.Substfile(target, f"#packaging/{name}.in", SUBST_DICT=values)
    installed += env.Install(f"{root}/lib/cmake/anysize", "#packaging/anysize-as-needed.cmake")
    env.Alias("install", installed)


# What a source archive holds.
DISTRIBUTED = """
.ci .clang-format .clang-tidy .gitignore CMakeLists.txt LICENSE README.md SConstruct build.sh
idf_component.yml pyproject.toml sources.json cmake cuda docs examples include integrations
packaging perf python simd site_scons src tests tools zephyr
""".split()


def _anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if Path(entry.name).name == "__pycache__":
        return None
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def dist(env: Environment, settings: Settings) -> None:
    name = f"anysize-{version()}"

    def pack(target: Any, **_: Any) -> None:
        with tarfile.open(target[0].abspath, "w:gz") as archive:
            for path in DISTRIBUTED:
                archive.add(path, f"{name}/{path}", filter=_anonymous)

    archive = env.Command(f"{settings.directory}/{name}.tar.gz", [], Action(pack, "  TAR  $TARGET"))
    env.Alias("dist", env.AlwaysBuild(archive))
