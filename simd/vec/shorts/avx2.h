/* Shorts on AVX2, which serve AVX-512 too. The contract is in plain.h. */
#ifndef ASZ_VEC_SHORTS_AVX2_H
#define ASZ_VEC_SHORTS_AVX2_H

typedef __m256i vshort;

INLINE vshort vs_set(int16_t x) { return _mm256_set1_epi16(x); }
INLINE vshort vs_load(const void *p) { return _mm256_loadu_si256(p); }
INLINE void vs_store(void *p, vshort x) { _mm256_storeu_si256(p, x); }

INLINE vshort vs_add(vshort a, vshort b) { return _mm256_add_epi16(a, b); }
INLINE vshort vs_add_saturated(vshort a, vshort b) { return _mm256_adds_epi16(a, b); }
INLINE vshort vs_scale(vshort a, vshort b) { return _mm256_mulhrs_epi16(a, b); }
INLINE vshort vs_and(vshort a, vshort b) { return _mm256_and_si256(a, b); }
INLINE vshort vs_xor(vshort a, vshort b) { return _mm256_xor_si256(a, b); }
INLINE vshort vs_shl(vshort x, int bits) { return _mm256_slli_epi16(x, bits); }
INLINE vshort vs_sar(vshort x, int bits) { return _mm256_srai_epi16(x, bits); }

#if ISA_IS(avx512)
#define HAS_SHORT_PAIRS
typedef __m512i vshort_pair;

INLINE void vsp_load_centred(const uint8_t *p, vshort_pair out[2]) {
    const __m512i bytes = _mm512_xor_si512(_mm512_loadu_si512(p), _mm512_set1_epi16(-0x7f80));
    out[0] = _mm512_slli_epi16(bytes, 8);
    out[1] = _mm512_and_si512(bytes, _mm512_set1_epi16(-0x100));
}
INLINE vshort_pair vsp_scale(vshort_pair x, int16_t factor) {
    return _mm512_mulhrs_epi16(x, _mm512_set1_epi16(factor));
}
INLINE vshort_pair vsp_add(vshort_pair a, vshort_pair b) { return _mm512_add_epi16(a, b); }
INLINE void vsp_store(vshort p[2], vshort_pair x) { _mm512_storeu_si512(p, x); }
#endif

INLINE vshort vs_load_spaced(const uint8_t *p, int step) {
    if (step == 1)
        return vs_shl(_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)p)), 8);
    if (step == 2)
        return vs_shl(vs_load(p), 8);
    const __m256i low_byte = _mm256_set1_epi32(0xff),
                  halves = _mm256_packus_epi32(vs_and(vs_load(p), low_byte),
                                               vs_and(vs_load(p + SHORT_BYTES), low_byte));
    return vs_shl(_mm256_permute4x64_epi64(halves, 0xd8), 8);
}

/* f(0, argument) to f(15, argument), as the bytes of each half. */
#define FOUR_BYTES(f, k, argument) \
    f(k, argument), f((k) + 1, argument), f((k) + 2, argument), f((k) + 3, argument)
#define HALF_BYTES(f, argument)                                                         \
    FOUR_BYTES(f, 0, argument), FOUR_BYTES(f, 4, argument), FOUR_BYTES(f, 8, argument), \
        FOUR_BYTES(f, 12, argument)
#define EACH_BYTE(f, argument) _mm256_setr_epi8(HALF_BYTES(f, argument), HALF_BYTES(f, argument))

#define ZIPPED(k, apart) ((k) / 2 + (k) % 2 * (apart))
INLINE vshort vs_pack(vshort low, vshort high) {
    return _mm256_shuffle_epi8(
        _mm256_packus_epi16(vs_sar(low, LEVEL_BITS), vs_sar(high, LEVEL_BITS)),
        EACH_BYTE(ZIPPED, 8));
}

/* 16 pixels fill three halves. A channel has place k in just one of them, so a shuffle can put each
 * of its bytes in its place, and blends then deal them out. */
#define PIXEL_AT(k, channel) ((16 * (((channel) + 2 * (k)) % 3) + (k)) / 3)
#define IS_THIRD(k, rest) (-((k) % 3 == (rest)))
INLINE void vs_store_triples(uint8_t *p, vshort a, vshort b, vshort c) {
    const __m256i placed[3] = {_mm256_shuffle_epi8(a, EACH_BYTE(PIXEL_AT, 0)),
                               _mm256_shuffle_epi8(b, EACH_BYTE(PIXEL_AT, 1)),
                               _mm256_shuffle_epi8(c, EACH_BYTE(PIXEL_AT, 2))};
    __m256i third[3];
    UNROLL
    for (int m = 0; m < 3; m++)
        third[m] = _mm256_blendv_epi8(
            _mm256_blendv_epi8(placed[m], placed[(m + 1) % 3], EACH_BYTE(IS_THIRD, 1)),
            placed[(m + 2) % 3], EACH_BYTE(IS_THIRD, 2));
    vs_store(p, _mm256_inserti128_si256(third[0], _mm256_castsi256_si128(third[1]), 1));
    vs_store(p + 32, _mm256_blend_epi32(third[2], third[0], 0xf0));
    vs_store(p + 64, _mm256_permute2x128_si256(third[1], third[2], 0x31));
}

/* The loads cross the halves, and three rounds of zips turn each half's 8 by 8. */
INLINE void vs_transpose(void *to, ptrdiff_t to_pitch, const void *from, ptrdiff_t from_pitch) {
    UNROLL
    for (ptrdiff_t half = 0; half < 2; half++) {
        __m256i x[8], zipped[8];
        UNROLL
        for (ptrdiff_t i = 0; i < 8; i++)
            x[i] = (__m256i)ymm_gather_16((const char *)from + 16 * half, i * from_pitch,
                                          (i + 8) * from_pitch);
        UNROLL
        for (int round = 0; round < 3; round++) {
            UNROLL
            for (ptrdiff_t i = 0; i < 4; i++) {
                zipped[2 * i] = _mm256_unpacklo_epi16(x[i], x[i + 4]);
                zipped[2 * i + 1] = _mm256_unpackhi_epi16(x[i], x[i + 4]);
            }
            UNROLL
            for (int i = 0; i < 8; i++)
                x[i] = zipped[i];
        }
        UNROLL
        for (ptrdiff_t i = 0; i < 8; i++)
            vs_store((char *)to + (8 * half + i) * to_pitch, x[i]);
    }
}

#endif
