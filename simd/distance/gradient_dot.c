/* The gradient route "dot": a pair adds -other, so this is the matrix product about the origin,
 * with no term of the own points. */
#include "distance/gradient.h"

static void weigh(block_loop *loop, block_step *step) {
    gradient_item *item = (gradient_item *)loop;
    item->form = FORM_PRODUCT;
    for (int column = 0; column < step->columns; column += LANES) {
        pair_reader gradients;
        open_pairs(&gradients, item, step, PAIRS_GRADIENT, column);
        real *const weights = panel_at(step->panel, step->depth, column);
        for (ptrdiff_t j = 0; j < step->depth; j++)
            v_store(weights + j * NR, read_pairs(&gradients, step->slice_start + j));
    }
}

static void sum_item(gradient_item *item) { gradient_blocks(item, weigh); }

void KERNEL(asz_gradient_dot)(const void *plan, int64_t begin, int64_t end) {
    gradient_items(plan, begin, end, sum_item);
}
