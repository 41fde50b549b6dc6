/* Elementary functions on vectors, each within a few ulp. Results below the smallest normal number
 * may be 0. */
#ifndef ASZ_VEC_MATH_H
#define ASZ_VEC_MATH_H

#include "vec/vec.h"

#if REAL_IS_F64
#define REAL_MAX DBL_MAX
#define REAL_MAX_EXP DBL_MAX_EXP
#else
#define REAL_MAX FLT_MAX
#define REAL_MAX_EXP FLT_MAX_EXP
#endif
#define LN_2 0.693147180559945309417
#define LOG2_E 1.442695040888963407360

/* The last `terms` of the coefficients, which start at the highest power. */
INLINE vreal v_polynomial(vreal x, const real *coefficients, int count, int terms) {
    vreal sum = v_set(coefficients[count - terms]);
    UNROLL
    for (int i = count - terms + 1; i < count; i++)
        sum = v_fma(sum, x, v_set(coefficients[i]));
    return sum;
}

/* e^r for |r| <= ln(2) / 2, by Taylor's series. */
INLINE vreal v_exp_near_zero(vreal r) {
    static const real series[] = {(real)(1.0 / 6227020800),
                                  (real)(1.0 / 479001600),
                                  (real)(1.0 / 39916800),
                                  (real)(1.0 / 3628800),
                                  (real)(1.0 / 362880),
                                  (real)(1.0 / 40320),
                                  (real)(1.0 / 5040),
                                  (real)(1.0 / 720),
                                  (real)(1.0 / 120),
                                  (real)(1.0 / 24),
                                  (real)(1.0 / 6),
                                  (real)(1.0 / 2),
                                  1,
                                  1};
    return v_polynomial(r, series, COUNT_OF(series), REAL_IS_F64 ? 14 : 7);
}

/* NaN gives 0. */
INLINE vreal v_exp2(vreal x) {
    x = v_clamp(x, v_set(1 - REAL_MAX_EXP), v_set(REAL_MAX_EXP));
    const vreal whole = v_round(x);
    return v_mul(v_exp_near_zero(v_mul(v_sub(x, whole), v_set((real)LN_2))), v_pow2(whole));
}

/* For an x that is not NaN. */
INLINE vreal v_exp(vreal x) {
    const double ln_2_head = 0x1.62ep-1; /* short, so that its multiples are exact */
    x = v_clamp(x, v_set((real)((1 - REAL_MAX_EXP) * LN_2)), v_set((real)(REAL_MAX_EXP * LN_2)));
    const vreal whole = v_round(v_mul(x, v_set((real)LOG2_E)));
    const vreal rest = v_fma(whole, v_set((real)-3.194618494530941723e-5),
                             v_fma(whole, v_set((real)-ln_2_head), x));
    return v_mul(v_exp_near_zero(rest), v_pow2(whole));
}

/* log2(x) + offset, for a normal x above 0 and below a quarter of the largest number. With m the
 * x scaled to lie around 1, it sums the series of 2 atanh((m - 1) / (m + 1)). */
INLINE vreal v_log2_plus(vreal x, real offset) {
    static const real series[] = {
        (real)(2 * LOG2_E / 21), (real)(2 * LOG2_E / 19), (real)(2 * LOG2_E / 17),
        (real)(2 * LOG2_E / 15), (real)(2 * LOG2_E / 13), (real)(2 * LOG2_E / 11),
        (real)(2 * LOG2_E / 9),  (real)(2 * LOG2_E / 7),  (real)(2 * LOG2_E / 5),
        (real)(2 * LOG2_E / 3),  (real)(2 * LOG2_E / 1)};
    const vreal whole = v_exponent(v_mul(x, v_set((real)1.4142135623730951)));
    const vreal m = v_mul(x, v_pow2(v_sub(v_zero(), whole)));
    const vreal s = v_div(v_sub(m, v_set(1)), v_add(m, v_set(1)));
    return v_fma(s, v_polynomial(v_mul(s, s), series, COUNT_OF(series), REAL_IS_F64 ? 11 : 4),
                 v_add(whole, v_set(offset)));
}

/* x^p for x >= 0, subnormals included, and 0 at x = 0 for any p. It errs by about |p log2(x)| ulp.
 * An x that is NaN, infinite, or within 2^60 or so of overflowing gives NaN. */
INLINE vreal v_power(vreal x, vreal p) {
    const real shift = REAL_IS_F64 ? 54 : 24;
    const vreal normal = v_mul(x, v_set(REAL_IS_F64 ? 0x1p54F : 0x1p24F));
    const vmask usable = v_lt(normal, v_set(REAL_MAX / 8));
    const vreal power = v_exp2(v_mul(p, v_log2_plus(normal, -shift)));
    return v_select(usable, v_keep(v_lt(v_zero(), x), power), v_set((real)NAN));
}

/* The upper tail of the standard normal distribution, for x >= 0: exp(-x^2 / 2) / (x + 3) times a
 * Chebyshev fit in (x - 3) / (x + 3), which holds until the tail underflows. */
INLINE vreal v_normal_tail(vreal x) {
#if REAL_IS_F64
    static const real fit[] = {
        -4.7870720959922924e-9,  -1.3135933402247276e-8, 1.6570331375273289e-8,
        9.487232199276363e-8,    5.6844860374248454e-8,  -2.7328560573942945e-7,
        -6.0747097879981419e-7,  8.4365763745593942e-9,  2.2657541545091404e-6,
        3.639661016328273e-6,    -3.5216120993913376e-6, -2.0688992367067842e-5,
        -1.3244941486425609e-5,  7.8812643294012283e-5,  0.00015439426231460666,
        -0.00025657534350549209, -0.0010458285990398509, 0.0010275922589893912,
        0.0069726212388806093,   -0.010462867023309812,  -0.047263025142921723,
        0.2300177199746037,      -0.50933198191748994,   0.729083690133373};
#else
    static const real fit[] = {3.41858718e-5F, -0.00023004928F, -0.000937351523F, 0.00104070299F,
                               0.00693717845F, -0.0104693361F,  -0.047258473F,    0.230018378F,
                               -0.50933215F,   0.729083681F};
#endif
    x = v_min(x, v_set(REAL_IS_F64 ? 39 : 14));
    const vreal inverse = v_div(v_set(1), v_add(x, v_set(3)));
    const vreal smooth =
        v_polynomial(v_mul(v_sub(x, v_set(3)), inverse), fit, COUNT_OF(fit), COUNT_OF(fit));
    return v_mul(v_mul(smooth, inverse), v_exp(v_mul(v_mul(x, x), v_set((real)-0.5))));
}

#endif
