#!/bin/sh
# The core asks the C library for nothing but arithmetic and mem*: no heap, no stdio, no abort.
# usage: symbols.sh NM ARCHIVE
set -eu
allowed='asz_.*|mem(cpy|set|move|cmp)|(floor|l?l?rint|sqrt|pow|sin|cos|sincos|nextafter)f?|getauxval'
of_compilers='__aeabi_.*|__(popcount|ctz|u?divmod|mulo).*|bcmp|__mem.*_chk|__stack_chk_.*|_GLOBAL_OFFSET_TABLE_'
of_compilers="$of_compilers|__multi3|__stack_pointer|__indirect_function_table" # WebAssembly's
needed=$("$1" -A -u "$2")
defined=$("$1" -g --defined-only "$2")
if echo "$needed" | grep -v ':adapters_' | awk '{print $NF}' | sort -u | grep -Evx "$allowed|$of_compilers"; then
    echo "FAILED: the core needs the symbols above" >&2
    exit 1
fi
if echo "$defined" | awk 'NF == 3 {print $3}' | grep -v '^asz_'; then
    echo "FAILED: the archive defines the symbols above, outside asz_" >&2
    exit 1
fi
