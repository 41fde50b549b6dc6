/* Casts on x86, whose packs saturate two vectors into one of half the element size. */
#ifndef ASZ_SIMD_COPY_PACKS_H
#define ASZ_SIMD_COPY_PACKS_H

#include "vec/dtypes.h"

#if ISA_IS(avx2) || (ISA_IS(avx512) && !defined(ASZ_AVX512_STAND_IN))
#define HAS_PACKS

/* A pack works within each 16 bytes, so its result is put in order. */
#if ISA_IS(avx512)
typedef __m512i integers;
INLINE integers in_order(integers packed) {
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), packed);
}
INLINE integers unpacked_bytes(const void *p) { return WIDE(cvtepu8_epi16)(_mm256_loadu_si256(p)); }
#else
typedef __m256i integers;
INLINE integers in_order(integers packed) { return _mm256_permute4x64_epi64(packed, 0xd8); }
INLINE integers unpacked_bytes(const void *p) { return WIDE(cvtepu8_epi16)(_mm_loadu_si128(p)); }
#endif

INLINE integers vector_at(const char *src, ptrdiff_t vector) {
    return vi_load((const integers *)src + vector);
}

/* The two words of an i64 saturate apart. The result is right within the range of an i16, and
 * outside it stays at or past the same end. */
INLINE integers packed_words(asz_dtype from, const char *src, ptrdiff_t vector) {
    return from == ASZ_I32 ? vector_at(src, vector)
                           : in_order(WIDE(packs_epi32)(vector_at(src, 2 * vector),
                                                        vector_at(src, 2 * vector + 1)));
}

/* The same for the range of a u16, which is moved down onto that of an i16. */
INLINE integers centred_words(const char *src, ptrdiff_t vector) {
    integers longs[2];
    UNROLL
    for (int half = 0; half < 2; half++) {
        const integers x = vector_at(src, 2 * vector + half);
        longs[half] = (x & (x > 0)) + INT16_MIN;
    }
    return in_order(WIDE(packs_epi32)(longs[0], longs[1]));
}

INLINE integers packed_shorts(bool is_unsigned, asz_dtype from, const char *src, ptrdiff_t vector) {
    if (from == ASZ_I16)
        return vector_at(src, vector);
    if (from == ASZ_U16)
        return WIDE(min_epu16)(vector_at(src, vector), WIDE(set1_epi16)(INT16_MAX));
    if (from == ASZ_I64 && is_unsigned)
        return vi_xor(in_order(WIDE(packs_epi32)(centred_words(src, 2 * vector),
                                                 centred_words(src, 2 * vector + 1))),
                      WIDE(set1_epi16)(INT16_MIN));
    const integers low = packed_words(from, src, 2 * vector),
                   high = packed_words(from, src, 2 * vector + 1);
    return in_order(is_unsigned ? WIDE(packus_epi32)(low, high) : WIDE(packs_epi32)(low, high));
}

INLINE integers packed_bytes(asz_dtype to, asz_dtype from, const char *src, ptrdiff_t vector) {
    const integers low = packed_shorts(false, from, src, 2 * vector),
                   high = packed_shorts(false, from, src, 2 * vector + 1);
    const integers packed =
        in_order(to == ASZ_U8 ? WIDE(packus_epi16)(low, high) : WIDE(packs_epi16)(low, high));
    return to == ASZ_BOOL ? WIDE(min_epu8)(packed, WIDE(set1_epi8)(1)) : packed;
}

INLINE int pack_from(asz_dtype to, char *dst, asz_dtype from, const char *src, int count) {
    const int step = (int)sizeof(integers) / dtype_size(to), vectors = count / step;
    for (ptrdiff_t v = 0; v < vectors; v++)
        vi_store_32((uint8_t *)((integers *)dst + v),
                    dtype_size(to) == 1 ? packed_bytes(to, from, src, v)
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
