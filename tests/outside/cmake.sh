#!/bin/sh
# Builds anysize from source inside other CMake projects, and runs their programs.
# usage: cmake.sh [cuda]
set -eu
. tests/outside/common.sh
projects=$PWD/tests/outside/cmake
source="$work/any size"
mkdir "$source"
cp -r CMakeLists.txt sources.json cmake cuda examples include integrations packaging simd src tests zephyr "$source"
readme_program >"$work/readme.c"
cd "$work"

configures() { # PROJECT OPTION...
    project=$1
    shift
    rm -rf build
    cmake -S "$project" -B build -DANYSIZE="$source" --no-warn-unused-cli "$@" >said 2>&1
}
builds() {
    { configures "$@" && cmake --build build --parallel 2 >said 2>&1; } || fail "$1: $(tail -30 said)"
    if grep -i -A3 warning said; then fail "$1 has warnings"; fi
}
prints() { # WORDS COMMAND...
    words=$1
    shift
    said=$("$@" 2>&1) && echo "$said" | grep -qxE "$words" || fail "$* said: $said"
}
on_board() {
    qemu-system-arm -M mps3-an547 -nographic -monitor none -serial none -nic none \
        -semihosting-config enable=on -kernel "$1"
}

for option in ANYSIZE_ISAS=helium ANYSIZE_ISAS=mmx ANYSIZE_DTYPES=f32,f8 ANYSIZE_STACK=tiny ANYSIZE_OPENMP=maybe; do
    if configures "$source" "-D$option" || ! grep -q "^  ${option%=*}[=:]" said; then fail "$option: $(cat said)"; fi
done

builds "$projects/user" -DREADME_PROGRAM="$work/readme.c" -DANYSIZE_DTYPES=f32 -DANYSIZE_STACK=small \
    -DANYSIZE_OPENBLAS=OFF -DCMAKE_BUILD_TYPE=MinSizeRel
prints '2.5 1.5' build/readme
prints '(avx2|avx512|neon), stack 16384, openmp' build/built_with
readelf -d build/readme | grep 'NEEDED.*omp' && fail "a program needs a library that it does not call"

board="-DCMAKE_TOOLCHAIN_FILE=$projects/cortex-m55.cmake"
builds "$projects/firmware" "$board" -DANYSIZE_DTYPES=f32,u8 -DCMAKE_BUILD_TYPE=MinSizeRel
prints 'helium, stack 16384' on_board build/built_with
on_board build/firmware
grep -q '^C_FLAGS.*-fno-tree-vectorize' build/CMakeFiles/firmware.dir/flags.make ||
    fail "GCC's vectorizer is on in the application"
builds "$projects/zephyr" "$board"
prints 'helium, stack 16384' on_board build/built_with
builds "$projects/esp-idf" "$board" -DANYSIZE_ISAS=scalar -DANYSIZE_DTYPES=f32
prints 'scalar, stack 4096' on_board build/built_with

quick='-DANYSIZE_ISAS=scalar -DANYSIZE_DTYPES=f32 -DANYSIZE_CFLAGS=-O0'
# shellcheck disable=SC2086
builds "$source/integrations/onnxruntime" $quick
cmake --install build --prefix alone >/dev/null
[ "$(find alone -type f)" = alone/lib/libanysize_onnxruntime.so ] || fail "ONNX Runtime's library does not install alone"
nm -D alone/lib/libanysize_onnxruntime.so | grep -q 'T RegisterCustomOps' || fail "its entry is missing"

cuda=no
[ "${1:-}" != cuda ] || cuda=yes
# shellcheck disable=SC2086
builds "$source" $quick -DANYSIZE_CUDA=$cuda -DANYSIZE_CUDA_ARCHS=87
cmake --install build --prefix installed >/dev/null
export PKG_CONFIG_PATH="$work/installed/lib/pkgconfig" LD_LIBRARY_PATH="$work/installed/lib"
# shellcheck disable=SC2046
{
    cc "$source/examples/offload.c" $(pkg-config --cflags --libs anysize-cuda) -o offload
    cc -static "$source/tests/outside/built_with.c" $(pkg-config --static --cflags --libs anysize) -o static 2>/dev/null
}
prints 'running on .*' ./offload
prints 'scalar, stack 4096, openmp.*' ./static
echo "FetchContent, add_subdirectory, the stand-ins for Zephyr and ESP-IDF, and installing are right."
