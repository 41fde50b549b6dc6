/* Linear's activations. The GPU shares this. */
#ifndef ASZ_SIMD_MATMUL_ACTIVATION_H
#define ASZ_SIMD_MATMUL_ACTIVATION_H

#include <anysize/matmul.h>

#include "vec/math.h"

/* For any but ASZ_ACT_NONE. */
INLINE vreal activated(asz_activation activation, vreal x) {
    const vmask negative = v_lt(x, v_zero());
    if (activation == ASZ_ACT_RELU)
        return v_select(negative, v_zero(), x);
    x = v_keep(m_not(v_eq(x, v_set((real)-INFINITY))), x); /* Its limit is 0, as at 0. */
    const vreal size = v_abs(v_keep(v_eq(x, x), x)), one = v_set(1);
    if (activation == ASZ_ACT_GELU) {
        const vreal tail = v_normal_tail(size);
        return v_mul(x, v_select(negative, tail, v_sub(one, tail)));
    }
    const vreal decay = v_exp(v_sub(v_zero(), size));
    return v_div(v_mul(x, v_select(negative, decay, one)), v_add(one, decay));
}

/* In place. */
void KERNEL(asz_activate)(asz_activation activation, real *row, int count);

#endif
