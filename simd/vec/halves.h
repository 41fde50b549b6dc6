/* On AVX2, a vector of f32 is two pixels of three or four channels, one in each half. A half is
 * filled by its load, where a permutation across the halves would cost as much as several. */
#ifndef ASZ_VEC_HALVES_H
#define ASZ_VEC_HALVES_H

#include "vec/vec.h"

#define HAS_HALVES (ISA_IS(avx2) && !REAL_IS_F64)

#if HAS_HALVES
enum { HALF_LANES = LANES / 2 };

INLINE vreal v_set_halves(real low, real high) {
    return _mm256_blend_ps(v_set(low), v_set(high), 0xf0);
}

/* Touches only n elements at each place, and loads the other lanes as 0. */
INLINE vreal v_load_halves(const real *low, const real *high, int n) {
    if (n == HALF_LANES)
        return _mm256_loadu2_m128(high, low);
    const __m128i first = ymm_low(ymm_first(n));
    return _mm256_set_m128(_mm_maskload_ps(high, first), _mm_maskload_ps(low, first));
}

/* Starts with the first n lanes of each half. */
INLINE vreal v_pack_halves(vreal x, int n) {
    const vint gap = _mm256_andnot_si256(ymm_first(n), vi_set(HALF_LANES - n));
    return _mm256_permutevar8x32_ps(x, vi_add(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), gap));
}
#endif

#endif
