/* The vocabulary on AVX2, with FMA and F16C. The contract is in scalar.h. */
#ifndef ASZ_VEC_AVX2_H
#define ASZ_VEC_AVX2_H

#include "vec/x86.h"

#if REAL_IS_F64
typedef __m256d vreal;
typedef __m128i vint;
#define YMM(operation) _mm256_##operation##_pd
#else
typedef __m256 vreal;
typedef __m256i vint;
#define YMM(operation) _mm256_##operation##_ps
#endif
typedef vreal vmask;
typedef struct {
    __m256i part[LANES / 4];
} vlong;

/* A mask of the first n lanes. */
INLINE __m256i ymm_first(int n) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(n * (8 / LANES)),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

INLINE vreal v_set(real x) { return YMM(set1)(x); }
INLINE vreal v_load(const real *p) { return YMM(loadu)(p); }
INLINE void v_store(real *p, vreal x) { YMM(storeu)(p, x); }
INLINE vreal v_load_n(const real *p, int n) { return YMM(maskload)(p, ymm_first(n)); }

/* In pieces, because a masked store takes a dozen cycles on AMD processors. */
INLINE void v_store_n(real *p, vreal x, int n) {
    const int words = n * (8 / LANES);
    if (words == 8) {
        v_store(p, x);
        return;
    }
    char *next = (char *)p;
    __m128i rest = _mm256_castsi256_si128((__m256i)x);
    if (words & 4) {
        _mm_storeu_si128((__m128i *)next, rest);
        rest = _mm256_extracti128_si256((__m256i)x, 1);
        next += 16;
    }
    if (words & 2) {
        _mm_storel_epi64((__m128i *)next, rest);
        rest = _mm_unpackhi_epi64(rest, rest);
        next += 8;
    }
    if (words & 1)
        _mm_store_ss((float *)next, _mm_castsi128_ps(rest));
}

