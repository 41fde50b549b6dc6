/* A search screens sums of squares, so that most of them need no root. */
#ifndef ASZ_SIMD_DISTANCE_SCREEN_H
#define ASZ_SIMD_DISTANCE_SCREEN_H

#include "distance/terms.h"

/* Twice the worst error of a sum of squares, as a share of itself or, if it is centred, of its
 * norms. */
#define SCREEN_MARGIN (2 * TWICE_THE_BOUND)

INLINE real square_of(asz_formula formula, real distance) {
    return formula == FORMULA_L2_SQUARED ? distance : distance * REAL_MATH(fabs)(distance);
}

/* Sums above this are farther than the distance. Below LEAST_SQUARES a sum may be all rounding, so
 * none of those is. */
INLINE real surely_beyond(asz_formula formula, real distance) {
    return square_of(formula, distance) * (1 + SCREEN_MARGIN) + 2 * LEAST_SQUARES;
}

/* The same from the squares of distances. It is NaN where no finite sum would do. */
INLINE vreal v_surely_beyond(vreal squares) {
    const vreal sum = v_fma(squares, v_set(1 + SCREEN_MARGIN), v_set(2 * LEAST_SQUARES));
    return v_select(v_le(sum, v_set(REAL_MAX)), sum, v_set((real)NAN));
}

/* Sums below this are nearer than the distance. */
INLINE real surely_within(asz_formula formula, real distance) {
    return square_of(formula, distance) * (1 - SCREEN_MARGIN) - 2 * LEAST_SQUARES;
}

#endif
