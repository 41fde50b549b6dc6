/* The route "elements". An item is an entry of the batch. */
#include "matmul/elements.h"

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
    for (int64_t count; begin < end; begin += count) {
        matrix_stack stacks[LOOP_OPERANDS];
        count = stack_entries(stacks, job, begin, 0, min64(end - begin, MOST_ENTRIES));
        multiply_elements(job, stacks, count);
    }
}