INLINE vreal v_add(vreal a, vreal b) { return YMM(add)(a, b); }
INLINE vreal v_sub(vreal a, vreal b) { return YMM(sub)(a, b); }
INLINE vreal v_mul(vreal a, vreal b) { return YMM(mul)(a, b); }
INLINE vreal v_div(vreal a, vreal b) { return YMM(div)(a, b); }
INLINE vreal v_fma(vreal a, vreal b, vreal c) { return YMM(fmadd)(a, b, c); }
INLINE vreal v_min(vreal a, vreal b) { return YMM(min)(a, b); }
INLINE vreal v_max(vreal a, vreal b) { return YMM(max)(a, b); }
INLINE vreal v_abs(vreal x) { return YMM(andnot)(v_set((real)-0.0), x); }
INLINE vreal v_sqrt(vreal x) { return YMM(sqrt)(x); }
INLINE vreal v_floor(vreal x) { return YMM(round)(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC); }
INLINE vreal v_round(vreal x) {
    return YMM(round)(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

INLINE vreal v_largest(vreal x) {
    if (!REAL_IS_F64)
        x = v_max(x, (vreal)_mm256_permute_ps((__m256)x, 0xb1));
    x = v_max(x, (vreal)_mm256_permute_ps((__m256)x, 0x4e));
    return v_max(x, YMM(permute2f128)(x, x, 1));
}

INLINE vmask v_lt(vreal a, vreal b) { return YMM(cmp)(a, b, _CMP_LT_OQ); }
INLINE vmask v_le(vreal a, vreal b) { return YMM(cmp)(a, b, _CMP_LE_OQ); }
INLINE vmask v_eq(vreal a, vreal b) { return YMM(cmp)(a, b, _CMP_EQ_OQ); }
INLINE vmask m_and(vmask a, vmask b) { return YMM(and)(a, b); }
INLINE vmask m_or(vmask a, vmask b) { return YMM(or)(a, b); }
INLINE vmask m_not(vmask m) { return YMM(xor)(m, (vreal)_mm256_set1_epi32(-1)); }
INLINE unsigned m_bits(vmask m) { return (unsigned)YMM(movemask)(m); }
INLINE vreal v_select(vmask m, vreal yes, vreal no) { return YMM(blendv)(no, yes, m); }

INLINE vlong vl_add(vlong a, vlong b) {
    UNROLL
    for (int i = 0; i < LANES / 4; i++)
        a.part[i] = _mm256_add_epi64(a.part[i], b.part[i]);
    return a;
}

INLINE void vl_store(ptrdiff_t *p, vlong x) {
    UNROLL
    for (int i = 0; i < LANES / 4; i++)
        _mm256_storeu_si256((__m256i *)p + i, x.part[i]);
}

/* The low 32 bits of each 64-bit lane times `factor`, modulo 2^64. */
INLINE __m256i ymm_mul_32_by_64(__m256i x, uint64_t factor) {
    const __m256i low = _mm256_mul_epu32(x, _mm256_set1_epi64x((int64_t)factor));
    const __m256i high = _mm256_mul_epu32(x, _mm256_set1_epi64x((int64_t)(factor >> 32)));
    return _mm256_add_epi64(low, _mm256_slli_epi64(high, 32));
}

#if REAL_IS_F64

INLINE vreal v_load_f32(const float *p) { return _mm256_cvtps_pd(_mm_loadu_ps(p)); }
INLINE void v_store_f32(float *p, vreal x) { _mm_storeu_ps(p, _mm256_cvtpd_ps(x)); }

INLINE real v_sum(vreal x) {
    const __m128d two = _mm_add_pd(_mm256_castpd256_pd128(x), _mm256_extractf128_pd(x, 1));
    return _mm_cvtsd_f64(_mm_add_sd(two, _mm_unpackhi_pd(two, two)));
}

INLINE void v_add_sums(real *p, const vreal x[4]) {
    const vreal a = _mm256_hadd_pd(x[0], x[1]), b = _mm256_hadd_pd(x[2], x[3]);
    v_store(
        p, v_add(v_load(p), v_add(_mm256_blend_pd(a, b, 0xc), _mm256_permute2f128_pd(a, b, 0x21))));
}

INLINE vreal v_max_magnitude(vreal a, vreal b) {
    return m_or(v_max(a, b), _mm256_cmp_pd(a, a, _CMP_UNORD_Q));
}
INLINE vreal v_exponent(vreal x) {
    return v_sub(m_or((vreal)_mm256_srli_epi64((__m256i)x, 52), v_set(0x1p52)),
                 v_set(0x1p52 + 1023));
}
INLINE vreal v_pow2(vreal n) {
    return (vreal)_mm256_slli_epi64((__m256i)v_add(n, v_set(0x1p52 + 1023)), 52);
}

INLINE vreal v_gather(const char *base, lane_offsets at) {
    return ymm_gather_8(base, at.lane, at.lane + 2);
}

INLINE void v_gather2(const char *base, lane_offsets at, vreal out[2]) {
    const vreal even = (vreal)ymm_gather_16(base, at.lane[0], at.lane[2]);
    const vreal odd = (vreal)ymm_gather_16(base, at.lane[1], at.lane[3]);
    out[0] = _mm256_unpacklo_pd(even, odd);
    out[1] = _mm256_unpackhi_pd(even, odd);
}

INLINE void v_gather4(const char *base, lane_offsets at, vreal out[4]) {
    v_gather2(base, at, out);
    v_gather2(base + 2 * REAL_SIZE, at, out + 2);
}

/* Only words can be permuted by a vector, so each place becomes those of its two words. */
INLINE vreal v_pick(vreal low, vreal high, const uint8_t *places) {
    int32_t bytes;
    memcpy(&bytes, places, sizeof bytes);
    const __m256i place = _mm256_cvtepu8_epi64(_mm_cvtsi32_si128(bytes)),
                  words = _mm256_or_si256(_mm256_shuffle_epi32(_mm256_slli_epi64(place, 1), 0xa0),
                                          _mm256_set1_epi64x(INT64_C(1) << 32));
    return _mm256_blendv_pd((vreal)_mm256_permutevar8x32_ps((__m256)low, words),
                            (vreal)_mm256_permutevar8x32_ps((__m256)high, words),
                            (vreal)_mm256_slli_epi64(place, 61));
}

INLINE void v_load2(const real *p, vreal out[2]) {
    v_gather2((const char *)p, offsets_every(2 * REAL_SIZE), out);
}

INLINE void v_store4(real *p, ptrdiff_t step, const vreal x[4]) {
    const vreal even01 = _mm256_unpacklo_pd(x[0], x[1]), odd01 = _mm256_unpackhi_pd(x[0], x[1]);
    const vreal even23 = _mm256_unpacklo_pd(x[2], x[3]), odd23 = _mm256_unpackhi_pd(x[2], x[3]);
    v_store(p, _mm256_permute2f128_pd(even01, even23, 0x20));
    v_store(p + step, _mm256_permute2f128_pd(odd01, odd23, 0x20));
    v_store(p + 2 * step, _mm256_permute2f128_pd(even01, even23, 0x31));
    v_store(p + 3 * step, _mm256_permute2f128_pd(odd01, odd23, 0x31));
}

INLINE vint vi_set(int32_t x) { return _mm_set1_epi32(x); }
INLINE vint vi_from_real(vreal x) { return _mm256_cvttpd_epi32(x); }
INLINE vint vi_add(vint a, vint b) { return _mm_add_epi32(a, b); }
INLINE vint vi_mul(vint a, vint b) { return _mm_mullo_epi32(a, b); }
INLINE vlong vl_widen(vint x) { return (vlong){{_mm256_cvtepi32_epi64(x)}}; }

/* AVX2 cannot convert to 64-bit integers, but adding 2^52 leaves a 32-bit one in the low bits. */
INLINE vlong vl_mul(vreal index, ptrdiff_t stride) {
    const vreal high = v_floor(v_mul(index, v_set(0x1p-32)));
    const vreal low = v_fma(high, v_set(-0x1p32), index);
    return (vlong){{_mm256_add_epi64(
        ymm_mul_32_by_64((__m256i)v_add(low, v_set(0x1p52)), (uint64_t)stride),
        ymm_mul_32_by_64((__m256i)v_add(high, v_set(0x1p52)), (uint64_t)stride << 32))}};
}

#else

INLINE vreal v_load_f32(const float *p) { return v_load(p); }
INLINE void v_store_f32(float *p, vreal x) { v_store(p, x); }

INLINE real v_sum(vreal x) {
    const __m128 four = _mm_add_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
    const __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
}

INLINE void v_add_sums(real *p, const vreal x[4]) {
    const vreal halves = _mm256_hadd_ps(_mm256_hadd_ps(x[0], x[1]), _mm256_hadd_ps(x[2], x[3]));
    const __m128 sums =
        _mm_add_ps(_mm256_castps256_ps128(halves), _mm256_extractf128_ps(halves, 1));
    _mm_storeu_ps(p, _mm_add_ps(_mm_loadu_ps(p), sums));
}

INLINE vreal v_max_magnitude(vreal a, vreal b) {
    return (vreal)_mm256_max_epu32((__m256i)a, (__m256i)b);
}
INLINE vreal v_pow2(vreal n) {
    return (vreal)_mm256_slli_epi32((__m256i)v_add(n, v_set(0x1p23F + 127)), 23);
}

/* Splits the pairs of lanes 0, 1, 4, 5 and of lanes 2, 3, 6, 7. */
INLINE void ymm_unzip(vreal a, vreal b, vreal out[2]) {
    out[0] = _mm256_shuffle_ps(a, b, 0x88);
    out[1] = _mm256_shuffle_ps(a, b, 0xdd);
}

/* A 4x4 transpose in each half. */
INLINE void ymm_transpose4(const vreal x[4], vreal out[4]) {
    vreal top[2], bottom[2];
    ymm_unzip(x[0], x[1], top);
    ymm_unzip(x[2], x[3], bottom);
    UNROLL
    for (int k = 0; k < 2; k++) {
        out[k] = _mm256_shuffle_ps(top[k], bottom[k], 0x88);
        out[k + 2] = _mm256_shuffle_ps(top[k], bottom[k], 0xdd);
    }
}

INLINE void v_load2(const real *p, vreal out[2]) {
    ymm_unzip(ymm_gather_16((const char *)p, 0, 32), ymm_gather_16((const char *)p, 16, 48), out);
}

INLINE vreal v_gather(const char *base, lane_offsets at) { return ymm_gather_4(base, at.lane); }

INLINE void v_gather2(const char *base, lane_offsets at, vreal out[2]) {
    ymm_unzip((vreal)ymm_gather_8(base, at.lane, at.lane + 4),
              (vreal)ymm_gather_8(base, at.lane + 2, at.lane + 6), out);
}

INLINE void v_gather4(const char *base, lane_offsets at, vreal out[4]) {
    vreal runs[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        runs[i] = ymm_gather_16(base, at.lane[i], at.lane[i + 4]);
    ymm_transpose4(runs, out);
}

INLINE void v_store4(real *p, ptrdiff_t step, const vreal x[4]) {
    vreal runs[4];
    ymm_transpose4(x, runs);
    UNROLL
    for (int i = 0; i < 4; i++)
        _mm_storeu_ps(p + i * step, _mm256_castps256_ps128(runs[i]));
    UNROLL
    for (int i = 0; i < 4; i++)
        _mm_storeu_ps(p + (i + 4) * step, _mm256_extractf128_ps(runs[i], 1));
}

#define HAS_STORE2
INLINE void v_store2(real *p, vreal even, vreal odd) {
    const vreal low = _mm256_unpacklo_ps(even, odd), high = _mm256_unpackhi_ps(even, odd);
    v_store(p, _mm256_permute2f128_ps(low, high, 0x20));
    v_store(p + LANES, _mm256_permute2f128_ps(low, high, 0x31));
}

INLINE __m128i ymm_low(vint x) { return _mm256_castsi256_si128(x); }
INLINE __m128i ymm_high(vint x) { return _mm256_extracti128_si256(x, 1); }

INLINE vint vi_set(int32_t x) { return _mm256_set1_epi32(x); }
INLINE vint vi_from_real(vreal x) { return _mm256_cvttps_epi32(x); }
INLINE vint vi_add(vint a, vint b) { return _mm256_add_epi32(a, b); }
INLINE vint vi_mul(vint a, vint b) { return _mm256_mullo_epi32(a, b); }
INLINE vlong vl_widen(vint x) {
    return (vlong){{_mm256_cvtepi32_epi64(ymm_low(x)), _mm256_cvtepi32_epi64(ymm_high(x))}};
}

INLINE vlong vl_mul(vreal index, ptrdiff_t stride) {
    const vlong wide = vl_widen(vi_from_real(index));
    return (vlong){{ymm_mul_32_by_64(wide.part[0], (uint64_t)stride),
                    ymm_mul_32_by_64(wide.part[1], (uint64_t)stride)}};
}

INLINE vint vi_and(vint a, vint b) { return _mm256_and_si256(a, b); }
INLINE vint vi_or(vint a, vint b) { return _mm256_or_si256(a, b); }
INLINE vint vi_shl(vint x, int bits) { return _mm256_slli_epi32(x, bits); }
INLINE vint vi_shr(vint x, int bits) { return _mm256_srli_epi32(x, bits); }
INLINE vint vi_sar(vint x, int bits) { return _mm256_srai_epi32(x, bits); }

INLINE vint vi_byte(vint x, int byte) {
    if (byte == 0)
        return vi_and(x, vi_set(0xff));
    const int first = byte - 0x100; /* the three bytes above it select zero */
    return _mm256_shuffle_epi8(x, _mm256_setr_epi32(first, first + 4, first + 8, first + 12, first,
                                                    first + 4, first + 8, first + 12));
}

INLINE __m128i ymm_pack_16(vint x) {
    const vint low_bits = vi_and(x, vi_set(0xffff));
    return _mm_packus_epi32(ymm_low(low_bits), ymm_high(low_bits));
}

INLINE vreal v_permute2(vreal low, vreal high, vint index) {
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(low, index),
                            _mm256_permutevar8x32_ps(high, index),
                            (vreal)_mm256_slli_epi32(index, 28));
}

INLINE vint vi_xor(vint a, vint b) { return _mm256_xor_si256(a, b); }

INLINE vint vi_popcount(vint x) {
    const vint table = _mm256_broadcastsi128_si256(xmm_nibble_counts()),
               nibbles = vi_set(0x0f0f0f0f);
    const vint bytes = _mm256_add_epi8(_mm256_shuffle_epi8(table, vi_and(x, nibbles)),
                                       _mm256_shuffle_epi8(table, vi_and(vi_shr(x, 4), nibbles)));
    return _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, vi_set(0x01010101)), vi_set(0x00010001));
}

