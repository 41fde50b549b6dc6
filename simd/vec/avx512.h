/* The vocabulary on AVX-512 F, BW, DQ and VL. The contract is in scalar.h. */
#ifndef ASZ_VEC_AVX512_H
#define ASZ_VEC_AVX512_H

#include "vec/x86.h"

#if REAL_IS_F64
typedef __m512d vreal;
typedef __m256i vint;
typedef __mmask8 vmask;
#define ZMM(operation) _mm512_##operation##_pd
#define ZMM_COMPARE _mm512_cmp_pd_mask
#else
typedef __m512 vreal;
typedef __m512i vint;
typedef __mmask16 vmask;
#define ZMM(operation) _mm512_##operation##_ps
#define ZMM_COMPARE _mm512_cmp_ps_mask
#endif
typedef struct {
    __m512i part[LANES / 8];
} vlong;

INLINE vmask zmm_first(int n) { return (vmask)((1U << n) - 1); }
INLINE vreal zmm_join(__m256 low, __m256 high) {
    return (vreal)_mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1);
}

/* Four times 16 bytes, from every step-th place. */
INLINE vreal zmm_gather_16(const char *base, const ptrdiff_t *at, ptrdiff_t step) {
    return zmm_join(ymm_gather_16(base, at[0], at[step]),
                    ymm_gather_16(base, at[2 * step], at[3 * step]));
}

INLINE vreal v_set(real x) { return ZMM(set1)(x); }
INLINE vreal v_load(const real *p) { return ZMM(loadu)(p); }
INLINE void v_store(real *p, vreal x) { ZMM(storeu)(p, x); }
INLINE vreal v_load_n(const real *p, int n) { return ZMM(maskz_loadu)(zmm_first(n), p); }
INLINE void v_store_n(real *p, vreal x, int n) { ZMM(mask_storeu)(p, zmm_first(n), x); }

INLINE vreal v_add(vreal a, vreal b) { return ZMM(add)(a, b); }
INLINE vreal v_sub(vreal a, vreal b) { return ZMM(sub)(a, b); }
INLINE vreal v_mul(vreal a, vreal b) { return ZMM(mul)(a, b); }
INLINE vreal v_div(vreal a, vreal b) { return ZMM(div)(a, b); }
INLINE vreal v_fma(vreal a, vreal b, vreal c) { return ZMM(fmadd)(a, b, c); }
INLINE vreal v_min(vreal a, vreal b) { return ZMM(min)(a, b); }
INLINE vreal v_max(vreal a, vreal b) { return ZMM(max)(a, b); }
INLINE vreal v_abs(vreal x) { return ZMM(andnot)(v_set((real)-0.0), x); }
INLINE vreal v_sqrt(vreal x) { return ZMM(sqrt)(x); }

INLINE vreal v_floor(vreal x) {
    return ZMM(roundscale)(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}
INLINE vreal v_round(vreal x) {
    return ZMM(roundscale)(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}
INLINE real v_sum(vreal x) { return ZMM(reduce_add)(x); }
INLINE vreal v_largest(vreal x) {
    if (!REAL_IS_F64)
        x = v_max(x, (vreal)_mm512_permute_ps((__m512)x, 0xb1));
    x = v_max(x, (vreal)_mm512_permute_ps((__m512)x, 0x4e));
    const __m512 quarters = (__m512)x;
    return v_max(v_max(x, (vreal)_mm512_shuffle_f32x4(quarters, quarters, 0xb1)),
                 v_max((vreal)_mm512_shuffle_f32x4(quarters, quarters, 0x4e),
                       (vreal)_mm512_shuffle_f32x4(quarters, quarters, 0x1b)));
}

INLINE vmask v_lt(vreal a, vreal b) { return ZMM_COMPARE(a, b, _CMP_LT_OQ); }
INLINE vmask v_le(vreal a, vreal b) { return ZMM_COMPARE(a, b, _CMP_LE_OQ); }
INLINE vmask v_eq(vreal a, vreal b) { return ZMM_COMPARE(a, b, _CMP_EQ_OQ); }
INLINE vmask m_and(vmask a, vmask b) { return a & b; }
INLINE vmask m_or(vmask a, vmask b) { return a | b; }
INLINE vmask m_not(vmask m) { return (vmask)~m; }
INLINE unsigned m_bits(vmask m) { return m; }
INLINE vreal v_select(vmask m, vreal yes, vreal no) { return ZMM(mask_blend)(m, no, yes); }

INLINE vlong vl_add(vlong a, vlong b) {
    UNROLL
    for (int i = 0; i < LANES / 8; i++)
        a.part[i] = _mm512_add_epi64(a.part[i], b.part[i]);
    return a;
}

INLINE void vl_store(ptrdiff_t *p, vlong x) {
    UNROLL
    for (int i = 0; i < LANES / 8; i++)
        _mm512_storeu_si512((__m512i *)p + i, x.part[i]);
}

#if REAL_IS_F64

INLINE vreal v_load_f32(const float *p) { return _mm512_cvtps_pd(_mm256_loadu_ps(p)); }
INLINE void v_store_f32(float *p, vreal x) { _mm256_storeu_ps(p, _mm512_cvtpd_ps(x)); }

INLINE void v_add_sums(real *p, const vreal x[4]) {
    __m256d half[4];
    UNROLL
    for (int k = 0; k < 4; k++)
        half[k] = _mm256_add_pd(_mm512_castpd512_pd256(x[k]), _mm512_extractf64x4_pd(x[k], 1));
    const __m256d a = _mm256_hadd_pd(half[0], half[1]), b = _mm256_hadd_pd(half[2], half[3]);
    const __m256d sums =
        _mm256_add_pd(_mm256_blend_pd(a, b, 0xc), _mm256_permute2f128_pd(a, b, 0x21));
    _mm256_storeu_pd(p, _mm256_add_pd(_mm256_loadu_pd(p), sums));
}

INLINE vreal v_exponent(vreal x) { return _mm512_getexp_pd(x); }
INLINE vreal v_max_magnitude(vreal a, vreal b) {
    return (vreal)_mm512_max_epu64((__m512i)a, (__m512i)b);
}
INLINE vreal v_pow2(vreal n) {
    return (vreal)_mm512_slli_epi64((__m512i)v_add(n, v_set(0x1p52 + 1023)), 52);
}

INLINE void v_load2(const real *p, vreal out[2]) {
    const vreal a = v_load(p), b = v_load(p + LANES);
    out[0] = _mm512_permutex2var_pd(a, _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14), b);
    out[1] = _mm512_permutex2var_pd(a, _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15), b);
}

