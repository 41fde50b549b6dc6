#!/bin/sh
# The library as a user meets it: linked, from the README, and through the demo.
# usage: check.sh BUILD_FOLDER COMPILER
set -eu
build=$1 cc=$2
. tests/outside/common.sh

# The README's program needs the archive and libm, and takes only the operator that it calls.
readme_program >"$work/readme.c"
$cc -std=c11 -Wall -Werror -Iinclude "$work/readme.c" "$build/lib/libanysize.a" -lm -o "$work/readme"
[ "$("$work/readme")" = "2.5 1.5" ] || fail "the README's program printed something else"
nm "$work/readme" | grep -E 'asz_(copy|grad_|affine|openmp|product)' && fail "a static link took code that it does not call"

runs() { # PROGRAM FLAG...: linked as the README says
    name=$1
    shift
    $cc -Iinclude "$@" "tests/outside/$name.c" "$build/lib/libanysize.a" -lm -o "$work/$name"
    "$work/$name" || fail "$name.c, with status $?"
}
runs short_enums -fshort-enums
runs first_call -O2 -Wl,-z,lazy

sh tests/outside/symbols.sh nm "$build/lib/libanysize.a"
sh tests/outside/compile_errors.sh "$cc"

# The headers declare the pinned names, and the shared library exports its share and nothing else.
grep -hE '^ASZ_(API|OPERATOR) ' include/anysize/*.h | grep -oE 'asz_[a-z_]+\(' | tr -d '(' | LC_ALL=C sort |
    diff - tests/outside/exports.txt || fail "the declarations are not the pinned names"
nm -D --defined-only "$build/lib/libanysize.so" | awk '{print $3}' | check_exports

demo=$build/examples/demo/demo
if [ ! -x "$demo" ]; then
    echo "skipped: the demo, for want of libstb"
    exit 0
fi
"$demo" "$work/a chart.png" | grep -q 'times as fast as scalar' || fail "the demo's report"
"$demo" "$work/again.png" "$work/a chart.png" | grep -q 'NV12 of 1280x636' || fail "the demo on a PNG"
refuses() { # FILE WORDS
    "$demo" "$work/never.png" "$1" 2>"$work/said" && fail "the demo took $1"
    [ "$(wc -l <"$work/said")" -eq 1 ] && grep -q "$2" "$work/said" && [ ! -e "$work/never.png" ] ||
        fail "for $1 the demo said: $(cat "$work/said")"
}
: >"$work/empty.png"
head -c 2000 "$work/a chart.png" >"$work/cut.png"
refuses "$work/absent.png" 'No such file'
refuses "$work/empty.png" 'is empty'
refuses README.md 'not a PNG or JPEG'
refuses "$work/cut.png" 'damaged'
refuses "$work" 'directory'
echo "The links, the exports, the README's program and the demo are right."
