/* The route "narrow": few rows against a b whose rows are contiguous and short. The register tile
 * reads b in place. */
#include "matmul/items.h"
#include "matmul/macrokernel.h"

enum { KC = 128, PLAIN_SLICES = 128 };

static void accumulate(block_loop *loop, block_step *step) {
    const tile_target target = own_sums(step);
    (void)loop;
    multiply_unpacked(&(unpacked_product){step->a, (const real *)step->b.data,
                                          step->b.row / REAL_SIZE, step->rows, step->columns,
                                          step->depth},
                      &target);
}

static void multiply(product_item *item) {
    block_loop *loop = &item->loop;
    loop->unpacked = loop->dense_micropanels = true;
    loop->kc = KC;
    loop->plain_slices = PLAIN_SLICES;
    loop->accumulate = accumulate;
    run_blocks(loop);
}

void KERNEL(asz_product_narrow)(const void *plan, int64_t begin, int64_t end) {
    multiply_items(plan, begin, end, multiply);
}
