/* What asz_linear shares with its backward. */
#ifndef ASZ_MATMUL_LINEAR_H
#define ASZ_MATMUL_LINEAR_H

#include "matmul/product.h"

/* The operands are out or its gradient, x, weight, and the bias or its gradient. */
static inline asz_status check_linear_shapes(const asz_call *call, const asz_operand *operands) {
    const asz_operand *x = &operands[FORWARD_A], *weight = &operands[FORWARD_B];
    TRY(asz_check_rank(call, x, 1, ASZ_MAX_DIMS));
    TRY(asz_check_rank(call, weight, 2, 2));
    const int last = x->view->ndim - 1;
    TRY(asz_check_depths(call, x, last, weight, 1));
    int64_t shape[ASZ_MAX_DIMS];
    for (int d = 0; d <= last; d++)
        shape[d] = d < last ? x->view->shape[d] : weight->view->shape[0];
    TRY(asz_check_shape(call, &operands[FORWARD_OUT], last + 1, shape));
    return asz_check_shape(call, &operands[FORWARD_C], 1, weight->view->shape);
}

#endif
