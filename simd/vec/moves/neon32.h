#ifndef ASZ_VEC_MOVES_NEON32_H
#define ASZ_VEC_MOVES_NEON32_H

#include "mask/tables.h"

enum { MOVE_LANES = 8 };

INLINE uint64_t nonzero_bytes(const char *p) {
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x8_t pairs[4];
    UNROLL
    for (ptrdiff_t i = 0; i < 4; i++) {
        const uint8x16_t bytes = vld1q_u8((const uint8_t *)p + 16 * i),
                         bits = vtstq_u8(bytes, bytes) & weights;
        pairs[i] = vpadd_u8(vget_low_u8(bits), vget_high_u8(bits));
    }
    return vget_lane_u64(
        (uint64x1_t)vpadd_u8(vpadd_u8(pairs[0], pairs[1]), vpadd_u8(pairs[2], pairs[3])), 0);
}

/* For each of the 8 bytes from `first` on, the order's entry for the unit that it belongs to. */
INLINE uint8x8_t neon_entries(int size, const uint64_t *order, int first) {
    const uint8x8_t entries = vld1_u8((const uint8_t *)order);
    const uint8x8_t bytes = (uint8x8_t){0, 1, 2, 3, 4, 5, 6, 7} + (uint8_t)first;
    return size == 1 ? entries : vtbl1_u8(entries, bytes >> size / 2);
}

/* to = from in the given order, and `kept` where an index is out of range. */
INLINE void neon_permute(int size, char *to, const char *kept, const char *from,
                         const uint64_t *order) {
    uint8x8x4_t table;
    UNROLL
    for (ptrdiff_t i = 0; i < 4; i++)
        table.val[i] = vld1_u8((const uint8_t *)from + 8 * (i % size));
    const uint8x8_t within = (uint8x8_t){0, 1, 2, 3, 4, 5, 6, 7} & (uint8_t)(size - 1);
    UNROLL
    for (int first = 0; first < 8 * size; first += 8) {
        const uint8x8_t index =
            vqshl_u8(neon_entries(size, order, first), vdup_n_s8((int8_t)(size / 2))) | within;
        const uint8x8_t old = vld1_u8((const uint8_t *)kept + first);
        vst1_u8((uint8_t *)to + first,
                size == 1 ? vtbx1_u8(old, table.val[0], index) : vtbx4_u8(old, table, index));
    }
}

INLINE void compress_units(int size, char *to, const char *from, unsigned bits) {
    neon_permute(size, to, from, from, &asz_compress_order[bits]);
}

INLINE void expand_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    neon_permute(size, to, kept, from, &asz_expand_order[bits]);
}

INLINE void blend_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    UNROLL
    for (int first = 0; first < 8 * size; first += 8) {
        const uint8x8_t keeps =
            vtst_u8(neon_entries(size, &asz_expand_order[bits], first), vdup_n_u8(NOT_TAKEN));
        vst1_u8((uint8_t *)to + first, vbsl_u8(keeps, vld1_u8((const uint8_t *)kept + first),
                                               vld1_u8((const uint8_t *)from + first)));
    }
}

#endif
