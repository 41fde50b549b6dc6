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

#endif
