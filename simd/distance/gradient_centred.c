/* The gradient route "centred": for p = 2, a matrix product of the weights and the centred points.
 */
#include "distance/gradient.h"

/* Takes the near pairs out of the product, and sums the rest. */
static void prepare_product(gradient_item *item, const block_step *step) {
    for (int n = 0; n < item->near_count; n++) {
        real *weight = panel_at(step->panel, step->depth, item->near[n].column) +
                       (ptrdiff_t)item->near[n].other * NR;
        item->near[n].weight = *weight;
        *weight = 0;
    }
    for (int column = 0; column < step->columns; column += LANES) {
        const real *weights = panel_at(step->panel, step->depth, column);
        vreal sum = v_zero();
        for (ptrdiff_t j = 0; j < step->depth; j++)
            sum = v_add(sum, v_load(weights + j * NR));
        v_store(item->weight_sum + column, v_add(v_load(item->weight_sum + column), sum));
    }
}

static void weigh(block_loop *loop, block_step *step) {
    gradient_item *item = (gradient_item *)loop;
    item->form = find_radii(item, step, false) ? FORM_PRODUCT : FORM_LINEAR;
    const bool safe = weigh_panel(item, step);
    if (item->form != FORM_PRODUCT)
        return;
    if (safe && item->near_count <= MOST_NEAR_PAIRS)
        prepare_product(item, step);
    else
        item->form = FORM_LINEAR;
}

static void sum_item(gradient_item *item) { gradient_blocks(item, weigh); }

void KERNEL(asz_gradient_centred)(const void *plan, int64_t begin, int64_t end) {
    gradient_items(plan, begin, end, sum_item);
}
