/* The gradient route "direct": each pair adds its own differences. */
#include "distance/gradient.h"

static void weigh(block_loop *loop, block_step *step) {
    gradient_item *item = (gradient_item *)loop;
    item->form = form_of(item->plan->metric.formula);
    weigh_panel(item, step);
}

static void sum_item(gradient_item *item) { gradient_blocks(item, weigh); }

void KERNEL(asz_gradient_direct)(const void *plan, int64_t begin, int64_t end) {
    gradient_items(plan, begin, end, sum_item);
}
