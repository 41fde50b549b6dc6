/* The route "one_dot": one row against one column, both of contiguous reals. */
#include "matmul/dots.h"
#include "matmul/items.h"

static void accumulate(block_loop *loop, block_step *step) {
    (void)loop;
    clear_sums(step);
    *step->sums += dot_of(step->a.data, (const real *)step->b.data, step->depth);
}

static void multiply(product_item *item) {
    block_loop *loop = &item->loop;
    loop->unpacked = loop->dense_micropanels = true;
    loop->kc = DOT_KC;
    loop->plain_slices = PLAIN_DOTS;
    loop->accumulate = accumulate;
    run_blocks(loop);
}

void KERNEL(asz_product_one_dot)(const void *plan, int64_t begin, int64_t end) {
    multiply_items(plan, begin, end, multiply);
}