INLINE vreal v_gather(const char *base, lane_offsets at) {
    return zmm_join((__m256)ymm_gather_8(base, at.lane, at.lane + 2),
                    (__m256)ymm_gather_8(base, at.lane + 4, at.lane + 6));
}

INLINE void v_gather2(const char *base, lane_offsets at, vreal out[2]) {
    const vreal even = zmm_gather_16(base, at.lane, 2), odd = zmm_gather_16(base, at.lane + 1, 2);
    out[0] = _mm512_unpacklo_pd(even, odd);
    out[1] = _mm512_unpackhi_pd(even, odd);
}

INLINE void v_gather4(const char *base, lane_offsets at, vreal out[4]) {
    v_gather2(base, at, out);
    v_gather2(base + 2 * REAL_SIZE, at, out + 2);
}

INLINE void v_store4(real *p, ptrdiff_t step, const vreal x[4]) {
    const __m512i halves[2] = {_mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11),
                               _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15)};
    UNROLL
    for (int half = 0; half < 2; half++, p += 4 * step) {
        const vreal even = _mm512_permutex2var_pd(_mm512_unpacklo_pd(x[0], x[1]), halves[half],
                                                  _mm512_unpacklo_pd(x[2], x[3]));
        const vreal odd = _mm512_permutex2var_pd(_mm512_unpackhi_pd(x[0], x[1]), halves[half],
                                                 _mm512_unpackhi_pd(x[2], x[3]));
        _mm256_storeu_pd(p, _mm512_castpd512_pd256(even));
        _mm256_storeu_pd(p + step, _mm512_castpd512_pd256(odd));
        _mm256_storeu_pd(p + 2 * step, _mm512_extractf64x4_pd(even, 1));
        _mm256_storeu_pd(p + 3 * step, _mm512_extractf64x4_pd(odd, 1));
    }
}

INLINE vreal v_pick(vreal low, vreal high, const uint8_t *places) {
    return _mm512_permutex2var_pd(low, _mm512_cvtepu8_epi64(_mm_loadl_epi64((const void *)places)),
                                  high);
}

INLINE vint vi_set(int32_t x) { return _mm256_set1_epi32(x); }
INLINE vint vi_from_real(vreal x) { return _mm512_cvttpd_epi32(x); }
INLINE vint vi_add(vint a, vint b) { return _mm256_add_epi32(a, b); }
INLINE vint vi_mul(vint a, vint b) { return _mm256_mullo_epi32(a, b); }
INLINE vlong vl_widen(vint x) { return (vlong){{_mm512_cvtepi32_epi64(x)}}; }

INLINE vlong vl_mul(vreal index, ptrdiff_t stride) {
    return (vlong){{_mm512_mullo_epi64(_mm512_cvttpd_epi64(index), _mm512_set1_epi64(stride))}};
}

#else

INLINE vreal v_load_f32(const float *p) { return v_load(p); }
INLINE void v_store_f32(float *p, vreal x) { v_store(p, x); }

