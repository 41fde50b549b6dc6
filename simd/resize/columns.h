/* The weights of one column, as the tables of the second pass hold them. */
#ifndef ASZ_SIMD_RESIZE_COLUMNS_H
#define ASZ_SIMD_RESIZE_COLUMNS_H

#include "resize/footprint.h"

/* tap_weight for a vector of taps from the `first`. Those past the footprint's last get any value.
 */
INLINE void weigh_taps(real weights[LANES], const asz_resize_axis *axis, const footprint *f,
                       int64_t first) {
    const int count = (int)min64(f->count - first, LANES);
    if (IS_SCALAR || axis->filter != ASZ_FILTER_CUBIC || first > 0) {
        for (int k = 0; k < count; k++)
            weights[k] = tap_weight(axis, f, first + k);
        return;
    }
    v_store(weights, v_filter_at(axis, v_add(v_iota(), v_set(f->offset))));
    weights[0] += f->head;
    if (count == f->count)
        weights[count - 1] += f->tail;
}

/* Writes a column's normalised weights, a vector apart. */
INLINE void weigh_column(real *weights, const asz_resize_axis *x, const footprint *f) {
    real sum = 0;
    real some[LANES];
    for (ptrdiff_t k = 0; k < f->count; k++) {
        if (k % LANES == 0)
            weigh_taps(some, x, f, k);
        sum += weights[k * LANES] = some[k % LANES];
    }
    const real share = 1 / sum;
    for (ptrdiff_t k = 0; k < f->count; k++)
        weights[k * LANES] *= share;
}

#endif
