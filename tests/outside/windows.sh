#!/bin/sh
# The DLL as a user meets it.
# usage: windows.sh LIBRARY_FOLDER COMPILER EMULATOR...
set -eu
folder=$1 cc=$2
shift 2
. tests/outside/common.sh

"${cc%gcc}objdump" -p "$folder/anysize.dll" >"$work/tables"
sed -n '/Name Pointer\] Table/,/^$/s/.*[0-9]\] //p' "$work/tables" | check_exports
sed -n 's/.*DLL Name: //p' "$work/tables" | grep -vixE 'kernel32.dll|msvcrt.dll' &&
    fail "the DLL needs those, which Windows does not have"

readme_program >"$work/readme.c"
$cc -std=c11 -Wall -Werror -Iinclude "$work/readme.c" "$folder/libanysize.dll.a" -o "$work/readme.exe"
"$@" "$work/readme.exe" >/dev/null 2>&1 && fail "the README's program ran without the DLL"
cp "$folder/anysize.dll" "$work"
[ "$("$@" "$work/readme.exe" | tr -d '\r')" = "2.5 1.5" ] || fail "the README's program printed something else"

# Clang stands in for MSVC: with its dialect and its macros, and none of GCC's or its own.
for dialect in "c -std=c11" "c++ -std=c++14"; do
    for header in include/anysize/*.h; do
        # shellcheck disable=SC2086
        clang --target=x86_64-pc-windows-msvc -U__clang__ -D__attribute__=unknown_to_msvc -ffreestanding \
            -fsyntax-only -Wall -Wgnu -Wpedantic -Werror -Wno-unused-function -Wno-keyword-macro \
            -Wno-empty-translation-unit -Iinclude -x $dialect "$header"
    done
done
echo "The DLL's exports, its imports, the README's program and the headers are right."
