#ifndef ASZ_VEC_MOVES_AVX2_H
#define ASZ_VEC_MOVES_AVX2_H

#include "mask/tables.h"

enum { MOVE_LANES = 8 };

INLINE uint64_t nonzero_bytes(const char *p) {
    const uint32_t low = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(vi_load(p), vi_set(0)));
    const uint32_t high =
        (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(vi_load(p + 32), vi_set(0)));
    return ~((uint64_t)high << 32 | low);
}

INLINE __m128i xmm_load_units(int size, const char *p) {
    return size == 1 ? _mm_loadu_si64(p) : _mm_loadu_si128((const __m128i *)p);
}

INLINE void xmm_store_units(int size, char *p, __m128i x) {
    if (size == 1)
        _mm_storeu_si64(p, x);
    else
        _mm_storeu_si128((__m128i *)p, x);
}

/* A byte shuffle from an order of units; negative stays negative. */
INLINE __m128i xmm_shuffle_of(int size, const uint64_t *order) {
    const __m128i units = _mm_loadu_si64(order), first = _mm_adds_epi8(units, units);
    return size == 1 ? units : _mm_unpacklo_epi8(first, _mm_or_si128(first, _mm_set1_epi8(1)));
}

INLINE void compress_units(int size, char *to, const char *from, unsigned bits) {
    const uint64_t *order = &asz_compress_order[bits];
    if (size == 4)
        vi_store_32((uint8_t *)to, _mm256_permutevar8x32_epi32(
                                       vi_load(from), _mm256_cvtepi8_epi32(_mm_loadu_si64(order))));
    else
        xmm_store_units(size, to,
                        _mm_shuffle_epi8(xmm_load_units(size, from), xmm_shuffle_of(size, order)));
}

INLINE void expand_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    const uint64_t *order = &asz_expand_order[bits];
    if (size == 4) {
        const vint words = _mm256_cvtepi8_epi32(_mm_loadu_si64(order));
        const vreal taken = v_from_bits(_mm256_permutevar8x32_epi32(vi_load(from), words));
        vi_store_32((uint8_t *)to,
                    vi_bits(v_select(v_from_bits(words), v_from_bits(vi_load(kept)), taken)));
    } else {
        const __m128i shuffle = xmm_shuffle_of(size, order);
        xmm_store_units(size, to,
                        _mm_blendv_epi8(_mm_shuffle_epi8(xmm_load_units(size, from), shuffle),
                                        xmm_load_units(size, kept), shuffle));
    }
}

INLINE void blend_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    const uint64_t *order = &asz_expand_order[bits];
    if (size == 4) {
        const vreal not_taken = v_from_bits(_mm256_cvtepi8_epi32(_mm_loadu_si64(order)));
        vi_store_32((uint8_t *)to, vi_bits(v_select(not_taken, v_from_bits(vi_load(kept)),
                                                    v_from_bits(vi_load(from)))));
    } else {
        xmm_store_units(size, to,
                        _mm_blendv_epi8(xmm_load_units(size, from), xmm_load_units(size, kept),
                                        xmm_shuffle_of(size, order)));
    }
}

#endif
