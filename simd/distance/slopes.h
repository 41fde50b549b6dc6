/* What one pair of points adds to one coordinate of a gradient. The GPU shares this. */
#ifndef ASZ_SIMD_DISTANCE_SLOPES_H
#define ASZ_SIMD_DISTANCE_SLOPES_H

#include "distance/plan.h"
#include "vec/math.h"

/* With w the pair's weight, and d = own - other. */
typedef enum {
    FORM_PRODUCT, /* w d, as (own - centre) * sum(w) - sum(w * (other - centre)) */
    FORM_LINEAR,  /* w d */
    FORM_SIGN,    /* w sign(d) */
    FORM_RATIO,   /* w d / distance */
    FORM_LINF,    /* w sign(d) where |d| is the distance */
    FORM_POWER    /* w sign(d) (|d| / distance)^(p - 1) */
} gradient_form;

/* The form of a formula, unless its weights are out of range. */
INLINE gradient_form form_of(asz_formula formula) {
    switch (formula) {
    case FORMULA_L2:
    case FORMULA_L2_SQUARED:
        return FORM_LINEAR;
    case FORMULA_L1:
        return FORM_SIGN;
    case FORMULA_LINF:
        return FORM_LINF;
    case FORMULA_L3:
    case FORMULA_LP_HALVES:
    case FORMULA_LP:
        return FORM_POWER;
    case FORMULA_COSINE:
    case FORMULA_NEGATIVE_DOT:
    case FORMULA_L0: /* These two have no gradient, and come to no kernel. */
    case FORMULA_HAMMING:
        break;
    }
    return FORM_PRODUCT;
}

/* FORM_PRODUCT takes the pairs that are at least this far apart, given the own point's distance
 * from the centre. Beyond a third of it, the product's terms are at most 7 times the pair's own. */
INLINE vreal product_reach(vreal radius, bool squared) {
    const vreal third = v_mul(radius, v_set((real)1 / 3));
    return squared ? v_mul(third, third) : third;
}

/* How a pair's weight comes from its grad_out. WEIGH_SQUARED is plain too, but says that distances
 * are squares. */
typedef enum { WEIGH_PLAIN, WEIGH_SQUARED, WEIGH_BY_DISTANCE } weighing;

INLINE weighing weighing_of(asz_formula formula) {
    return formula == FORMULA_L2           ? WEIGH_BY_DISTANCE
           : formula == FORMULA_L2_SQUARED ? WEIGH_SQUARED
                                           : WEIGH_PLAIN;
}

/* For a distance that is not 0. A pair at distance 0 has the weight 0. */
INLINE vreal weight_of(weighing how, vreal gradient, vreal distance) {
    return how == WEIGH_BY_DISTANCE ? v_div(gradient, distance) : gradient;
}

/* What a finished sum is multiplied by. In the weights, the 2 could overflow. */
INLINE real gradient_factor(asz_formula formula) { return formula == FORMULA_L2_SQUARED ? 2 : 1; }

/* A weight from the least up has bits enough for the bound, even in a sum that cancels: in f32 it
 * is 2^17 times the smallest number that the set keeps. Up to the most, it can be multiplied by a
 * safe distance and summed. */
#if REAL_IS_F64
#define LEAST_WEIGHT 0x1p-1034
#define MOST_WEIGHT 0x1p500
#else
#define LEAST_WEIGHT (ISA_HAS(FEATURE_FLUSHES) ? 0x1p-109F : 0x1p-132F)
#define MOST_WEIGHT 0x1p50F
#endif

/* Whether a gradient's quotient can stand for it. One below the normal range has nothing to lose.
 */
INLINE vmask is_safe_weight(vreal weight, vreal gradient) {
    const vreal size = v_abs(weight);
    return m_and(v_le(size, v_set(MOST_WEIGHT)),
                 m_or(v_le(v_set(LEAST_WEIGHT), size), v_lt(v_abs(gradient), v_set(REAL_MIN))));
}

/* Whether FORM_LINEAR gives a pair what FORM_RATIO would, though its weight is not safe: 0 or NaN.
 */
INLINE vmask is_boundless(vreal distance) { return m_not(v_le(distance, v_set(REAL_MAX))); }

/* A distance as add_pair takes it: never 0. */
INLINE vreal divisor_of(vreal distance) {
    return v_select(v_eq(distance, v_zero()), v_set(1), distance);
}

INLINE vreal with_sign_of(vreal difference, vreal x) {
    return v_sub(v_keep(v_lt(v_zero(), difference), x), v_keep(v_lt(difference, v_zero()), x));
}

/* `power` is p - 1. */
INLINE vreal add_pair(gradient_form form, vreal sum, vreal weight, vreal difference, vreal distance,
                      vreal power) {
    if (form == FORM_LINEAR)
        return v_fma(weight, difference, sum);
    if (form == FORM_SIGN)
        return v_add(sum, with_sign_of(difference, weight));
    if (form == FORM_LINF)
        return v_add(sum,
                     v_keep(v_eq(v_abs(difference), distance), with_sign_of(difference, weight)));
    const vreal ratio = v_div(difference, distance);
    if (form == FORM_RATIO)
        return v_fma(weight, ratio, sum);
    const vreal size = v_power(v_abs(ratio), power);
    return v_fma(weight, v_select(v_lt(ratio, v_zero()), v_sub(v_zero(), size), size), sum);
}

#endif
