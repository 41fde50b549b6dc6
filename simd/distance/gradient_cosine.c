/* The gradient route "cosine". With unit vectors u and v, a pair adds (cos u - v) / |own|. That is
 * a matrix product about the origin, whose last division waits for the epilogue. Zero rows have no
 * part in it. */
#include "distance/gradient.h"

/* Fills the panel, and adds to the own points' terms the first time. False if a weight is not safe.
 */
static bool weigh_cosines(gradient_item *item, const block_step *step) {
    const real *const length = item->other_length;
    vmask safe = v_eq(v_zero(), v_zero());
    for (int column = 0; column < step->columns; column += LANES) {
        pair_reader gradients, distances;
        open_pairs(&gradients, item, step, PAIRS_GRADIENT, column);
        open_pairs(&distances, item, step, PAIRS_DISTANCES, column);
        real *const weights = panel_at(step->panel, step->depth, column);
        vreal sum = v_zero();
        for (ptrdiff_t j = 0; j < step->depth; j++) {
            const vreal gradient =
                length[j] == 0 ? v_zero() : read_pairs(&gradients, step->slice_start + j);
            const vreal weight =
                length[j] == 0 || item->unit_others ? gradient : v_div(gradient, v_set(length[j]));
            sum = v_fma(gradient, v_sub(v_set(1), read_pairs(&distances, step->slice_start + j)),
                        sum);
            if (!isnan(length[j])) /* which gives NaN either way */
                safe = m_and(safe, is_safe_weight(weight, gradient));
            v_store(weights + j * NR, weight);
        }
        if (!item->unit_others)
            v_store(item->weight_sum + column, v_add(v_load(item->weight_sum + column),
                                                     v_div(sum, v_load(item->radius + column))));
    }
    return m_all(safe);
}

static void weigh(block_loop *loop, block_step *step) {
    gradient_item *item = (gradient_item *)loop;
    find_radii(item, step, true);
    const asz_matrix others =
        submatrix(item->of.others, step->segment[PAIRS_OTHERS], step->slice_start, 0);
    for (int j = 0; j < step->depth; j++)
        item->other_length[j] = pair_length(
            &(point_pair){point_of(&others, j), origin(), item->plan->metric.dimensions});
    item->form = FORM_PRODUCT;
    if (!weigh_cosines(item, step)) {
        item->unit_others = true;
        weigh_cosines(item, step);
    }
}

static void sum_item(gradient_item *item) { gradient_blocks(item, weigh); }

void KERNEL(asz_gradient_cosine)(const void *plan, int64_t begin, int64_t end) {
    gradient_items(plan, begin, end, sum_item);
}
