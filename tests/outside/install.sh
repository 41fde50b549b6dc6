#!/bin/sh
# Installs, then builds the README's program outside the checkout: as C through pkg-config, shared
# and static, and as C++ through CMake. The arguments go to build.sh.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
./build.sh install prefix="$work/prefix" "$@" >/dev/null
sed -n '/^```c$/,/^```$/{/^```/!p;}' README.md >"$work/main.c"
cd "$work"

export PKG_CONFIG_PATH="$work/prefix/lib/pkgconfig"
# shellcheck disable=SC2046
cc main.c $(pkg-config --cflags --libs anysize) -Wl,-rpath,"$work/prefix/lib" -o shared
# shellcheck disable=SC2046
cc -static main.c $(pkg-config --static --cflags --libs anysize) -o static

cp main.c main.cpp
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(consumer CXX)
find_package(anysize 0.1 REQUIRED)
add_executable(from_cmake main.cpp)
target_link_libraries(from_cmake anysize::anysize)
END
cmake -S . -B cmake -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build cmake >/dev/null

for program in shared static cmake/from_cmake; do
    [ "$("./$program")" = "2.5 1.5" ] || { echo "FAILED: $program" >&2; exit 1; }
done
echo "The installed library serves pkg-config and CMake."
