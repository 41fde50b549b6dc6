/* Elementary functions on vectors, each within a few ulp. Results below the smallest normal number
 * may be 0. */
#ifndef ASZ_VEC_MATH_H
#define ASZ_VEC_MATH_H

#include "vec/vec.h"

#if REAL_IS_F64
#define REAL_EPSILON DBL_EPSILON
#define REAL_MIN DBL_MIN
#define REAL_MAX DBL_MAX
#define REAL_MAX_EXP DBL_MAX_EXP
#else
#define REAL_EPSILON FLT_EPSILON
#define REAL_MIN FLT_MIN
#define REAL_MAX FLT_MAX
#define REAL_MAX_EXP FLT_MAX_EXP
#endif
#define LN_2 0.693147180559945309417
#define LOG2_E 1.442695040888963407360

/* sum[i] is the polynomial at x[i]. It has the last `terms` of the coefficients, which start at the
 * highest power. */
INLINE void v_polynomials(vreal *sum, const vreal *x, int n, const real *coefficients, int count,
                          int terms) {
    UNROLL
    for (int k = count - terms; k < count; k++) {
        UNROLL
        for (int i = 0; i < n; i++) {
            sum[i] = k == count - terms ? v_set(coefficients[k])
                                        : v_fma(sum[i], x[i], v_set(coefficients[k]));
            sum[i] = n > 1 && k > count - terms ? v_settled(sum[i]) : sum[i];
        }
    }
}