INLINE void zmm_unzip(vreal a, vreal b, vreal out[2]) {
    const __m512i even =
        _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    out[0] = _mm512_permutex2var_ps(a, even, b);
    out[1] = _mm512_permutex2var_ps(a, _mm512_add_epi32(even, _mm512_set1_epi32(1)), b);
}

/* A 4x4 transpose in each quarter. */
INLINE void zmm_transpose4(const vreal x[4], vreal out[4]) {
    const vreal top[2] = {_mm512_shuffle_ps(x[0], x[1], 0x88), _mm512_shuffle_ps(x[0], x[1], 0xdd)};
    const vreal bottom[2] = {_mm512_shuffle_ps(x[2], x[3], 0x88),
                             _mm512_shuffle_ps(x[2], x[3], 0xdd)};
    UNROLL
    for (int k = 0; k < 2; k++) {
        out[k] = _mm512_shuffle_ps(top[k], bottom[k], 0x88);
        out[k + 2] = _mm512_shuffle_ps(top[k], bottom[k], 0xdd);
    }
}

INLINE void v_add_sums(real *p, const vreal x[4]) {
    vreal turned[4];
    zmm_transpose4(x, turned);
    const vreal quarters = v_add(v_add(turned[0], turned[1]), v_add(turned[2], turned[3]));
    const __m256 halves =
        _mm256_add_ps(_mm512_castps512_ps256(quarters), _mm512_extractf32x8_ps(quarters, 1));
    const __m128 sums =
        _mm_add_ps(_mm256_castps256_ps128(halves), _mm256_extractf128_ps(halves, 1));
    _mm_storeu_ps(p, _mm_add_ps(_mm_loadu_ps(p), sums));
}

INLINE vreal v_max_magnitude(vreal a, vreal b) {
    return (vreal)_mm512_max_epu32((__m512i)a, (__m512i)b);
}
INLINE vreal v_pow2(vreal n) {
    return (vreal)_mm512_slli_epi32((__m512i)v_add(n, v_set(0x1p23F + 127)), 23);
}

/* A Newton step on the 14-bit estimate is within 2^-27 before its rounding, and twice as quick. */
INLINE vreal v_quick_sqrt(vreal x) {
    const vreal inverse = _mm512_rsqrt14_ps(x), root = v_mul(x, inverse);
    return v_fma(_mm512_fnmadd_ps(root, root, x), v_mul(inverse, v_set(0.5F)), root);
}
#define HAS_QUICK_SQRT

INLINE vreal zmm_gather_8(const char *base, const ptrdiff_t *at) {
    return zmm_join((__m256)ymm_gather_8(base, at, at + 2),
                    (__m256)ymm_gather_8(base, at + 4, at + 6));
}

INLINE void v_load2(const real *p, vreal out[2]) { zmm_unzip(v_load(p), v_load(p + LANES), out); }

INLINE vreal v_gather(const char *base, lane_offsets at) {
    return zmm_join(ymm_gather_4(base, at.lane), ymm_gather_4(base, at.lane + 8));
}

INLINE void v_gather2(const char *base, lane_offsets at, vreal out[2]) {
    zmm_unzip(zmm_gather_8(base, at.lane), zmm_gather_8(base, at.lane + 8), out);
}