INLINE vint vi_round(vreal x) { return _mm256_cvtps_epi32(x); }
INLINE vreal v_from_int(vint x) { return _mm256_cvtepi32_ps(x); }
INLINE vreal v_from_f16(vint x) { return _mm256_cvtph_ps(ymm_pack_16(x)); }
INLINE vreal v_from_bits(vint x) { return _mm256_castsi256_ps(x); }
INLINE vint vi_bits(vreal x) { return _mm256_castps_si256(x); }

INLINE vint vi_load(const void *p) { return _mm256_loadu_si256((const __m256i *)p); }
INLINE vint vi_load_8(const uint8_t *p) {
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)p));
}
#define HAS_SIGNED_LOAD
INLINE vint vi_load_signed_8(const int8_t *p) {
    return _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)p));
}
INLINE vint vi_load_16(const uint16_t *p) {
    return _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)p));
}
INLINE vreal v_load_f16(const uint16_t *p) {
    return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)p));
}

INLINE void vi_store_8(uint8_t *p, vint x) {
    const vint fours = _mm256_shuffle_epi8(x, vi_set(0x0c080400));
    _mm_storel_epi64((__m128i *)p, _mm_unpacklo_epi32(ymm_low(fours), ymm_high(fours)));
}

INLINE void vi_store_16(uint16_t *p, vint x) { _mm_storeu_si128((__m128i *)p, ymm_pack_16(x)); }

INLINE void vi_store_24(uint8_t *p, vint x) {
    const __m128i drop_fourth = _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    const vint twelves = _mm256_shuffle_epi8(x, _mm256_broadcastsi128_si256(drop_fourth));
    const vint packed =
        _mm256_permutevar8x32_epi32(twelves, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
    _mm_storeu_si128((__m128i *)p, ymm_low(packed));
    _mm_storel_epi64((__m128i *)(p + 16), ymm_high(packed));
}

INLINE void vi_store_32(uint8_t *p, vint x) { _mm256_storeu_si256((__m256i *)p, x); }
INLINE void v_store_f16(uint16_t *p, vreal x) {
    _mm_storeu_si128((__m128i *)p, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

#endif
#endif
