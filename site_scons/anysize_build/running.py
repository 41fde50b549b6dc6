"""Targets that run programs."""

import atexit
import os
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from SCons.Action import Action
from SCons.Environment import Environment

from .library import Library

# Before version 2.76, glib's own allocator can hang qemu in the child of a fork.
FOR_QEMU = {"G_SLICE": "always-malloc"}


def run(env: Environment, name: str, needs: Any, *commands: Sequence[str], **variables: str) -> Any:
    """A target that runs commands in turn, with no shell between, every time it is asked for."""

    def action(**_: Any) -> int:
        for command in commands:
            sys.stdout.flush()
            status = subprocess.call(command, env=os.environ | FOR_QEMU | variables)
            if status:
                return status
        return 0

    return env.AlwaysBuild(env.Alias(name, needs, Action(action, None)))


def run_last(env: Environment, name: str, needs: Any, command: Sequence[str]) -> Any:
    """A target whose command runs once SCons has finished, and so has the last word and status."""

    def finish() -> None:
        sys.stdout.flush()
        os._exit(subprocess.call(command))

    def action(**_: Any) -> None:
        atexit.register(finish)

    return env.AlwaysBuild(env.Alias(name, needs, Action(action, None)))


def program(env: Environment, lib: Library, name: str, sources: Any, *flags: str) -> Any:
    """A program on the static library. `flags` are further libraries."""
    return env.Program(name, [sources, lib.static], _LIBFLAGS=[*flags, "-lm"])[0]


def python() -> str:
    """The Python that has the peers and the linters: build.sh's, or the one on the path."""
    own = os.path.join(os.path.dirname(os.path.dirname(os.path.dirname(__file__))), "build/venv")
    return f"{own}/bin/python" if os.path.exists(own) else "python3"
