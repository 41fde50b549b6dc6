/* The vocabulary on WebAssembly's SIMD, which has no fused multiply-add. The contract is in
 * scalar.h. */
#ifndef ASZ_VEC_WASM_H
#define ASZ_VEC_WASM_H

#include <wasm_simd128.h>

#include "vec/generic.h"

INLINE vreal v_fma(vreal a, vreal b, vreal c) { return a * b + c; }
INLINE vreal v_min(vreal a, vreal b) { return v_select(a < b, a, b); }
INLINE vreal v_max(vreal a, vreal b) { return v_select(b < a, a, b); }

INLINE vreal v_largest(vreal x) {
    for (int lanes = LANES; lanes > 1; lanes /= 2)
        x = v_max(even_lanes(x, x), odd_lanes(x, x));
    return x;
}

#if !REAL_IS_F64
INLINE vint vi_popcount(vint x) {
    return (vint)wasm_u32x4_extadd_pairwise_u16x8(
        wasm_u16x8_extadd_pairwise_u8x16(wasm_i8x16_popcnt((v128_t)x)));
}
#endif

#endif
