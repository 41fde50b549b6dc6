/* Dot products of bytes, for AVX2 and AVX-512. */
#ifndef ASZ_VEC_BYTES_X86_H
#define ASZ_VEC_BYTES_X86_H

#if ISA_IS(avx512)
#define VNNI_ENCODING ""
#define VNNI_REGISTER "v"
#else
#define VNNI_ENCODING "%{vex%} "
#define VNNI_REGISTER "x"
#endif

enum { A_IS_UNSIGNED = true, DOT_ROWS_OF_BYTES = ISA_IS(avx512) ? 6 : 2 };

typedef vint vdot;
INLINE vdot vd_zero(void) { return vi_set(0); }
INLINE vint vb_load(const void *p) { return vi_load(p); }

INLINE vint vb_widen(vint bytes, bool odd, bool is_unsigned, int zero) {
    const vint wide = !is_unsigned ? WIDE(srai_epi16)(odd ? bytes : WIDE(slli_epi16)(bytes, 8), 8)
                      : odd        ? WIDE(srli_epi16)(bytes, 8)
                                   : vi_and(bytes, vi_set(0x00ff00ff));
    return WIDE(sub_epi16)(wide, WIDE(set1_epi16)((int16_t)zero));
}

INLINE vint vb_sub_widened(vint a, vint b) { return WIDE(sub_epi16)(a, b); }
INLINE vint vb_dot_widened(vint a, vint b) { return WIDE(madd_epi16)(a, b); }

#if ASZ_WITH_EXTENSIONS
#define ADD_DOTS(sum, a, b)                                  \
    __asm__(VNNI_ENCODING "vpdpbusd {%2, %1, %0|%0, %1, %2}" \
            : "+" VNNI_REGISTER(sum)                         \
            : VNNI_REGISTER(a), VNNI_REGISTER(b))

INLINE vreal vb_dot_in_reals(vreal sum, vint a, vint b) {
    ADD_DOTS(sum, a, b);
    return sum;
}
#endif

/* Without VNNI, even bytes and odd ones are widened apart, since maddubs would saturate. */
INLINE vdot vb_dot(vdot sum, vint a, int a_zero, vint b, bool extended) {
#if ASZ_WITH_EXTENSIONS
    if (extended) {
        ADD_DOTS(sum, a, b);
        return sum;
    }
#endif
    (void)extended;
    const vint even =
                   vb_dot_widened(vb_widen(a, false, true, a_zero), vb_widen(b, false, false, 0)),
               odd = vb_dot_widened(vb_widen(a, true, true, a_zero), vb_widen(b, true, false, 0));
    return vi_add(sum, vi_add(even, odd));
}

INLINE void vd_totals(uint32_t totals[4], const vdot sum[4]) {
    const vint low = vi_add(WIDE(unpacklo_epi32)(sum[0], sum[1]),
                            WIDE(unpackhi_epi32)(sum[0], sum[1])),
               high = vi_add(WIDE(unpacklo_epi32)(sum[2], sum[3]),
                             WIDE(unpackhi_epi32)(sum[2], sum[3])),
               quarters = vi_add(WIDE(unpacklo_epi64)(low, high), WIDE(unpackhi_epi64)(low, high));
#if ISA_IS(avx512)
    const __m256i halves =
        _mm256_add_epi32(_mm512_castsi512_si256(quarters), _mm512_extracti64x4_epi64(quarters, 1));
#else
    const __m256i halves = quarters;
#endif
    _mm_storeu_si128((__m128i *)totals, _mm_add_epi32(_mm256_castsi256_si128(halves),
                                                      _mm256_extracti128_si256(halves, 1)));
}

INLINE vint vi_doubled_high(vint x, vint m) {
    const vint half = WIDE(srli_epi64)(vi_set(1 << 30), 32),
               low_words = WIDE(srli_epi64)(vi_set(-1), 32);
    const vint even = WIDE(add_epi64)(WIDE(mul_epi32)(x, m), half),
               odd = WIDE(add_epi64)(
                   WIDE(mul_epi32)(WIDE(srli_epi64)(x, 32), WIDE(srli_epi64)(m, 32)), half);
    return vi_or(vi_and(WIDE(srli_epi64)(even, 31), low_words),
                 WIDE(slli_epi64)(WIDE(srli_epi64)(odd, 31), 32));
}

INLINE vint vi_clamp(vint x, int32_t least, int32_t most) {
    return WIDE(min_epi32)(WIDE(max_epi32)(x, vi_set(least)), vi_set(most));
}

#endif
