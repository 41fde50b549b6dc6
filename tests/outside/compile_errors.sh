#!/bin/sh
# What must not compile does not, and the error names the cause.
# usage: compile_errors.sh COMPILER
set -eu
cc=$1
. tests/outside/common.sh
cp -r include src simd "$work"
cd "$work"

compile() { $cc -std=c11 -fsyntax-only -Iinclude -Isrc -Isimd "$@" 2>said; }
refused() { # WORDS ARGUMENT...
    words=$1
    shift
    if compile "$@" || ! grep -q "error.*$words" said; then
        echo "FAILED: $* gave no error about $words" >&2
        exit 1
    fi
}

compile simd/sample/locate.c simd/distance/direct.c src/distance/planner.c
for flag in -ffast-math -Ofast -ffinite-math-only; do
    refused -ffast-math "$flag" simd/sample/locate.c
done
refused '' -DASZ_KERNEL_ISA=unheard_of simd/sample/locate.c

sed -i 's/ASZ_METRIC_COSINE,/& ASZ_METRIC_UNHEARD_OF,/' include/anysize/distance.h
refused ASZ_METRIC_UNHEARD_OF src/distance/planner.c
sed -i 's/FORMULA_COSINE,/& FORMULA_UNHEARD_OF,/' src/distance/plan.h
refused FORMULA_UNHEARD_OF simd/distance/direct.c
