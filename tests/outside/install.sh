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
cp examples/offload.c examples/example.h tests/outside/exports.txt "$work"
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
add_executable(offload offload.c)
target_link_libraries(offload anysize::cuda)
END
cmake -S . -B cmake -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build cmake >/dev/null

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
