/* The route "dots": few rows against a b whose columns are contiguous, as Linear's weight is. Each
 * element of b is used too seldom to repay packing. */
#include "matmul/dots.h"
#include "matmul/items.h"

enum {
    /* The fewer the rows, the more times DOT_KC a slice can be, and the longer are b's streams. */
    ONE_ROW_DEPTHS = 8,
    FEW_ROWS = 4,
    FEW_ROWS_DEPTHS = 2,
    /* So few columns that a second micropanel still finds them in the cache. */
    CACHED_NC = 32
};

static_assert(ONE_ROW_DEPTHS * DOT_KC <= MAX_MICROPANEL &&
                  FEW_ROWS * FEW_ROWS_DEPTHS <= ONE_ROW_DEPTHS,
              "a micropanel leaves room for its sums");

static void accumulate(block_loop *loop, block_step *step) {
    clear_sums(step);
    if (REAL_IS_F64 || loop->b.dtype == ASZ_F32)
        accumulate_dots(step, product_term, REAL_DTYPE);
    else if (dtype_is(loop->b.dtype, ASZ_F16))
        accumulate_dots(step, product_term, ASZ_F16);
    else if (dtype_is(loop->b.dtype, ASZ_BF16))
        accumulate_dots(step, product_term, ASZ_BF16);
}

static void multiply(product_item *item) {
    block_loop *loop = &item->loop;
    const int64_t rows = item->plan->rows;
    const int depths = rows == 1 ? ONE_ROW_DEPTHS : rows <= FEW_ROWS ? FEW_ROWS_DEPTHS : 1;
    loop->unpacked = loop->dense_micropanels = true;
    loop->kc = depths * DOT_KC;
    loop->plain_slices = PLAIN_DOTS / depths;
    loop->nc = rows > MR ? CACHED_NC : loop->nc;
    loop->accumulate = accumulate;
    run_blocks(loop);
}

void KERNEL(asz_product_dots)(const void *plan, int64_t begin, int64_t end) {
    multiply_items(plan, begin, end, multiply);
}
