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

/* Sums below this are nearer than the distance. */
INLINE real surely_within(asz_formula formula, real distance) {
    return square_of(formula, distance) * (1 - SCREEN_MARGIN) - 2 * LEAST_SQUARES;
}

#endif
