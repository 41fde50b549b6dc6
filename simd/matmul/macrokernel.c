/* The register tile over a packed panel. */
#include "matmul/macrokernel.h"

INLINE void multiply_tile(const block_step *step, const tile_target *target, int column,
                          tile_shape shape, bool whole, micropanel a) {
    const int rows = whole ? shape.rows : step->rows;
    real *const to = target->to + column;
    UNROLL
    for (int r = 0; r < shape.rows; r++)
        if (whole && !IS_SCALAR)
            prefetch(to + r * target->to_pitch, (NR - 1) * sizeof(real));

    tile_sums tile;
    sum_tile(&tile, shape, product_term, a, rows, step->panel + (ptrdiff_t)column * step->depth,
             step->depth, whole ? K_UNROLL : 1);

    const int vectors =
        whole ? shape.vectors
              : (int)min64(whole_vectors(step->columns - column) / LANES, shape.vectors);
    store_tile(&tile, shape, target, 0, column, rows, vectors,
               whole ? WHOLE : (int)min64(step->columns - column - (vectors - 1) * LANES, LANES));
}

/* At the edges of a block, the smallest shape that covers what is left. */
static NOINLINE void multiply_partial_tile(const block_step *step, const tile_target *target,
                                           int column) {
    const bool narrow = !IS_SCALAR && NR_VECTORS > 1 && step->columns - column <= NR / 2;
    if (NR_VECTORS > 2 && step->columns - column <= LANES)
        multiply_tile(step, target, column, (tile_shape){MR, 1}, false, step->a);
    else if (narrow && step->rows > MR / 2)
        multiply_tile(step, target, column, (tile_shape){MR, NR_VECTORS / 2}, false, step->a);
    else if (narrow)
        multiply_tile(step, target, column, (tile_shape){MR / 2, NR_VECTORS / 2}, false, step->a);
    else if (step->rows <= MR / 3)
        multiply_tile(step, target, column, (tile_shape){MR / 3, NR_VECTORS}, false, step->a);
    else if (step->rows <= 2 * MR / 3)
        multiply_tile(step, target, column, (tile_shape){2 * MR / 3, NR_VECTORS}, false, step->a);
    else
        multiply_tile(step, target, column, (tile_shape){MR, NR_VECTORS}, false, step->a);
}

void multiply_packed(const block_step *step, const tile_target *target) {
    const tile_shape full = {MR, NR_VECTORS};
    const micropanel a = step->a;
    int column = 0;
    for (; step->rows == MR && column + NR <= step->columns; column += NR) {
        if (a.step == 1)
            multiply_tile(step, target, column, full, true, (micropanel){a.data, a.row, 1});
        else
            multiply_tile(step, target, column, full, true,
                          (micropanel){a.data, 1, READS_COLUMNS_IN_PLACE ? a.step : MR});
    }
    for (; column < step->columns; column += NR)
        multiply_partial_tile(step, target, column);
}
