/* The order of pdist's pairs, in whole numbers that overflow only if their results do. */
#ifndef ASZ_DISTANCE_PAIR_INDEX_H
#define ASZ_DISTANCE_PAIR_INDEX_H

#include "core/arith.h"

/* n (n - 1) / 2, or -1 if that is past INT64_MAX. */
static inline int64_t pair_count(int64_t n) {
    int64_t count;
    return mul_fits(n / 2, n % 2 ? n : n - 1, &count) ? count : -1;
}

/* Where pair (i, j) of n points stands, for i < j. */
SHARED_INLINE int64_t pair_index(int64_t n, int64_t i, int64_t j) {
    const int64_t first_and_last =
        2 * n - i - 1; /* the lengths of rows 0 and i - 1; it or i is even */
    return (i % 2 ? i * (first_and_last / 2) : i / 2 * first_and_last) + (j - i - 1);
}

#endif
