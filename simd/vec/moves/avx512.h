/* Narrow units are widened to words, since moving them as they are would need VBMI2. Compressing
 * stays in registers: straight to memory it is very slow on AMD processors. */
#ifndef ASZ_VEC_MOVES_AVX512_H
#define ASZ_VEC_MOVES_AVX512_H

enum { MOVE_LANES = 16 };

INLINE uint64_t nonzero_bytes(const char *p) {
    return _mm512_test_epi8_mask(vi_load(p), vi_load(p));
}

INLINE vint zmm_load_units(int size, const void *p) {
    return size == 1 ? vi_load_8(p) : size == 2 ? vi_load_16(p) : vi_load(p);
}

INLINE void zmm_store_units(int size, void *p, vint x) {
    if (size == 1)
        vi_store_8(p, x);
    else if (size == 2)
        vi_store_16(p, x);
    else
        vi_store_32(p, x);
}

INLINE void compress_units(int size, char *to, const char *from, unsigned bits) {
    const vint units = zmm_load_units(size, from);
    zmm_store_units(size, to, _mm512_mask_compress_epi32(units, (__mmask16)bits, units));
}

INLINE void expand_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    zmm_store_units(size, to,
                    _mm512_mask_expand_epi32(zmm_load_units(size, kept), (__mmask16)bits,
                                             zmm_load_units(size, from)));
}

INLINE void blend_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    zmm_store_units(size, to,
                    _mm512_mask_mov_epi32(zmm_load_units(size, kept), (__mmask16)bits,
                                          zmm_load_units(size, from)));
}

#endif
