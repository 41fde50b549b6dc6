/* The route "packed": the general product, with b packed into panels for the register tile. */
#include "matmul/activation.h"
#include "matmul/items.h"
#include "matmul/macrokernel.h"

enum {
    /* A micropanel that must be gathered is worth a wider panel, and so a shallower one. */
    GATHERED_KC = LARGE_STACK ? 136 : MAX_KC,
    PLAIN_SLICES = IS_SCALAR ? 256 : 128
};

static void accumulate_in_workspace(block_loop *loop, block_step *step) {
    const tile_target target = own_sums(step);
    (void)loop;
    multiply_packed(step, &target);
}

/* In a dense output of reals, the tile itself applies alpha and beta. */
static void accumulate_in_output(block_loop *loop, block_step *step) {
    const product_item *item = (product_item *)loop;
    const asz_matrix out = submatrix(item->out, 0, step->row, step->column);
    const asz_matrix from = step->first ? submatrix(item->c, 0, step->row, step->column) : out;
    const tile_target target = {(real *)out.data,    (const real *)from.data,
                                out.row / REAL_SIZE, from.row / REAL_SIZE,
                                item->alpha,         step->first ? item->beta : 1};
    multiply_packed(step, &target);
}

static void activate_output(block_loop *loop, block_step *step) {
    const product_item *item = (product_item *)loop;
    for (int r = 0; r < step->rows && item->plan->activation != ASZ_ACT_NONE; r++) {
        real *const row = (real *)submatrix(item->out, 0, step->row + r, step->column).data;
        KERNEL(asz_activate)(item->plan->activation, row, step->columns);
    }
}

INLINE bool is_dense_real(asz_matrix m) { return m.dtype == REAL_DTYPE && m.column == REAL_SIZE; }

static void multiply(product_item *item) {
    block_loop *loop = &item->loop;
    loop->kc = loop->a.column == dtype_size(loop->a.dtype) ? MAX_KC : GATHERED_KC;
    loop->plain_slices = PLAIN_SLICES;
    loop->accumulate = accumulate_in_workspace;
    if (is_dense_real(item->out) && (!item->c.data || is_dense_real(item->c)) && !is_long(loop)) {
        loop->sums_in_output = true;
        loop->accumulate = accumulate_in_output;
        loop->epilogue = activate_output;
    }
    run_blocks(loop);
}

void KERNEL(asz_product_packed)(const void *plan, int64_t begin, int64_t end) {
    multiply_items(plan, begin, end, multiply);
}
