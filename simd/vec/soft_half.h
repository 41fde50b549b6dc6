/* f16 in words, for the sets that cannot convert it. No subnormal f32 takes part. */
#ifndef ASZ_VEC_SOFT_HALF_H
#define ASZ_VEC_SOFT_HALF_H

/* What moves an f16's exponent to where f32 has it. */
enum { REBIAS = (127 - 15) << 23 };

INLINE vreal v_from_f16(vint x) {
    const vint rest = x & 0x7fff, normal = (rest << 13) + REBIAS;
    const vreal subnormal = v_mul(v_from_int(rest), v_set(0x1p-24F));
    const vreal finite = v_select(v_lt(subnormal, v_set(0x1p-14F)), subnormal, (vreal)normal);
    const vreal size = v_select(v_lt(finite, v_set(0x1p16F)), finite, (vreal)(normal + REBIAS));
    return (vreal)((vint)size | (x & 0x8000) << 16);
}

INLINE vreal v_load_f16(const uint16_t *p) { return v_from_f16(vi_load_16(p)); }

INLINE void v_store_f16(uint16_t *p, vreal x) {
    const vreal size = v_abs(x), half = v_set(0.5F);
    const vint bits = (vint)size;
    const vint normal = (bits - REBIAS + 0xfff + (bits >> 13 & 1)) >> 13;
    /* Floats from 0.5 up have the spacing of subnormal f16. */
    const vint subnormal = (vint)v_add(size, half) - (vint)half;
    const vreal finite = v_select(v_lt(size, v_set(0x1p-14F)), (vreal)subnormal, (vreal)normal);
    const vreal beyond = v_select(v_eq(x, x), (vreal)vi_set(0x7c00), (vreal)vi_set(0x7e00));
    vi_store_16(p, (vint)v_select(v_lt(size, v_set(65520)), finite, beyond) |
                       ((vint)x >> 16 & 0x8000));
}

#endif
