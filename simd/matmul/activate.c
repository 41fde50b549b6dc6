/* Activations, a row at a time. */
#include "matmul/activation.h"

INLINE void activate_as(asz_activation activation, real *row, int count) {
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        v_store(row + i, activated(activation, v_load(row + i)));
    if (i < count)
        v_store_n(row + i, activated(activation, v_load_n(row + i, count - i)), count - i);
}

void KERNEL(asz_activate)(asz_activation activation, real *row, int count) {
    if (activation == ASZ_ACT_RELU)
        activate_as(ASZ_ACT_RELU, row, count);
    else if (activation == ASZ_ACT_GELU)
        activate_as(ASZ_ACT_GELU, row, count);
    else if (activation == ASZ_ACT_SILU)
        activate_as(ASZ_ACT_SILU, row, count);
}
