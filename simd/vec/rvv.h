/* The vocabulary on RISC-V's vector extension 1.0. It uses 128 bits of each register, and so runs
 * on any length. A load needs the alignment of its elements. The contract is in scalar.h. */
#ifndef ASZ_VEC_RVV_H
#define ASZ_VEC_RVV_H

#include "vec/generic.h"

INLINE vreal v_fma(vreal a, vreal b, vreal c) { return __builtin_elementwise_fma(a, b, c); }
INLINE vreal v_min(vreal a, vreal b) { return __builtin_elementwise_min(a, b); }
INLINE vreal v_max(vreal a, vreal b) { return __builtin_elementwise_max(a, b); }
INLINE vreal v_largest(vreal x) { return v_set(__builtin_reduce_max(x)); }

#if !REAL_IS_F64
INLINE vint vi_popcount(vint x) { return popcount_by_halving(x); }

INLINE vint vi_gather_8(const char *base, lane_offsets at) {
    VECTOR_OF(uint8_t) x = {0};
    base = opaque(base);
    for (int i = 0; i < LANES; i++)
        x[i] = *(const uint8_t *)(base + at.lane[i]);
    return __builtin_convertvector(x, vint);
}

INLINE vint vi_gather_16(const char *base, lane_offsets at) {
    VECTOR_OF(uint16_t) x = {0};
    base = opaque(base);
    for (int i = 0; i < LANES; i++)
        x[i] = *(const uint16_t *)(base + at.lane[i]);
    return __builtin_convertvector(x, vint);
}
#endif

#endif
