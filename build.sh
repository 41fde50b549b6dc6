#!/bin/sh
# usage: ./build.sh [TARGET...] [option=value...]        `./build.sh -h` lists them
# Installs the packages that the targets lack, then calls scons.
set -eu
root=$(cd "$(dirname "$0")" && pwd)

missing=
need() { # PACKAGE COMMAND...: the package is missing if the command fails
    package=$1
    shift
    "$@" >/dev/null 2>&1 || case " $missing " in
    *" $package "*) ;;
    *) missing="$missing $package" ;;
    esac
}
need_program() { need "$1" command -v "${2:-$1}"; }
need_library() {
    need_program pkg-config
    need "$1" pkg-config --exists "$2"
}
has_header() { echo "#include <$2>" | $1 -E -x c -; }

install_packages() {
    [ -n "$missing" ] || return 0
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    if ! command -v apt-get >/dev/null || ! command -v "${sudo:-sh}" >/dev/null; then
        echo "Please install these, by their Debian names, and run this again:$missing" >&2
        exit 1
    fi
    echo "Installing with ${sudo:+sudo }apt-get:$missing"
    $sudo apt-get -qq update || echo "Going on with the package lists as they are." >&2
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install $missing
}

install_python_packages() { # the name of a list in tools/
    venv=$root/build/venv
    list=$root/tools/requirements-$1.txt
    cmp -s "$list" "$venv/$1.installed" && return 0
    echo "Installing into $venv: $(grep -v '^#' "$list" | tr '\n' ' ')"
    [ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
    "$venv/bin/pip" install -q -r "$list"
    cp "$list" "$venv/$1.installed"
}

compiler=${CC:-cc}
cross=
for argument; do
    case $argument in
    CC=*) compiler=${argument#CC=} ;;
    target=native) ;;
    target=*) cross=${argument#target=} ;;
    esac
done

need_program scons
if [ "$cross" = aarch64-linux-gnu ]; then
    need_program gcc-aarch64-linux-gnu aarch64-linux-gnu-gcc
    need libc6-dev-arm64-cross has_header aarch64-linux-gnu-gcc gnu/stubs-lp64.h
elif [ "$compiler" = clang ]; then
    need_program clang
elif [ "$compiler" = cc ] || [ "$compiler" = gcc ]; then
    need_program gcc "$compiler"
    need libc6-dev has_header "$compiler" math.h
fi

python_lists=
for argument; do
    case $argument in
    demo) need_library libstb-dev stb ;;
    test | test-*)
        if [ -n "$cross" ]; then
            need_program qemu-user "qemu-${cross%%-*}"
        else
            need_library libcriterion-dev criterion
            need_library libstb-dev stb
            need_library libopenblas-openmp-dev openblas
        fi
        ;;
    lint)
        need_program clang-format
        need_program clang-tidy
        need_library libcriterion-dev criterion
        need_library libstb-dev stb
        need_library libopenblas-openmp-dev openblas
        python_lists="$python_lists lint"
        ;;
    peers | parity)
        need_library libopenblas-openmp-dev openblas
        python_lists="$python_lists peers"
        ;;
    esac
done
[ -z "$python_lists" ] || need python3-venv python3 -c 'import ensurepip, venv'

install_packages
for name in $python_lists; do install_python_packages "$name"; done
[ "$PWD" = "$root" ] || set -- -C "$root" "$@"
exec scons -Q "$@"
