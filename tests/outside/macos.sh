#!/bin/sh
# The dylib, as far as a cross-compiler can show it: nothing here runs.
# usage: macos.sh LIBRARY_FOLDER COMPILER
set -eu
folder=$1 cc=$2
. tests/outside/common.sh

llvm-nm-19 -gU "$folder/libanysize.dylib" | sed 's/.* _//' | grep -vE '^(_dso_handle|_?mh_dylib_header)$' | check_exports
[ "$(readlink "$folder/libanysize.dylib")" = libanysize.0.dylib ] || fail "libanysize.dylib is no link to its version"

readme_program >"$work/readme.c"
$cc -std=c11 -Wall -Werror -Iinclude "$work/readme.c" "$folder/libanysize.a" -o "$work/static"
$cc -std=c11 -Wall -Werror -Iinclude "$work/readme.c" -L"$folder" -lanysize -o "$work/shared"
llvm-objdump-19 --macho --dylibs-used "$work/shared" | grep -q '@rpath/libanysize.0.dylib' ||
    fail "a program would not look for the dylib by its rpath"
echo "The dylib's exports, its name and both links of the README's program are right. Nothing was run."
