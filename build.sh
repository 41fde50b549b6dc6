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
need_clang_19() { need_program clang-19 && need_program lld-19 wasm-ld-19 && need_program llvm-19 llvm-ar-19; }
has_header() { echo "#include <$2>" | $1 -E -x c -; }

in_turn() { # LOCK COMMAND...: builds that run side by side take turns
    if command -v flock >/dev/null; then flock "$@"; else shift && "$@"; fi
}

install_packages() {
    [ -n "$missing" ] || return 0
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    if ! command -v apt-get >/dev/null || ! command -v "${sudo:-sh}" >/dev/null; then
        echo "Please install these, by their Debian names, and run this again:$missing" >&2
        exit 1
    fi
    echo "Installing with ${sudo:+sudo }apt-get:$missing"
    in_turn /etc/apt $sudo apt-get -qq update || echo "Going on with the package lists as they are." >&2
    # shellcheck disable=SC2086
    in_turn /etc/apt $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install $missing
}

install_python_packages() { # the name of a list in tools/
    venv=$root/build/venv
    list=$root/tools/requirements-$1.txt
    cmp -s "$list" "$venv/$1.installed" && return 0
    echo "Installing into $venv: $(grep -v '^#' "$list" | tr '\n' ' ')"
    [ -x "$venv/bin/pip" ] || in_turn "$root/tools" python3 -m venv "$venv"
    alone=
    [ "$1" != executorch ] || alone=--no-deps
    in_turn "$root/tools" "$venv/bin/pip" install -q $alone -r "$list"
    cp "$list" "$venv/$1.installed"
}

compiler=${CC:-cc}
cross=
on_gpu=false
with_rvv=false
python_lists=
for argument; do
    case $argument in
    CC=*) compiler=${argument#CC=} ;;
    device=cuda) on_gpu=true ;;
    isas=*rvv*) with_rvv=true ;;
    target=native) ;;
    target=*) cross=${argument#target=} ;;
    esac
done

scons=scons
if ! command -v scons >/dev/null && python3 -c 'import SCons' 2>/dev/null; then
    scons='python3 -m SCons'
else
    need_program scons
fi
if [ "$cross" = aarch64-linux-gnu ]; then
    need_program gcc-aarch64-linux-gnu aarch64-linux-gnu-gcc
    need libc6-dev-arm64-cross has_header aarch64-linux-gnu-gcc gnu/stubs-lp64.h
elif [ "$cross" = arm-linux-gnueabihf ]; then
    need_program gcc-arm-linux-gnueabihf arm-linux-gnueabihf-gcc
    need libc6-dev-armhf-cross has_header arm-linux-gnueabihf-gcc gnu/stubs-hard.h
elif [ "$cross" = arm-none-eabi ]; then
    need_program gcc-arm-none-eabi arm-none-eabi-gcc
    need picolibc-arm-none-eabi has_header "arm-none-eabi-gcc --specs=picolibc.specs" picolibc.h
elif [ "$cross" = x86_64-linux-gnu ] && [ "$(uname -m)" != x86_64 ]; then
    need_program gcc-x86-64-linux-gnu x86_64-linux-gnu-gcc
    need libc6-dev-amd64-cross has_header x86_64-linux-gnu-gcc gnu/stubs-64.h
elif [ "$cross" = riscv64-linux-gnu ]; then
    need_program gcc-riscv64-linux-gnu riscv64-linux-gnu-gcc
    need libc6-dev-riscv64-cross has_header riscv64-linux-gnu-gcc gnu/stubs-lp64d.h
    if $with_rvv; then need_clang_19; fi
elif [ "$cross" = wasm32-wasi ]; then
    need_clang_19
    need wasi-libc has_header "clang-19 --target=wasm32-wasi" wasi/api.h
    need libclang-rt-19-dev-wasm32 sh -c 'ls "$(clang-19 --target=wasm32-wasi -print-libgcc-file-name)"'
elif [ "$cross" = x86_64-w64-mingw32 ]; then
    need_program gcc-mingw-w64-x86-64-win32 x86_64-w64-mingw32-gcc
elif [ "${cross%-macos}" != "$cross" ]; then
    need_program llvm-19 llvm-objdump-19
    python_lists=macos
elif [ "$compiler" = clang ]; then
    need_program clang
elif [ "$compiler" = cc ] || [ "$compiler" = gcc ]; then
    need_program gcc "$compiler"
    need libc6-dev has_header "$compiler" math.h
fi

for argument; do
    if [ "$argument" = count ]; then
        need_program gcc cc
        case $cross in
        aarch64-*) need_program llvm-19 llvm-mca-19 && need_program "g++-$cross" "$cross-g++" ;;
        arm-linux-*) need_program "g++-$cross" "$cross-g++" ;;
        arm-none-eabi) need python3-pip python3 -m pip --version ;;
        esac
    fi
    case $argument in
    demo) need_library libstb-dev stb ;;
    test-cuda) need_program g++ ;;
    test-gpu) ;;
    wheel | test-python | perf-python)
        need python3-dev python3 -c 'import sysconfig; open(sysconfig.get_path("include") + "/Python.h")'
        python_lists="$python_lists wheel"
        [ "$argument" = wheel ] || python_lists="$python_lists peers"
        [ "$argument" != test-python ] || { need_program g++ && python_lists="$python_lists executorch"; }
        ;;
    fuzz)
        need_program clang
        need libclang-rt-dev sh -c 'ls "$(clang -print-runtime-dir)"/libclang_rt.fuzzer*'
        ;;
    test | test-* | footprint | count | example-*)
        if [ "$cross" = arm-none-eabi ]; then
            need_program qemu-system-arm
        elif [ "$cross" = wasm32-wasi ]; then
            need_program nodejs node
        elif [ "$cross" = x86_64-w64-mingw32 ]; then
            need_program wine
            need wine64 test -e /usr/lib/wine/wine64
            if [ "$argument" = test-shared ]; then need_program clang; fi
        elif [ "${cross%-macos}" != "$cross" ]; then
            :
        elif [ -n "$cross" ]; then
            need_program qemu-user "qemu-${cross%%-*}"
        elif [ "${argument#test}" != "$argument" ]; then
            need_library libcriterion-dev criterion
            need_library libstb-dev stb
            need_library libopenblas-openmp-dev openblas
        fi
        ;;
    lint)
        need_program clang-format
        need_program clang-tidy
        need_program clang-tidy-19
        need_program g++
        need_library libcriterion-dev criterion
        need_library libstb-dev stb
        need_library libopenblas-openmp-dev openblas
        python_lists="$python_lists lint"
        ;;
    coverage)
        need_program g++
        need_library libopenblas-openmp-dev openblas
        python_lists="$python_lists coverage"
        ;;
    peers | sweep | report | parity)
        if $on_gpu && [ "$argument" = peers ]; then continue; fi
        need_library libopenblas-openmp-dev openblas
        python_lists="$python_lists peers"
        ;;
    esac
done
[ -z "$python_lists" ] || need python3-venv python3 -c 'import ensurepip, venv'

install_packages
for name in $python_lists; do install_python_packages "$name"; done
[ "$PWD" = "$root" ] || set -- -C "$root" "$@"
exec $scons -Q "$@"
