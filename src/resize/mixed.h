/* Exact fractions of sizes, as a whole part and a rest. The GPU shares this. */
#ifndef ASZ_RESIZE_MIXED_H
#define ASZ_RESIZE_MIXED_H

#include "core/arith.h"

/* whole + rest / denominator, with 0 <= rest < denominator. */
typedef struct asz_mixed {
    int64_t whole, rest;
} asz_mixed;

SHARED_INLINE asz_mixed mixed_of(int64_t numerator, int64_t denominator) {
    const asz_mixed x = {numerator / denominator, numerator % denominator};
    return x;
}

SHARED_INLINE asz_mixed mixed_add(asz_mixed a, asz_mixed b, int64_t denominator) {
    const int64_t gap = denominator - b.rest;
    const bool carries = a.rest >= gap;
    const asz_mixed sum = {a.whole + b.whole + carries, carries ? a.rest - gap : a.rest + b.rest};
    return sum;
}

/* For a count of at least 0, and a result that fits. */
SHARED_INLINE asz_mixed mixed_times(asz_mixed x, int64_t count, int64_t denominator) {
    asz_mixed product = {0, 0};
    if ((count | denominator) <= UINT16_MAX) {
        const uint32_t rests = (uint32_t)count * (uint32_t)x.rest;
        product.whole = rests / (uint32_t)denominator;
        product.rest = rests % (uint32_t)denominator;
    } else if ((count | denominator) <= INT32_MAX) {
        product = mixed_of(count * x.rest, denominator);
    } else {
        /* Bit by bit, since C has no wider integer. */
        const asz_mixed fraction = {0, x.rest};
        for (int bit = 62; bit >= 0; bit--) {
            product = mixed_add(product, product, denominator);
            if (count >> bit & 1)
                product = mixed_add(product, fraction, denominator);
        }
    }
    product.whole += count * x.whole;
    return product;
}

#endif
