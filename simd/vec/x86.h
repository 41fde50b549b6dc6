/* What AVX2 and AVX-512 share: above all, gathers of 256 bits from plain loads and inserts. */
#ifndef ASZ_VEC_X86_H
#define ASZ_VEC_X86_H

#include <immintrin.h>

/* An intrinsic that both have, in the set's full width. */
#if ISA_IS(avx512)
#define WIDE(operation) _mm512_##operation
#else
#define WIDE(operation) _mm256_##operation
#endif

INLINE __m128 xmm_gather_4(const char *base, const ptrdiff_t *at) {
    float lane[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        memcpy(&lane[i], base + at[i], sizeof *lane);
    return _mm_setr_ps(lane[0], lane[1], lane[2], lane[3]);
}

INLINE __m128d xmm_gather_8(const char *base, const ptrdiff_t *at) {
    return (__m128d)_mm_loadh_pi((__m128)_mm_loadu_si64(base + at[0]),
                                 (const __m64 *)(base + at[1]));
}

/* Eight times 4 bytes. */
INLINE __m256 ymm_gather_4(const char *base, const ptrdiff_t *at) {
    return _mm256_set_m128(xmm_gather_4(base, at + 4), xmm_gather_4(base, at));
}

/* Four times 8 bytes: from two places for the low half, and two for the high. */
INLINE __m256d ymm_gather_8(const char *base, const ptrdiff_t *low, const ptrdiff_t *high) {
    return _mm256_set_m128d(xmm_gather_8(base, high), xmm_gather_8(base, low));
}

/* Twice 16 bytes. */
INLINE __m256 ymm_gather_16(const char *base, ptrdiff_t low, ptrdiff_t high) {
    return _mm256_loadu2_m128((const float *)(base + high), (const float *)(base + low));
}

/* How many bits each of the 16 nibbles has. */
INLINE __m128i xmm_nibble_counts(void) {
    return _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
}

#endif
