/* Narrowing casts on x86, whose packs saturate two vectors into one of half the element size. */
#ifndef ASZ_SIMD_COPY_PACKS_H
#define ASZ_SIMD_COPY_PACKS_H

#include "vec/dtypes.h"

#if ISA_IS(avx2) || (ISA_IS(avx512) && !defined(ASZ_AVX512_STAND_IN))
#define HAS_PACKS

/* A pack works within each half. */
INLINE __m256i in_order(__m256i packed) { return _mm256_permute4x64_epi64(packed, 0xd8); }

INLINE __m256i ymm_at(const char *src, ptrdiff_t vector) {
    return _mm256_loadu_si256((const __m256i *)src + vector);
}

/* The two words of an i64 saturate apart. The result is right within the range of an i16, and
 * outside it stays at or past the same end. */
INLINE __m256i packed_words(asz_dtype from, const char *src, ptrdiff_t vector) {
    return from == ASZ_I32
               ? ymm_at(src, vector)
               : in_order(_mm256_packs_epi32(ymm_at(src, 2 * vector), ymm_at(src, 2 * vector + 1)));
}

/* The same for the range of a u16, which is moved down onto that of an i16. */
INLINE __m256i centred_words(const char *src, ptrdiff_t vector) {
    __m256i longs[2];
    UNROLL
    for (int half = 0; half < 2; half++) {
        const __m256i x = ymm_at(src, 2 * vector + half),
                      is_positive = _mm256_cmpgt_epi64(x, _mm256_setzero_si256());
        longs[half] =
            _mm256_add_epi64(_mm256_and_si256(x, is_positive), _mm256_set1_epi64x(INT16_MIN));
    }
    return in_order(_mm256_packs_epi32(longs[0], longs[1]));
}

INLINE __m256i packed_shorts(bool is_unsigned, asz_dtype from, const char *src, ptrdiff_t vector) {
    if (from == ASZ_I16)
        return ymm_at(src, vector);
    if (from == ASZ_U16)
        return _mm256_min_epu16(ymm_at(src, vector), _mm256_set1_epi16(INT16_MAX));
    if (from == ASZ_I64 && is_unsigned)
        return _mm256_xor_si256(in_order(_mm256_packs_epi32(centred_words(src, 2 * vector),
                                                            centred_words(src, 2 * vector + 1))),
                                _mm256_set1_epi16(INT16_MIN));
    const __m256i low = packed_words(from, src, 2 * vector),
                  high = packed_words(from, src, 2 * vector + 1);
    return in_order(is_unsigned ? _mm256_packus_epi32(low, high) : _mm256_packs_epi32(low, high));
}

INLINE __m256i packed_bytes(asz_dtype to, asz_dtype from, const char *src, ptrdiff_t vector) {
    const __m256i low = packed_shorts(false, from, src, 2 * vector),
                  high = packed_shorts(false, from, src, 2 * vector + 1);
    const __m256i packed =
        in_order(to == ASZ_U8 ? _mm256_packus_epi16(low, high) : _mm256_packs_epi16(low, high));
    return to == ASZ_BOOL ? _mm256_min_epu8(packed, _mm256_set1_epi8(1)) : packed;
}

INLINE int pack_from(asz_dtype to, char *dst, asz_dtype from, const char *src, int count) {
    const int step = (int)sizeof(__m256i) / dtype_size(to), vectors = count / step;
    for (ptrdiff_t v = 0; v < vectors; v++)
        _mm256_storeu_si256((__m256i *)dst + v, dtype_size(to) == 1
                                                    ? packed_bytes(to, from, src, v)
                                                    : packed_shorts(to == ASZ_U16, from, src, v));
    return vectors * step;
}

INLINE bool can_pack(asz_dtype to, asz_dtype from) {
    return dtype_size(to) <= 2 && dtype_size(to) < dtype_size(from);
}

/* Returns how many elements it took. */
INLINE int pack_row(asz_dtype to, char *dst, asz_dtype from, const char *src, int count) {
    return from == ASZ_I64   ? pack_from(to, dst, ASZ_I64, src, count)
           : from == ASZ_I32 ? pack_from(to, dst, ASZ_I32, src, count)
           : from == ASZ_I16 ? pack_from(to, dst, ASZ_I16, src, count)
                             : pack_from(to, dst, ASZ_U16, src, count);
}
#endif

#endif
