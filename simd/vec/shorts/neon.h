/* Shorts on NEON, of AArch64 and of ARMv7. The contract is in plain.h. */
#ifndef ASZ_VEC_SHORTS_NEON_H
#define ASZ_VEC_SHORTS_NEON_H

typedef int16x8_t vshort;

INLINE vshort vs_set(int16_t x) { return vdupq_n_s16(x); }
INLINE vshort vs_load(const void *p) { return (vshort)vld1q_u8(p); }
INLINE void vs_store(void *p, vshort x) { vst1q_u8(p, (uint8x16_t)x); }

INLINE vshort vs_add(vshort a, vshort b) { return (vshort)vaddq_u16((uint16x8_t)a, (uint16x8_t)b); }
INLINE vshort vs_add_saturated(vshort a, vshort b) { return vqaddq_s16(a, b); }
INLINE vshort vs_scale(vshort a, vshort b) { return vqrdmulhq_s16(a, b); }
INLINE vshort vs_and(vshort a, vshort b) { return a & b; }
INLINE vshort vs_xor(vshort a, vshort b) { return a ^ b; }
INLINE vshort vs_shl(vshort x, int bits) { return (vshort)((uint16x8_t)x << bits); }
INLINE vshort vs_sar(vshort x, int bits) { return x >> bits; }

INLINE vshort vs_load_spaced(const uint8_t *p, int step) {
    if (step == 2)
        return vs_shl(vs_load(p), 8);
    return (vshort)vshll_n_u8(step == 1 ? vld1_u8(p) : vld4_u8(p).val[0], 8);
}

INLINE vshort vs_pack(vshort low, vshort high) {
    return (vshort)vsriq_n_u16(vqshluq_n_s16(high, 8 - LEVEL_BITS),
                               vqshluq_n_s16(low, 8 - LEVEL_BITS), 8);
}

INLINE void vs_store_triples(uint8_t *p, vshort a, vshort b, vshort c) {
    const uint8x16x3_t triples = {{(uint8x16_t)a, (uint8x16_t)b, (uint8x16_t)c}};
    vst3q_u8(p, triples);
}

/* Three rounds of zips. */
INLINE void vs_transpose(void *to, ptrdiff_t to_pitch, const void *from, ptrdiff_t from_pitch) {
    vshort x[8];
    UNROLL
    for (ptrdiff_t i = 0; i < 8; i++)
        x[i] = vs_load((const char *)from + i * from_pitch);
    UNROLL
    for (int round = 0; round < 3; round++) {
        int16x8x2_t zipped[4];
        UNROLL
        for (int i = 0; i < 4; i++)
            zipped[i] = vzipq_s16(x[i], x[i + 4]);
        UNROLL
        for (int i = 0; i < 8; i++)
            x[i] = zipped[i / 2].val[i % 2];
    }
    UNROLL
    for (ptrdiff_t i = 0; i < 8; i++)
        vs_store((char *)to + i * to_pitch, x[i]);
}

#endif