INLINE void v_gather4(const char *base, lane_offsets at, vreal out[4]) {
    vreal runs[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        runs[i] = zmm_gather_16(base, at.lane + i, 4);
    zmm_transpose4(runs, out);
}

INLINE void v_store4(real *p, ptrdiff_t step, const vreal x[4]) {
    vreal runs[4];
    zmm_transpose4(x, runs);
    UNROLL
    for (int quarter = 0; quarter < 4; quarter++) {
        UNROLL
        for (int i = 0; i < 4; i++) {
            _mm_storeu_ps(p + (4 * quarter + i) * step, _mm512_castps512_ps128(runs[i]));
            runs[i] = _mm512_shuffle_f32x4(runs[i], runs[i], 0x39);
        }
    }
}

INLINE vint vi_set(int32_t x) { return _mm512_set1_epi32(x); }
INLINE vint vi_from_real(vreal x) { return _mm512_cvttps_epi32(x); }
INLINE vint vi_add(vint a, vint b) { return _mm512_add_epi32(a, b); }
INLINE vint vi_mul(vint a, vint b) { return _mm512_mullo_epi32(a, b); }

INLINE vlong vl_widen(vint x) {
    return (vlong){{_mm512_cvtepi32_epi64(_mm512_castsi512_si256(x)),
                    _mm512_cvtepi32_epi64(_mm512_extracti64x4_epi64(x, 1))}};
}

INLINE vlong vl_mul(vreal index, ptrdiff_t stride) {
    const vlong wide = vl_widen(vi_from_real(index));
    const __m512i factor = _mm512_set1_epi64(stride);
    return (vlong){
        {_mm512_mullo_epi64(wide.part[0], factor), _mm512_mullo_epi64(wide.part[1], factor)}};
}

INLINE vreal v_permute2(vreal low, vreal high, vint index) {
    return _mm512_permutex2var_ps(low, index, high);
}
INLINE vreal v_gather_runs(const char *base, const ptrdiff_t *at, int run) {
    if (run == LANES / 4)
        return zmm_gather_16(base, at, 1);
    if (run == LANES / 2)
        return zmm_join(_mm256_loadu_ps((const real *)(base + at[0])),
                        _mm256_loadu_ps((const real *)(base + at[1])));
    return v_load((const real *)(base + at[0]));
}
INLINE vint vi_narrow(const ptrdiff_t *p) {
    vreal halves[2];
    v_load2((const real *)p, halves);
    return _mm512_castps_si512(halves[0]);
}

INLINE vint vi_and(vint a, vint b) { return _mm512_and_si512(a, b); }
INLINE vint vi_or(vint a, vint b) { return _mm512_or_si512(a, b); }
INLINE vint vi_shl(vint x, int bits) { return _mm512_slli_epi32(x, (unsigned)bits); }
INLINE vint vi_shr(vint x, int bits) { return _mm512_srli_epi32(x, (unsigned)bits); }
INLINE vint vi_sar(vint x, int bits) { return _mm512_srai_epi32(x, (unsigned)bits); }

INLINE vint vi_byte(vint x, int byte) {
    const int first = byte - 0x100; /* the three bytes above it select zero */
    return _mm512_shuffle_epi8(x, _mm512_set4_epi32(first + 12, first + 8, first + 4, first));
}

INLINE vint vi_xor(vint a, vint b) { return _mm512_xor_si512(a, b); }

INLINE vint vi_popcount(vint x) {
    const vint table = _mm512_broadcast_i32x4(xmm_nibble_counts()), nibbles = vi_set(0x0f0f0f0f);
    const vint bytes = _mm512_add_epi8(_mm512_shuffle_epi8(table, vi_and(x, nibbles)),
                                       _mm512_shuffle_epi8(table, vi_and(vi_shr(x, 4), nibbles)));
    return _mm512_madd_epi16(_mm512_maddubs_epi16(bytes, vi_set(0x01010101)), vi_set(0x00010001));
}

INLINE vint vi_round(vreal x) { return _mm512_cvtps_epi32(x); }
INLINE vreal v_from_int(vint x) { return _mm512_cvtepi32_ps(x); }
INLINE vreal v_from_f16(vint x) { return _mm512_cvtph_ps(_mm512_cvtepi32_epi16(x)); }
INLINE vreal v_from_bits(vint x) { return _mm512_castsi512_ps(x); }
INLINE vint vi_bits(vreal x) { return _mm512_castps_si512(x); }

INLINE vint vi_load(const void *p) { return _mm512_loadu_si512(p); }
INLINE vint vi_load_8(const uint8_t *p) {
    return _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)p));
}
#define HAS_SIGNED_LOAD
INLINE vint vi_load_signed_8(const int8_t *p) {
    return _mm512_cvtepi8_epi32(_mm_loadu_si128((const __m128i *)p));
}
INLINE vint vi_load_16(const uint16_t *p) {
    return _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)p));
}
INLINE vreal v_load_f16(const uint16_t *p) {
    return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)p));
}
INLINE void vi_store_8(uint8_t *p, vint x) {
    _mm_storeu_si128((__m128i *)p, _mm512_cvtepi32_epi8(x));
}
INLINE void vi_store_16(uint16_t *p, vint x) {
    _mm256_storeu_si256((__m256i *)p, _mm512_cvtepi32_epi16(x));
}

INLINE void vi_store_24(uint8_t *p, vint x) {
    const vint twelves =
        _mm512_shuffle_epi8(x, _mm512_set4_epi32(0, 0x0e0d0c0a, 0x09080605, 0x04020100));
    const vint packed = _mm512_maskz_compress_epi32(0x7777, twelves);
    _mm256_storeu_si256((__m256i *)p, _mm512_castsi512_si256(packed));
    _mm_storeu_si128((__m128i *)(p + 32), _mm512_extracti32x4_epi32(packed, 2));
}

INLINE void vi_store_32(uint8_t *p, vint x) { _mm512_storeu_si512(p, x); }
INLINE void v_store_f16(uint16_t *p, vreal x) {
    _mm256_storeu_si256((__m256i *)p, _mm512_maskz_cvtps_ph(0xffff, x, _MM_FROUND_TO_NEAREST_INT));
}

#endif
#endif
