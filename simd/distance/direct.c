/* The route "direct": the register tile, with a term that subtracts first. */
#include "distance/scan.h"
#include "matmul/tile.h"

/* Rows [first, first + shape.rows) of the micropanel against the whole panel. */
INLINE void accumulate_rows(const block_step *step, int first, tile_shape shape, term_fn *term,
                            bool largest, int unrolled) {
    const int rows = step->rows - first, depth = step->depth, columns = step->columns;
    const ptrdiff_t pitch = step->pitch;
    for (int k = 0; k < depth; k += PLAIN_TERMS) {
        const micropanel a = {step->a.data + first * step->a.row + k, step->a.row, 1};
        const bool fresh = step->first && k == 0;
        const real *panel = step->panel + (ptrdiff_t)k * NR;
        real *const sums = step->sums + first * pitch;
        for (int column = 0; column < columns; column += NR, panel += (ptrdiff_t)depth * NR) {
            tile_sums tile;
            sum_tile(&tile, shape, term, a, rows, panel, (int)min64(depth - k, PLAIN_TERMS),
                     unrolled);
            UNROLL
            for (int r = 0; r < shape.rows; r++) {
                if (!IS_SCALAR && r == rows)
                    break;
                UNROLL
                for (ptrdiff_t v = 0; v < NR_VECTORS; v++) {
                    real *to = sums + r * pitch + column + v * LANES;
                    v_store(to, v >= shape.vectors ? v_zero()
                                : fresh            ? tile.sum[r][v]
                                : largest          ? v_max_magnitude(tile.sum[r][v], v_load(to))
                                                   : v_add(tile.sum[r][v], v_load(to)));
                }
            }
        }
    }
}

/* `rows` at a time, which divides MR: as many as leave registers for the term. A
 * single row waits on its few sums, so a tile that is more than half full is quicker. */
INLINE void accumulate_with(const block_step *step, int rows, term_fn *term, bool largest,
                            int unrolled) {
    int first = 0;
    for (; step->rows - first > (IS_SCALAR ? rows - 1 : rows / 2); first += rows)
        accumulate_rows(step, first, (tile_shape){rows, NR_VECTORS}, term, largest,
                        IS_SCALAR ? 1 : unrolled);
    for (; first < step->rows; first++)
        accumulate_rows(step, first, (tile_shape){1, NR_VECTORS}, term, largest, 1);
}

/* For points of y that fill one vector at most. The sums are the same as the whole tile's. */
static NOINLINE void accumulate_narrow(const block_step *step, asz_formula formula) {
    const tile_shape shape = {MR, 1};
    if (formula == FORMULA_L1)
        accumulate_rows(step, 0, shape, l1_term, false, 1);
    else
        accumulate_rows(step, 0, shape, l2_term, false, 1);
}

/* A term with temporaries of its own leaves registers for half a tile. The unrolling is the least
 * that hides the loop's own instructions. */
void KERNEL(asz_accumulate_terms)(block_loop *loop, block_step *step) {
    const distance_scan *scan = (distance_scan *)loop;
    const asz_formula formula = scan->centred ? FORMULA_COSINE : scan->plan->metric.formula;
    if (NR_VECTORS > 2 && step->columns <= LANES &&
        (has_squares(formula) || formula == FORMULA_L1)) {
        accumulate_narrow(step, formula);
        return;
    }
    switch (formula) {
    case FORMULA_L2:
    case FORMULA_L2_SQUARED:
        accumulate_with(step, MR, l2_term, false, 1);
        break;
    case FORMULA_L0:
        accumulate_with(step, MR / 2, l0_term, false, 1);
        break;
    case FORMULA_L1:
        accumulate_with(step, MR / 2, l1_term, false, 2);
        break;
    case FORMULA_L3:
        accumulate_with(step, MR / 2, l3_term, false, 2);
        break;
    case FORMULA_LINF:
        accumulate_with(step, MR / 2, linf_term, true, 2);
        break;
    case FORMULA_COSINE:
    case FORMULA_NEGATIVE_DOT:
        accumulate_with(step, MR, product_term, false, K_UNROLL);
        break;
    case FORMULA_LP_HALVES:
    case FORMULA_LP:
    case FORMULA_HAMMING:
        break; /* They have routes of their own. */
    }
}

void KERNEL(asz_scan_direct)(void *scan) {
    ((block_loop *)scan)->accumulate = KERNEL(asz_accumulate_terms);
}
