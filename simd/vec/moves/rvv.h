#ifndef ASZ_VEC_MOVES_RVV_H
#define ASZ_VEC_MOVES_RVV_H

#include <riscv_vector.h>

/* So many units of 1, 2 or 4 bytes fill a group of as many registers, under one type of mask. */
enum { MOVE_LANES = 16 };

INLINE uint64_t nonzero_bytes(const char *p) {
    uint64_t bits;
    __riscv_vsm((uint8_t *)&bits, __riscv_vmsne(__riscv_vle8_v_u8m4((const uint8_t *)p, 64), 0, 64),
                64);
    return bits;
}

INLINE vbool8_t mask_of(unsigned bits) {
    return __riscv_vreinterpret_b8(__riscv_vmv_s_x_u16m1((uint16_t)bits, 1));
}

/* Stores what the macro `units` makes, given the units' width in bits and their group. */
#define STORE_UNITS(size, to, units)                                            \
    ((size) == 1   ? __riscv_vse8((uint8_t *)(to), units(8, m1), MOVE_LANES)    \
     : (size) == 2 ? __riscv_vse16((uint16_t *)(to), units(16, m2), MOVE_LANES) \
                   : __riscv_vse32((uint32_t *)(to), units(32, m4), MOVE_LANES))
#define LOAD(width, group, p) \
    __riscv_vle##width##_v_u##width##group((const uint##width##_t *)(p), MOVE_LANES)
#define RANK(width, group, mask) __riscv_viota_m_u##width##group(mask, MOVE_LANES)

INLINE void compress_units(int size, char *to, const char *from, unsigned bits) {
#define COMPRESSED(width, group) \
    __riscv_vcompress(LOAD(width, group, from), mask_of(bits), MOVE_LANES)
    STORE_UNITS(size, to, COMPRESSED);
}

INLINE void expand_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
#define EXPANDED(width, group)                                                             \
    __riscv_vrgather_mu(mask_of(bits), LOAD(width, group, kept), LOAD(width, group, from), \
                        RANK(width, group, mask_of(bits)), MOVE_LANES)
    STORE_UNITS(size, to, EXPANDED);
}

INLINE void blend_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
#define BLENDED(width, group) \
    __riscv_vmerge(LOAD(width, group, kept), LOAD(width, group, from), mask_of(bits), MOVE_LANES)
    STORE_UNITS(size, to, BLENDED);
}

#endif
