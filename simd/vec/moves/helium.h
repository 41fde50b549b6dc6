#ifndef ASZ_VEC_MOVES_HELIUM_H
#define ASZ_VEC_MOVES_HELIUM_H

#include "mask/tables.h"

enum { MOVE_LANES = 8 };

INLINE uint64_t nonzero_bytes(const char *p) {
    /* GCC 12 crashes on the form that compares with a scalar. */
    const uint8x16_t zero = vdupq_n_u8(0);
    uint64_t bits = 0;
    UNROLL
    for (ptrdiff_t i = 0; i < 64; i += 16)
        bits |= (uint64_t)vcmpneq_u8(vldrbq_u8((const uint8_t *)p + i), zero) << i;
    return bits;
}

/* to = from in the given order, and `kept` where an index is NOT_TAKEN. */
INLINE void helium_permute(int size, char *to, const char *kept, const char *from,
                           const uint64_t *order) {
    if (size == 4) {
        UNROLL
        for (ptrdiff_t i = 0; i < 8; i += 4) {
            const uint32x4_t index = vldrbq_u32((const uint8_t *)order + i);
            const mve_pred16_t taken = vcmpgeq_n_s32(vldrbq_s32((const int8_t *)order + i), 0);
            const uint32x4_t units =
                vldrwq_gather_shifted_offset_z_u32(anywhere(from), index, taken);
            vstrwq_u32((uint32_t *)to + i,
                       vpselq_u32(units, vldrwq_u32((const uint32_t *)kept + i), taken));
        }
        return;
    }
    const uint16x8_t index = vldrbq_u16((const uint8_t *)order);
    const mve_pred16_t taken = vcmpgeq_n_s16(vldrbq_s16((const int8_t *)order), 0);
    if (size == 2)
        vstrhq_u16((uint16_t *)to,
                   vpselq_u16(vldrhq_gather_shifted_offset_z_u16(anywhere(from), index, taken),
                              vldrhq_u16((const uint16_t *)kept), taken));
    else
        vstrbq_u16((uint8_t *)to,
                   vpselq_u16(vldrbq_gather_offset_z_u16(anywhere(from), index, taken),
                              vldrbq_u16((const uint8_t *)kept), taken));
}

INLINE void compress_units(int size, char *to, const char *from, unsigned bits) {
    helium_permute(size, to, from, from, &asz_compress_order[bits]);
}

INLINE void expand_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    helium_permute(size, to, kept, from, &asz_expand_order[bits]);
}

INLINE void blend_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    const uint64_t in_place = UINT64_C(0x0706050403020100),
                   each_byte = UINT64_C(0x0101010101010101);
    const uint64_t order = in_place | (asz_expand_order[bits] & each_byte * NOT_TAKEN);
    helium_permute(size, to, kept, from, &order);
}

#endif
