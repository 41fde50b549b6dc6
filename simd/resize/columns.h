/* The weights of one column, as the tables of the second pass hold them. */
#ifndef ASZ_SIMD_RESIZE_COLUMNS_H
#define ASZ_SIMD_RESIZE_COLUMNS_H

#include "resize/footprint.h"

/* Writes a column's normalised weights, a vector apart. */
INLINE void weigh_column(real *weights, const asz_resize_axis *x, const footprint *f) {
    real sum = 0;
    for (ptrdiff_t k = 0; k < f->count; k++)
        sum += weights[k * LANES] = tap_weight(x, f, k);
    const real share = 1 / sum;
    for (ptrdiff_t k = 0; k < f->count; k++)
        weights[k * LANES] *= share;
}

#endif
