/* The route "elements". An item is an entry of the batch. */
#include "matmul/elements.h"

INLINE real *element_of(matrix_stack stack, ptrdiff_t entry, int row, int column) {
    return (real *)(stack.first.data + entry * stack.next + row * stack.first.row +
                    column * stack.first.column);
}

INLINE void multiply_stacks(const asz_product *plan, const matrix_stack *stacks, int64_t count,
                            int depth) {
    const matrix_stack a = stacks[PRODUCT_A], b = stacks[PRODUCT_B], out = stacks[PRODUCT_OUT],
                       c = stacks[PRODUCT_C];
    const real alpha = NUMBER(plan->alpha_real), beta = NUMBER(plan->beta_real);
    for (int row = 0; row < plan->rows; row++) {
        for (int column = 0; column < plan->columns; column++) {
            for (ptrdiff_t i = 0; i < count; i++) {
                real sum = 0;
                UNROLL
                for (int k = 0; k < depth; k++)
                    sum += *element_of(a, i, row, k) * *element_of(b, i, k, column);
                sum *= alpha;
                *element_of(out, i, row, column) =
                    c.first.data ? sum + beta * *element_of(c, i, row, column) : sum;
            }
        }
    }
}

void multiply_elements(const asz_product *plan, const matrix_stack stacks[LOOP_OPERANDS],
                       int64_t count) {
    if (plan->depth == 1)
        multiply_stacks(plan, stacks, count, 1);
    else if (plan->depth == 2)
        multiply_stacks(plan, stacks, count, 2);
    else
        multiply_stacks(plan, stacks, count, ELEMENTS_SIDE);
}

void KERNEL(asz_product_elements)(const void *job, int64_t begin, int64_t end) {
    /* So many entries stay in the nearest cache while each of their elements has its turn. */
    enum { MOST_ENTRIES = 64 };
    const asz_product *plan = job;
    const asz_loop_dim inner =
        plan->batch.ndim ? plan->batch.dim[plan->batch.ndim - 1] : (asz_loop_dim){.size = 1};
    const asz_matrix matrices[LOOP_OPERANDS] = {[PRODUCT_A] = plan->a,
                                                [PRODUCT_B] = plan->b,
                                                [PRODUCT_OUT] = plan->out,
                                                [PRODUCT_C] = plan->c};
    for (int64_t count; begin < end; begin += count) {
        ptrdiff_t offset[LOOP_OPERANDS];
        matrix_stack stacks[LOOP_OPERANDS];
        asz_loop_offsets(&plan->batch, begin, offset);
        for (int i = 0; i < LOOP_OPERANDS; i++)
            stacks[i] = (matrix_stack){submatrix(matrices[i], offset[i], 0, 0), inner.stride[i]};
        count = min64(min64(end - begin, inner.size - begin % inner.size), MOST_ENTRIES);
        multiply_elements(plan, stacks, count);
    }
}
