/* The end of the route "parts": b holds the finished sums, which become the results. */
#include "matmul/items.h"

static void finish(product_item *item) {
    const block_loop *loop = &item->loop;
    for (int64_t r = 0; r < loop->rows; r++)
        finish_row(item, r, 0, (const real *)submatrix(loop->b, 0, r, 0).data, loop->columns);
}

void KERNEL(asz_product_parts)(const void *plan, int64_t begin, int64_t end) {
    multiply_items(plan, begin, end, finish);
}
