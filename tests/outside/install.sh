#!/bin/sh
# Installs the project in the current folder, through a staging root. Then, outside it, builds the
# README's program and the offload example: as C through pkg-config, shared and static, and through
# CMake, the former as C++. The arguments go to build.sh.
set -eu
. tests/outside/common.sh
prefix=$work/prefix
./build.sh install prefix="$prefix" DESTDIR="$work/stage" "$@" >/dev/null
[ ! -e "$prefix" ] || fail "DESTDIR was ignored"
mv "$work/stage$prefix" "$prefix"
readme_program >"$work/main.c"
cp examples/offload.c examples/example.h tests/outside/built_with.c tests/outside/exports.txt "$work"
cd "$work"

nm -D --defined-only "$prefix/lib/libanysize.so" "$prefix/lib/libanysize_cuda.so" | awk 'NF == 3 {print $3}' |
    LC_ALL=C sort | diff exports.txt - || fail "the exports are not the pinned names"
if readelf -d "$prefix/lib/libanysize_cuda.so" | grep -E 'NEEDED.*\[libcu'; then
    fail "a program would need CUDA's libraries to start"
fi
for header in "$prefix"/include/anysize/*.h; do
    c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$prefix/include" -x c++ "$header"
done

export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
# shellcheck disable=SC2046
{
    cc main.c $(pkg-config --cflags --libs anysize) -Wl,-rpath,"$prefix/lib" -o shared
    cc -static main.c $(pkg-config --static --cflags --libs anysize) -o static
    cc offload.c $(pkg-config --cflags --libs anysize-cuda) -Wl,-rpath,"$prefix/lib" -o offload
}

cp main.c main.cpp
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(consumer C CXX)
find_package(anysize 0.1 REQUIRED)
add_executable(from_cmake main.cpp)
target_link_libraries(from_cmake anysize::anysize)
target_link_options(from_cmake PRIVATE LINKER:--no-as-needed)
add_executable(offload offload.c)
target_link_libraries(offload anysize::cuda)
add_executable(built_with built_with.c)
target_link_libraries(built_with anysize::anysize)
END
# Clang has an OpenMP runtime of its own, or none.
if command -v clang++ >/dev/null; then export CC=clang CXX=clang++; else echo "skipped: a user with Clang"; fi
cmake -S . -B cmake -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build cmake >/dev/null
readelf -d cmake/from_cmake | grep -E 'NEEDED.*(omp|openblas)' && fail "a program needs a library that it does not call"
# shellcheck disable=SC2046
cc built_with.c $(pkg-config --cflags --libs anysize) -Wl,-rpath,"$prefix/lib" -o built_with
[ "$(cmake/built_with)" = "$(./built_with)" ] || fail "through CMake, the adapters are $(cmake/built_with)"

finds() { # ARGUMENTS [LINE_BEFORE]
    rm -rf finding && mkdir finding
    printf 'cmake_minimum_required(VERSION 3.19)\nproject(finding C)\n%s\nfind_package(anysize %s)\n' \
        "${2:-}" "$1" >finding/CMakeLists.txt
    cmake -S finding -B finding/build -DCMAKE_PREFIX_PATH="$prefix" >said 2>&1
}
refused() { # WORDS ARGUMENTS [LINE_BEFORE]
    if finds "$2" "${3:-}" || ! grep -q "$1" said; then fail "find_package(anysize $2): $(cat said)"; fi
}
version=$(pkg-config --modversion anysize)
finds "0.1...$version REQUIRED COMPONENTS cuda OPTIONAL_COMPONENTS bogus" || fail "$(cat said)"
if ./built_with | grep -q openmp; then finds "REQUIRED COMPONENTS openmp" || fail "$(cat said)"; fi
refused 'no component bogus' 'REQUIRED COMPONENTS bogus'
refused 'not accepted' '99 REQUIRED'
refused 'not accepted' "0.0.1...<$version REQUIRED"
refused 'not accepted' '0.0.1...0.0.5 REQUIRED'
refused 'pointers of' REQUIRED 'set(CMAKE_SIZEOF_VOID_P 2)'

for program in shared static cmake/from_cmake; do
    [ "$("./$program")" = "2.5 1.5" ] || fail "$program"
done
case " $* " in
*" cuda=no "*) where='running on the CPU (cuda_open: this library was built without CUDA)' ;;
*) where='running on ' ;;
esac
for program in offload cmake/offload; do
    "./$program" >said && grep -qF "$where" said || fail "$program said: $(cat said)"
done
echo "The installed library serves pkg-config and CMake; the offload example is $(head -1 said)."
