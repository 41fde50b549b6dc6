/* The route "small": a product whose sums are short goes straight to the register tile, with no
 * block loop. An item is a range of the rows of one entry of the batch. */
#include "matmul/activation.h"
#include "matmul/dots.h"
#include "matmul/elements.h"
#include "matmul/macrokernel.h"

INLINE void multiply_small(const asz_product *plan, const matrix_stack *stacks, ptrdiff_t entry,
                           int64_t rows) {
    enum { PACKED_COLUMNS = SMALL_PACKED_ROW_BYTES / (int)sizeof(real) };
    VEC_ALIGNED real packed[SMALL_PACKED_DEPTH * PACKED_COLUMNS];
    unpacked_product p = {
        {entry_of(stacks[PRODUCT_A], entry), plan->a.row / REAL_SIZE, plan->a.column / REAL_SIZE},
        entry_of(stacks[PRODUCT_B], entry),
        plan->b.row / REAL_SIZE,
        rows,
        (int)plan->columns,
        (int)plan->depth};
    const tile_target target = {entry_of(stacks[PRODUCT_OUT], entry),
                                entry_of(stacks[PRODUCT_C], entry),
                                plan->out.row / REAL_SIZE,
                                plan->c.row / REAL_SIZE,
                                NUMBER(plan->alpha_real),
                                NUMBER(plan->beta_real)};
    if (plan->b.column != REAL_SIZE && p.columns > 1) {
        pack_rows(packed, PACKED_COLUMNS,
                  &(asz_matrix){(char *)p.b, REAL_DTYPE, plan->b.row, plan->b.column}, p.depth,
                  p.columns);
        p.b = packed;
        p.b_pitch = PACKED_COLUMNS;
    }
    multiply_unpacked(&p, &target);
    for (ptrdiff_t r = 0; plan->activation != ASZ_ACT_NONE && r < rows; r++)
        KERNEL(asz_activate)(plan->activation, target.to + r * target.to_pitch, p.columns);
}

INLINE bool is_dot(const asz_product *plan) {
    return plan->rows == 1 && plan->columns == 1 && plan->a.column == REAL_SIZE &&
           plan->b.row == REAL_SIZE;
}

static NOINLINE void multiply_dots(const asz_product *plan, const matrix_stack *stacks,
                                   int64_t count) {
    const matrix_stack a = stacks[PRODUCT_A], b = stacks[PRODUCT_B], out = stacks[PRODUCT_OUT],
                       c = stacks[PRODUCT_C];
    const real alpha = NUMBER(plan->alpha_real), beta = NUMBER(plan->beta_real);
    const int depth = (int)plan->depth;
    for (ptrdiff_t i = 0; i < count; i++) {
        const real product = alpha * dot_of(element_of(a, i, 0, 0), element_of(b, i, 0, 0), depth);
        *element_of(out, i, 0, 0) =
            c.first.data ? *element_of(c, i, 0, 0) * beta + product : product;
    }
    for (ptrdiff_t i = 0; plan->activation != ASZ_ACT_NONE && i < count; i++)
        KERNEL(asz_activate)(plan->activation, element_of(out, i, 0, 0), 1);
}

void KERNEL(asz_product_small)(const void *job, int64_t begin, int64_t end) {
    const asz_product *plan = job;
    const int64_t down = plan->items_down;
    for (int64_t count; begin < end; begin += count) {
        matrix_stack stacks[LOOP_OPERANDS];
        const int64_t row = begin % down * plan->item_rows;
        count = stack_entries(stacks, plan, begin / down, row, down > 1 ? 1 : end - begin);
        if (is_dot(plan))
            multiply_dots(plan, stacks, count);
        else
            for (ptrdiff_t i = 0; i < count; i++)
                multiply_small(plan, stacks, i, min64(plan->rows - row, plan->item_rows));
    }
}
