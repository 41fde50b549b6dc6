/* Products of up to three a side, element by element: a register tile would be all but empty. */
#ifndef ASZ_SIMD_MATMUL_ELEMENTS_H
#define ASZ_SIMD_MATMUL_ELEMENTS_H

#include "matmul/plan.h"
#include "vec/vec.h"

/* A stack of matrices of reals. */
typedef struct {
    asz_matrix first;
    ptrdiff_t next;
} matrix_stack;

/* Stacks the batch's entries from `entry` on along its innermost dimension, and returns how many
 * those are, up to `most`. Each starts at `row`. */
INLINE int64_t stack_entries(matrix_stack stacks[LOOP_OPERANDS], const asz_product *plan,
                             int64_t entry, int64_t row, int64_t most) {
    static const asz_loop_dim alone = {.size = 1};
    const asz_loop_dim *inner = plan->batch.ndim ? &plan->batch.dim[plan->batch.ndim - 1] : &alone;
    ptrdiff_t offset[LOOP_OPERANDS];
    asz_loop_offsets(&plan->batch, entry, offset);
    stacks[PRODUCT_A].first = submatrix(plan->a, offset[PRODUCT_A], row, 0);
    stacks[PRODUCT_B].first = submatrix(plan->b, offset[PRODUCT_B], 0, 0);
    stacks[PRODUCT_OUT].first = submatrix(plan->out, offset[PRODUCT_OUT], row, 0);
    stacks[PRODUCT_C].first = submatrix(plan->c, offset[PRODUCT_C], row, 0);
    for (int i = 0; i < LOOP_OPERANDS; i++)
        stacks[i].next = inner->stride[i];
    return most == 1 ? 1 : min64(most, inner->size - entry % inner->size);
}

INLINE real *element_of(matrix_stack stack, ptrdiff_t entry, int row, int column) {
    return (real *)(stack.first.data + entry * stack.next + row * stack.first.row +
                    column * stack.first.column);
}

/* NULL for a c that is not read. */
INLINE real *entry_of(matrix_stack stack, ptrdiff_t entry) {
    return (real *)submatrix(stack.first, entry * stack.next, 0, 0).data;
}

/* For the plan's sizes and factors. c has no data if it is not read, and may be out. */
void KERNEL(asz_multiply_elements)(const asz_product *plan,
                                   const matrix_stack stacks[LOOP_OPERANDS], int64_t count);
#define multiply_elements KERNEL(asz_multiply_elements)

#endif
