/* The matmul method: |x - y|^2 = |x|^2 + |y|^2 - 2 x.y, with x and y taken from the mean of the
 * panel's points, so that the norms are no larger than the distances need. */
#include "distance/scan.h"
#include "matmul/tile.h"

void KERNEL(asz_centre_panel)(block_loop *loop, block_step *step) {
    distance_scan *scan = (distance_scan *)loop;
    if (IS_SCALAR)
        return;
    /* Any centre is correct, so the first tile's mean will do, fillers and all. */
    const int used = (int)min64(whole_vectors(step->columns), TILE_COLUMNS);
    for (ptrdiff_t k = 0; k < step->depth; k++) {
        vreal sum = v_zero();
        for (int column = 0; column < used; column += LANES)
            sum = v_add(sum, v_load(step->panel + k * TILE_COLUMNS + column));
        scan->centre[k] = v_sum(sum) / (real)used;
    }

    for (int column = 0; column < step->columns; column += LANES) {
        real *points = panel_at(step->panel, step->depth, column);
        vreal total = step->first ? v_zero() : v_load(scan->column_norm + column);
        for (int first = 0; first < step->depth; first += PLAIN_TERMS / 4) {
            vreal sum = v_zero();
            for (ptrdiff_t k = first; k < min64(first + PLAIN_TERMS / 4, step->depth); k++) {
                const vreal centred =
                    v_sub(v_load(points + k * TILE_COLUMNS), v_set(scan->centre[k]));
                v_store(points + k * TILE_COLUMNS, centred);
                sum = v_fma(centred, centred, sum);
            }
            total = v_add(total, sum);
        }
        v_store(scan->column_norm + column, total);
    }
}

/* Centres the strip into the spare room, and adds to its norms. */
static void centre_strip(distance_scan *scan, block_step *step) {
    const int depth = step->depth, whole = depth / LANES * LANES;
    for (ptrdiff_t r = 0; r < step->rows; r++) {
        const real *from = step->a.data + r * step->a.row;
        real *to = step->spare + r * depth, *norm = &scan->row_norm[step->row_in_block + r];
        vreal sum = v_zero();
        for (int k = 0; k < whole; k += LANES) {
            const vreal centred = v_sub(v_load(from + k), v_load(scan->centre + k));
            v_store(to + k, centred);
            sum = v_fma(centred, centred, sum);
        }
        if (whole < depth) {
            const vreal centred = v_sub(v_load_n(from + whole, depth - whole),
                                        v_load_n(scan->centre + whole, depth - whole));
            v_store_n(to + whole, centred, depth - whole);
            sum = v_fma(centred, centred, sum);
        }
        *norm = (step->first ? 0 : *norm) + v_sum(sum);
    }
    step->a = (strip){step->spare, depth, 1};
}

void KERNEL(asz_sweep_centred)(block_loop *loop, block_step *step) {
    if (IS_SCALAR)
        return;
    centre_strip((distance_scan *)loop, step);
    KERNEL(asz_sweep_terms)(loop, step);
}
