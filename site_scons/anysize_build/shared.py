"""Shared libraries, by each system's own conventions."""

import re
from pathlib import Path
from typing import Any

from SCons.Action import Action
from SCons.Environment import Environment

from .toolchain import Found

# Public structs never grow, so this never changes.
SONAME_VERSION = 0


def version() -> str:
    header = Path("include/anysize/status.h").read_text()
    return str(re.findall(r'#define ASZ_VERSION "(.*)"', header)[0])


def _shared_version() -> str:
    return f"{SONAME_VERSION}.{version().split('.', 1)[1]}"


def _exports(name: str) -> list[str]:
    """The headers need no __declspec, since a DLL gets this list."""
    headers = "".join(path.read_text() for path in sorted(Path("include/anysize").glob("*.h")))
    declared = re.findall(r"^ASZ_(?:API|OPERATOR) [^(]*\b(asz_\w+)\(", headers, re.MULTILINE)
    return [each for each in declared if each.startswith("asz_cuda_") == name.endswith("_cuda")]


def _dll(env: Environment, path: Path, objects: Any, libraries: list[str]) -> Any:
    """NAME.dll, which needs no DLL of the compiler's, and its import library."""
    listed = env.Textfile(f"{path}.def", ["EXPORTS", *_exports(path.name), ""])
    link = "$LINK -shared -static -o $TARGET $LINKFLAGS $SOURCES $LIBRARIES"
    return env.Command(
        [f"{path}.dll", str(path.with_name(f"lib{path.name}.dll.a"))],
        [listed, objects],
        Action(f"{link} -Wl,--out-implib,${{TARGETS[1]}}", "$SHLINKCOMSTR"),
        LIBRARIES=libraries,
    )


def _with_link(env: Environment, dylib: Any) -> Any:
    name = dylib[0].abspath.replace(f".{SONAME_VERSION}.dylib", ".dylib")
    return dylib + env.Command(name, dylib, Action("ln -sf $SOURCE.file $TARGET", None))


def _dylib(env: Environment, path: Path, objects: Any, libraries: list[str]) -> Any:
    """libNAME.0.dylib, which programs find by their rpath, and the link libNAME.dylib."""
    file = f"lib{path.name}.{SONAME_VERSION}.dylib"
    naming = f"-install_name,@rpath/{file},-current_version,{_shared_version()}"
    link = f"$LINK -dynamiclib -Wl,{naming} -o $TARGET $LINKFLAGS $SOURCES $LIBRARIES"
    library = env.Command(
        str(path.with_name(file)), objects, Action(link, "$SHLINKCOMSTR"), LIBRARIES=libraries
    )
    return _with_link(env, library)


def shared_library(
    env: Environment, found: Found, target: str, objects: Any, libraries: list[str]
) -> Any:
    """Its files, the library itself first; none for a target with no operating system."""
    if not found.hosted:
        return []
    if found.system in ("windows", "macos"):
        link = _dll if found.system == "windows" else _dylib
        return link(env, Path(target), objects, libraries)
    return env.SharedLibrary(target, objects, SHLIBVERSION=_shared_version(), _LIBFLAGS=libraries)


def install_shared(env: Environment, found: Found, root: str, files: Any) -> Any:
    if found.system == "windows":
        return env.Install(f"{root}/bin", files[0]) + env.Install(f"{root}/lib", files[1])
    if found.system == "macos":
        return _with_link(env, env.Install(f"{root}/lib", files[0]))
    return env.InstallVersionedLib(f"{root}/lib", files)
