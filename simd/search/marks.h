/* A point's way through the `squares` of asz_farthest_points. The GPU shares this. */
#ifndef ASZ_SIMD_SEARCH_MARKS_H
#define ASZ_SIMD_SEARCH_MARKS_H

#include "distance/terms.h"
#include "search/farthest.h"

INLINE real first_square(point p, int64_t dimensions) {
    for (int64_t d = 0; d < dimensions; d++)
        if (!isfinite(*(const real *)(p.data + d * p.stride)))
            return NOT_FINITE;
    return (real)INFINITY;
}

INLINE real chosen_square(real square) {
    return square == (real)NOT_FINITE ? CHOSEN_NOT_FINITE : CHOSEN;
}

INLINE real last_square(real square) {
    return square >= 0 ? square : square == (real)CHOSEN ? 0 : (real)NAN;
}

#endif
