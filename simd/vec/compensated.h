/* A sum that keeps what its additions round away. */
#ifndef ASZ_VEC_COMPENSATED_H
#define ASZ_VEC_COMPENSATED_H

#include "vec/vec.h"

typedef struct {
    real sum, lost;
} compensated;

INLINE void add_compensated(compensated *total, real term) {
    const real sum = total->sum + term, taken = sum - total->sum;
    total->lost += (total->sum - (sum - taken)) + (term - taken);
    total->sum = sum;
}

/* Past an infinity what was lost is NaN, and has nothing to add. */
INLINE real compensated_value(compensated total) {
    return isfinite(total.sum) ? total.sum + total.lost : total.sum;
}

/* Adds a term to a total, and returns what that rounded away, to go into the next term. */
INLINE real carry_into(real *total, real term) {
    compensated added = {*total, 0};
    add_compensated(&added, term);
    *total = added.sum;
    return isfinite(added.sum) ? added.lost : 0;
}

/* The same in each lane. */
INLINE vreal v_carry(vreal *total, vreal term) {
    const vreal old = *total, sum = v_add(old, term), taken = v_sub(sum, old);
    const vreal lost = v_add(v_sub(old, v_sub(sum, taken)), v_sub(term, taken));
    *total = sum;
    return v_keep(v_eq(lost, lost), lost);
}

/* The same for rows of whole vectors. What is rounded away takes the place of the terms. */
SHARED_INLINE void carry_row(real *totals, real *terms, int count) {
    for (int i = 0; i < count; i += LANES) {
        vreal total = v_load(totals + i);
        v_store(terms + i, v_carry(&total, v_load(terms + i)));
        v_store(totals + i, total);
    }
}

#endif
