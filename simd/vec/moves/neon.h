#ifndef ASZ_VEC_MOVES_NEON_H
#define ASZ_VEC_MOVES_NEON_H

#include "mask/tables.h"

enum { MOVE_LANES = 8 };

INLINE uint64_t nonzero_bytes(const char *p) {
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t quarter[4];
    UNROLL
    for (ptrdiff_t i = 0; i < 4; i++) {
        const uint8x16_t bytes = vld1q_u8((const uint8_t *)p + 16 * i);
        quarter[i] = vandq_u8(vtstq_u8(bytes, bytes), weights);
    }
    const uint8x16_t fours =
        vpaddq_u8(vpaddq_u8(quarter[0], quarter[1]), vpaddq_u8(quarter[2], quarter[3]));
    return ((uint64x2_t)vpaddq_u8(fours, fours))[0];
}

/* Each index becomes the two indices of its halves; NOT_TAKEN stays out of range. */
INLINE uint8x16_t neon_halves(uint8x8_t order) {
    const uint8x8_t first = vqadd_u8(order, order);
    return vzip1q_u8(vcombine_u8(first, first), vorrq_u8(vcombine_u8(first, first), vdupq_n_u8(1)));
}

/* to = from in the given order, and `kept` where an index is out of range. */
INLINE void neon_permute(int size, char *to, const char *kept, const char *from,
                         const uint64_t *order) {
    const uint8x8_t units = vld1_u8((const uint8_t *)order);
    const uint8_t *old = (const uint8_t *)kept, *source = (const uint8_t *)from;
    if (size == 1) {
        vst1_u8((uint8_t *)to,
                vqtbx1_u8(vld1_u8(old), vcombine_u8(vld1_u8(source), vdup_n_u8(0)), units));
    } else if (size == 2) {
        vst1q_u8((uint8_t *)to, vqtbx1q_u8(vld1q_u8(old), vld1q_u8(source), neon_halves(units)));
    } else {
        const uint8x16_t pairs = neon_halves(units);
        const uint8x16x2_t table = {{vld1q_u8(source), vld1q_u8(source + 16)}};
        vst1q_u8((uint8_t *)to, vqtbx2q_u8(vld1q_u8(old), table, neon_halves(vget_low_u8(pairs))));
        vst1q_u8((uint8_t *)to + 16,
                 vqtbx2q_u8(vld1q_u8(old + 16), table, neon_halves(vget_high_u8(pairs))));
    }
}

INLINE void compress_units(int size, char *to, const char *from, unsigned bits) {
    neon_permute(size, to, from, from, &asz_compress_order[bits]);
}

INLINE void expand_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    neon_permute(size, to, kept, from, &asz_expand_order[bits]);
}

INLINE void blend_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    const uint8_t *old = (const uint8_t *)kept, *source = (const uint8_t *)from;
    const int8x8_t keeps = vshr_n_s8(vld1_s8((const int8_t *)&asz_expand_order[bits]), 7);
    const int16x8_t wide = vmovl_s8(keeps);
    if (size == 1) {
        vst1_u8((uint8_t *)to, vbsl_u8((uint8x8_t)keeps, vld1_u8(old), vld1_u8(source)));
    } else if (size == 2) {
        vst1q_u8((uint8_t *)to, vbslq_u8((uint8x16_t)wide, vld1q_u8(old), vld1q_u8(source)));
    } else {
        vst1q_u8((uint8_t *)to, vbslq_u8((uint8x16_t)vmovl_s16(vget_low_s16(wide)), vld1q_u8(old),
                                         vld1q_u8(source)));
        vst1q_u8((uint8_t *)to + 16, vbslq_u8((uint8x16_t)vmovl_high_s16(wide), vld1q_u8(old + 16),
                                              vld1q_u8(source + 16)));
    }
}

#endif
