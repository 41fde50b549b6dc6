/* The route "blas". BLAS adds c only if c is out; any other c, and the activation, take a second
 * pass. */
#include "matmul/items.h"

static void multiply(product_item *item) {
    const asz_product *plan = item->plan;
    const block_loop *loop = &item->loop;
    const bool in_place = item->c.data == item->out.data;
    plan->blas->multiply(&(asz_gemm){item->out, loop->a, loop->b, loop->rows, loop->columns,
                                     loop->depth, plan->alpha, in_place ? plan->beta : 0});
    item->alpha = 1;
    if (in_place || (!item->c.data && plan->activation == ASZ_ACT_NONE))
        return;
    for (int64_t r = 0; r < loop->rows; r++)
        finish_row(item, r, 0, (const real *)submatrix(item->out, 0, r, 0).data, loop->columns);
}

void KERNEL(asz_product_blas)(const void *plan, int64_t begin, int64_t end) {
    multiply_items(plan, begin, end, multiply);
}
