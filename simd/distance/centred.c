/* The route "centred", or the matmul method: |x - y|^2 = |x|^2 + |y|^2 - 2 x.y, with x and y taken
 * from the mean of the panel's points, so that the norms are no larger than the distances need. */
#include "distance/scan.h"
#include "matmul/tile.h"

/* A norm takes its terms in short plain sums, since its error counts twice in a distance. */
enum { NORM_TERMS = PLAIN_TERMS / 4 };

/* Any centre is correct, so the mean of the first NR columns will do, their padding included. */
static void find_centre(real *centre, const block_step *step) {
    const int used = (int)min64(whole_vectors(step->columns), NR), depth = step->depth;
    const vreal share = v_set(1 / (real)used);
    for (int first = 0; first < depth; first += 4) {
        vreal sum[4];
        UNROLL
        for (int k = 0; k < 4; k++) {
            const real *row = step->panel + min64(first + k, depth - 1) * NR;
            sum[k] = v_load(row);
            UNROLL
            for (int column = LANES; column < NR; column += LANES)
                sum[k] = v_add(sum[k], v_load(row + column));
            sum[k] = v_mul(sum[k], share);
        }
        memset(centre + first, 0, 4 * sizeof *centre);
        v_add_sums(centre + first, sum);
    }
}

/* Steps [first, end) of one tile. A norm that overflows becomes NaN, which no test trusts. */
INLINE void centre_tile(real *tile, const real *centre, ptrdiff_t first, ptrdiff_t end,
                        real *norms) {
    vreal sum[NR_VECTORS];
    UNROLL
    for (int v = 0; v < NR_VECTORS; v++)
        sum[v] = v_zero();
    for (ptrdiff_t k = first; k < end; k++) {
        const vreal middle = v_set(centre[k]);
        UNROLL
        for (ptrdiff_t v = 0; v < NR_VECTORS; v++) {
            const vreal centred = v_sub(v_load(tile + k * NR + v * LANES), middle);
            v_store(tile + k * NR + v * LANES, centred);
            sum[v] = v_fma(centred, centred, sum[v]);
        }
    }
    UNROLL
    for (ptrdiff_t v = 0; v < NR_VECTORS; v++) {
        const vreal total = v_add(v_load(norms + v * LANES), sum[v]);
        v_store(norms + v * LANES, v_fma(total, v_zero(), total));
    }
}

static void centre_panel(block_loop *loop, block_step *step) {
    distance_scan *scan = (distance_scan *)loop;
    find_centre(scan->centre, step);
    for (int k = 0; scan->plan->metric.exact && k < step->depth; k++)
        scan->centre[k] = REAL_MATH(rint)(scan->centre[k]);
    if (step->first)
        memset(scan->column_norm, 0, (size_t)step->pitch * sizeof(real));
    for (int column = 0; column < step->columns; column += NR)
        for (int k = 0; k < step->depth; k += NORM_TERMS)
            centre_tile(panel_at(step->panel, step->depth, column), scan->centre, k,
                        (ptrdiff_t)min64(k + NORM_TERMS, step->depth), scan->column_norm + column);
}

/* Coordinates [k, k + lanes) of every row. */
INLINE void centre_rows(real *to, ptrdiff_t depth, const real *const *rows, const real *centre,
                        ptrdiff_t k, int lanes, vreal *sum) {
    const vreal middle = lanes == WHOLE ? v_load(centre + k) : v_load_n(centre + k, lanes);
    UNROLL
    for (ptrdiff_t r = 0; r < MR; r++) {
        const vreal centred =
            v_sub(lanes == WHOLE ? v_load(rows[r] + k) : v_load_n(rows[r] + k, lanes), middle);
        if (lanes == WHOLE)
            v_store(to + r * depth + k, centred);
        else
            v_store_n(to + r * depth + k, centred, lanes);
        sum[r] = v_fma(centred, centred, sum[r]);
    }
}

/* Centres the micropanel into a_buffer, and adds to its norms. */
static void centre_micropanel(distance_scan *scan, block_step *step) {
    const int depth = step->depth, whole = depth / LANES * LANES;
    const size_t next_micropanel = (size_t)step->a.row * MR * sizeof(real);
    real *const to = step->a_buffer;
    const real *rows[MR];
    vreal sum[MR];
    UNROLL
    for (int r = 0; r < MR; r++) {
        rows[r] = step->a.data + min64(r, step->rows - 1) * step->a.row;
        sum[r] = v_zero();
    }
    for (int k = 0; k < whole; k += LANES) {
        UNROLL
        for (int r = 0; r < MR; r++)
            if (k % LINE_REALS == 0)
                prefetch(rows[r] + k, next_micropanel);
        centre_rows(to, depth, rows, scan->centre, k, WHOLE, sum);
    }
    if (whole < depth)
        centre_rows(to, depth, rows, scan->centre, whole, (depth - whole) & (LANES - 1), sum);
    real *const norm = scan->row_norm + step->row_in_block;
    UNROLL
    for (int r = 0; r < MR; r++)
        if (r < step->rows) {
            const real total = (step->first ? 0 : norm[r]) + v_sum(sum[r]);
            norm[r] = total * 0 + total;
        }
    step->a = (micropanel){to, depth, 1};
}

static void accumulate(block_loop *loop, block_step *step) {
    centre_micropanel((distance_scan *)loop, step);
    KERNEL(asz_accumulate_terms)(loop, step);
}

void KERNEL(asz_scan_centred)(void *loop) {
    distance_scan *scan = loop;
    scan->centred = scan->began_centred = true;
    scan->loop.on_panel = centre_panel;
    scan->loop.accumulate = accumulate;
}