/* For an x that is not NaN. */
INLINE vreal v_exp(vreal x) {
    const double ln_2_head = 0x1.62ep-1; /* short, so that its multiples are exact */
    static const real taylor[] = {(real)(1.0 / 6227020800),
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
    x = v_clamp(x, v_set((real)((1 - REAL_MAX_EXP) * LN_2)), v_set((real)(REAL_MAX_EXP * LN_2)));
    const vreal whole = v_round(v_mul(x, v_set((real)LOG2_E)));
    const vreal rest = v_fma(whole, v_set((real)-3.194618494530941723e-5),
                             v_fma(whole, v_set((real)-ln_2_head), x));
    vreal sum;
    v_polynomials(&sum, &rest, 1, taylor, COUNT_OF(taylor), REAL_IS_F64 ? 14 : 7);
    return v_mul(sum, v_pow2(whole));
}

/* x = m 2^whole with m between the roots of 1/2 and 2, for a normal x well below overflow. */
INLINE vreal v_split(vreal x, vreal *whole) {
#if REAL_IS_F64
    x = v_max_magnitude(x, v_set(DBL_MIN));
    *whole = v_exponent(v_mul(x, v_set(1.4142135623730951)));
    return v_mul(x, v_pow2(v_sub(v_zero(), *whole)));
#else
    const int32_t root_of_half = 0x3f3504f3;
    const vint above = vi_add(vi_bits(x), vi_set(-root_of_half));
    *whole = v_from_int(vi_sar(above, 23));
    return v_from_bits(vi_add(vi_and(above, vi_set(0x7fffff)), vi_set(root_of_half)));
#endif
}

/* The first half of a logarithm: (m - 1) / (m + 1), for the m of v_split. For results of v_abs. An
 * x below the normal range counts as about its lowest number, and one near the top of the range or
 * past it gives NaN or something about as large. */
INLINE vreal v_log_ratio(vreal x, vreal *whole) {
    const vreal m = v_split(x, whole);
    return v_div(v_sub(m, v_set(1)), v_add(m, v_set(1)));
}

/* The plural functions take up to four vectors, and take each step for all of them before the next:
 * one alone is a chain of fifty cycles. */

/* The second half: each ratio x[i] becomes p times the logarithm to base 2. */
INLINE void v_scaled_log2s(vreal *x, const vreal *whole, int n, vreal p) {
    /* 2 atanh(s) / ln(2), for a ratio s. */
    static const real series[] = {
        (real)(2 * LOG2_E / 21), (real)(2 * LOG2_E / 19), (real)(2 * LOG2_E / 17),
        (real)(2 * LOG2_E / 15), (real)(2 * LOG2_E / 13), (real)(2 * LOG2_E / 11),
        (real)(2 * LOG2_E / 9),  (real)(2 * LOG2_E / 7),  (real)(2 * LOG2_E / 5),
        (real)(2 * LOG2_E / 3),  (real)(2 * LOG2_E / 1)};
    vreal square[4], sum[4];
    UNROLL
    for (int i = 0; i < n; i++)
        square[i] = v_mul(x[i], x[i]);
    v_polynomials(sum, square, n, series, COUNT_OF(series), REAL_IS_F64 ? 11 : 4);
    UNROLL
    for (int i = 0; i < n; i++)
        x[i] = v_mul(p, v_fma(x[i], sum[i], whole[i]));
}

/* 2^x is `unit` times 2 to the rest, which this returns; that is NaN for an x that is not finite.
 */
INLINE vreal v_exp2_rest(vreal x, vreal *unit) {
    const vreal whole = v_round(x);
    *unit = v_pow2(v_clamp(whole, v_set(1 - REAL_MAX_EXP), v_set(REAL_MAX_EXP)));
    return v_sub(x, whole);
}

/* power[i] = 2^rest[i]. The polynomial is a Chebyshev fit. */
INLINE void v_exp2s(vreal *power, const vreal *rest, int n) {
#if REAL_IS_F64
    static const real fit[] = {2.5729324177362304e-11,
                               4.4558179083360645e-10,
                               7.0548973041554993e-9,
                               1.0178057087733941e-7,
                               1.3215486808705563e-6,
                               1.5252733841556773e-5,
                               0.00015403530393370733,
                               0.0013333558146406471,
                               0.0096181291076284795,
                               0.055504108664821627,
                               0.24022650695910071,
                               0.69314718055994531,
                               1};
#else
    static const real fit[] = {0.00133813025F, 0.00966636852F, 0.0555038101F,
                               0.24022349F,    0.693147181F,   1};
#endif
    v_polynomials(power, rest, n, fit, COUNT_OF(fit), COUNT_OF(fit));
}

/* x[i]^p for x >= 0, subnormals included, within about |p log2 x| ulp. 0 gives 0 for any p, and an
 * x within 2^60 or so of overflowing gives NaN. */
INLINE void v_powers(vreal *x, int n, vreal p) {
    vreal power[4], scaled[4], whole[4];
    UNROLL
    for (int i = 0; i < n; i++) {
        scaled[i] = v_mul(x[i], v_set((real)(REAL_IS_F64 ? 0x1p54 : 0x1p24)));
        power[i] = v_settled(v_log_ratio(scaled[i], &whole[i]));
        whole[i] = v_sub(whole[i], v_set(REAL_IS_F64 ? 54 : 24));
    }
    v_scaled_log2s(power, whole, n, p);
    vreal rest[4], unit[4];
    UNROLL
    for (int i = 0; i < n; i++)
        rest[i] = v_exp2_rest(power[i], &unit[i]);
    v_exp2s(power, rest, n);
    UNROLL
    for (int i = 0; i < n; i++)
        x[i] =
            v_select(v_lt(scaled[i], v_set(REAL_MAX / 8)),
                     v_keep(v_lt(v_zero(), scaled[i]), v_mul(power[i], unit[i])), v_set((real)NAN));
}

INLINE vreal v_power(vreal x, vreal p) {
    v_powers(&x, 1, p);
    return x;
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
    const vreal mapped = v_mul(v_sub(x, v_set(3)), inverse);
    vreal smooth;
    v_polynomials(&smooth, &mapped, 1, fit, COUNT_OF(fit), COUNT_OF(fit));
    return v_mul(v_mul(smooth, inverse), v_exp(v_mul(v_mul(x, x), v_set((real)-0.5))));
}

#endif
