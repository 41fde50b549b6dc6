/* Runs a scan, and turns its sums into distances. */
#include "distance/scan.h"

#include "distance/wary.h"
#include "matmul/tile.h"

/* A pair on its own costs about ten of a tile's. Once more than one in so many must be measured
 * again, the direct method is quicker. */
enum { PAIRS_PER_MISS = 48 };

/* A row with more pairs than this to measure again makes the scan wary. */
enum { MISSES_OF_A_CALM_ROW = 6 };

/* Beside the PLAIN_TERMS within a slice, so many more roundings still keep the bound of 1e-5. */
enum { PLAIN_SLICES = 16 };

static_assert((int)MAX_KC <= (int)EXACT_TERMS, "a slice of bytes has an exact sum");

/* Whether a cosine distance was doubted only because its points may be equal. */
INLINE bool may_be_equal(const distance_scan *scan, const sum_row *row, int at) {
    return scan->plan->metric.formula == FORMULA_COSINE && row->norm == scan->column_norm[at] &&
           m_all(is_safe_norm(v_set(row->norm)));
}

NOINLINE void measure_again(distance_scan *scan, const sum_row *row, int i, unsigned lanes,
                            real *to) {
    const asz_metric_plan *metric = &scan->plan->metric;
#if !IS_SCALAR
    if (lanes && row->point)
        lanes = KERNEL(asz_settle_vector)(scan, row, i, lanes, to);
#endif
    for (; lanes; lanes &= lanes - 1) {
        const int at = i + lowest_bit(lanes);
        const point_pair pair = pair_at(scan, row, at);
        if (!IS_SCALAR && may_be_equal(scan, row, at))
            to[at] = pair_squares(&pair) == 0 ? 0 : to[at];
        else
            to[at] = scan->centred ? pair_distance(metric, &pair) : rescue_pair(metric, &pair);
        scan->misses++;
    }
}

INLINE void finish_as(distance_scan *scan, const sum_row *original, real *to, asz_formula formula,
                      bool centred, bool by_tiles) {
    const sum_row row = *original;
    const size_t ahead = store_prefetch(scan, MR);
    vmask trusted[NR_VECTORS];
    int i = 0;
    for (; by_tiles && i + NR <= row.count; i += NR) {
        vmask all = v_eq(v_zero(), v_zero());
        UNROLL
        for (int v = 0; v < NR_VECTORS; v++) {
            const int at = i + v * LANES;
            if (v * LANES % LINE_REALS == 0)
                prefetch(to + at, ahead);
            v_store(to + at, distances_at(scan, &row, at, formula, centred, &trusted[v]));
            all = m_and(all, trusted[v]);
        }
        if (m_all(all))
            continue;
        UNROLL
        for (int v = 0; v < NR_VECTORS; v++)
            measure_again(scan, original, i + v * LANES, m_bits(m_not(trusted[v])), to);
    }
    for (; i < row.count; i += LANES) {
        v_store_n(to + i, distances_at(scan, &row, i, formula, centred, trusted),
                  (int)min64(row.count - i, LANES));
        if (!m_all(trusted[0]))
            measure_again(scan, original, i, m_bits(m_not(trusted[0])) & lanes_within(row.count, i),
                          to);
    }
}

void finish_distances(distance_scan *scan, const sum_row *row, real *to) {
    const asz_formula formula = scan->plan->metric.formula;
    if (!IS_SCALAR && scan->centred)
        finish_as(scan, row, to, formula, true, true);
    else if (!IS_SCALAR && scan->fused)
        KERNEL(asz_finish_fused)(scan, row, to);
#if !IS_SCALAR
    else if (scan->is_wary)
        KERNEL(asz_finish_warily)(scan, row, to);
#endif
    else if (formula == FORMULA_L2 && scan->loop.depth > 0)
        finish_as(scan, row, to, FORMULA_L2, false, !IS_SCALAR);
    else if (!IS_SCALAR && formula == FORMULA_NEGATIVE_DOT)
        finish_as(scan, row, to, FORMULA_NEGATIVE_DOT, false, true);
    else if (needs_finish(formula) && scan->loop.depth > 0)
        finish_as(scan, row, to, formula, false, false);
    else if (to != row->sums)
        memcpy(to, row->sums, (size_t)row->count * sizeof *to);
}

static NOINLINE real squared_norm(const distance_scan *scan, const asz_matrix *points,
                                  int64_t row) {
    return pair_squares(
        &(point_pair){point_of(points, row), origin(), scan->plan->metric.dimensions});
}

/* Short points have their norms summed plainly, from the panel and the micropanel. Both
 * sums go in one order, since equal points are told by their equal norms. */

INLINE void find_column_norms(distance_scan *scan, const block_step *step, bool is_short) {
    for (int c = 0; is_short && c < step->columns; c += LANES) {
        const real *const points = panel_at(step->panel, step->depth, c);
        vreal sum = v_zero();
        for (ptrdiff_t k = 0; k < step->depth; k++)
            sum = v_fma(v_load(points + k * NR), v_load(points + k * NR), sum);
        v_store(scan->column_norm + c, sum);
    }
    for (int c = 0; !is_short && c < whole_vectors(step->columns); c++)
        scan->column_norm[c] =
            c < step->columns ? squared_norm(scan, &scan->y, scan->left + step->column + c) : 1;
}

static NOINLINE void find_short_row_norms(distance_scan *scan, const block_step *step) {
    const real *rows[MR];
    tile_sums tile;
    start_tile(&tile, rows, (tile_shape){MR, 1}, step->a, step->rows);
    for (ptrdiff_t k = 0; k < step->depth; k++) {
        UNROLL
        for (int r = 0; r < MR; r++)
            tile.sum[r][0] = v_fma(v_set(rows[r][k]), v_set(rows[r][k]), tile.sum[r][0]);
    }
    UNROLL
    for (int r = 0; r < MR; r++)
        if (r < step->rows)
            scan->row_norm[step->row_in_block + r] = first_lane(tile.sum[r][0]);
}

#if !IS_SCALAR
/* knn's heaps take no roots of squares, and count misses of their own. */
static bool can_be_wary(const distance_scan *scan) {
    const asz_distance_plan *plan = scan->plan;
    return needs_finish(plan->metric.formula) && plan->metric.formula != FORMULA_NEGATIVE_DOT &&
           !(sums_squares(&plan->metric) && screens_sums(plan));
}

/* After a row that had so many misses. */
static void review_row(distance_scan *scan, const block_step *step, const sum_row *row,
                       int misses) {
    if (scan->centred && scan->misses > step->rows + step->rows * step->columns / PAIRS_PER_MISS) {
        /* Each row may well meet itself, which is not held against the product. */
        scan->loop.stop = true;
        scan->resume_row = row->row + 1;
        scan->resume_column = row->column;
        scan->resume_columns = step->columns;
    } else if (!scan->centred && !scan->is_wary && misses > MISSES_OF_A_CALM_ROW &&
               can_be_wary(scan)) {
        scan->is_wary = true;
        scan->surveyed_column = -1;
        KERNEL(asz_survey_step)(scan, step);
    }
}
#endif

static void scan_epilogue(block_loop *loop, block_step *step) {
    distance_scan *scan = (distance_scan *)loop;
    const bool needs_norms = scan->plan->metric.formula == FORMULA_COSINE && !scan->has_norms;
    const bool has_points =
        !IS_SCALAR && step->first && !loop->unpacked && !loop->own_panel && !scan->centred;
    sum_row row = {
        .column = scan->left + step->column, .count = step->columns, .panel = step->panel};
    const bool is_short = has_points && step->depth <= PLAIN_TERMS / 2;
    if (needs_norms && scan->normed_column != row.column)
        find_column_norms(scan, step, is_short);
    if (needs_norms && is_short)
        find_short_row_norms(scan, step);
    scan->normed_column = row.column;

    scan->misses = 0;
#if !IS_SCALAR
    if (scan->is_wary)
        KERNEL(asz_survey_step)(scan, step);
#endif
    for (int r = 0; r < step->rows && !loop->stop; r++) {
        row.row = scan->top + step->row + r;
        row.sums = step->sums + r * step->pitch;
        if (has_points)
            row.point = step->a.data + r * step->a.row;
        row.norm = needs_norms && !is_short ? squared_norm(scan, &scan->x, row.row)
                   : needs_norms || scan->centred || scan->has_norms
                       ? scan->row_norm[step->row_in_block + r]
                       : 0;
#if IS_SCALAR
        scan->take(scan, &row);
#else
        const int before = scan->misses;
        scan->take(scan, &row);
        if (scan->misses > before)
            review_row(scan, step, &row, scan->misses - before);
#endif
    }
}

/* Points without coordinates. */
static NOINLINE void scan_nothing(distance_scan *scan) {
    real sums[NR];
    for (int64_t r = 0; r < scan->loop.rows; r++) {
        for (int64_t c = 0; c < scan->loop.columns; c += NR) {
            for (int i = 0; i < NR; i++)
                sums[i] = scan->plan->metric.formula == FORMULA_COSINE ? 1 : 0;
            scan->take(scan, &(sum_row){.row = scan->top + r,
                                        .column = scan->left + c,
                                        .count = (int)min64(scan->loop.columns - c, NR),
                                        .sums = sums});
        }
    }
}

static int plain_slices_of(const asz_metric_plan *metric) {
    if (metric->formula == FORMULA_LINF) /* A maximum must never be carried as a sum. */
        return INT32_MAX;
    return metric->exact && metric->dimensions > EXACT_TERMS ? 1 : PLAIN_SLICES;
}

static void scan_rectangle(distance_scan *scan, int64_t top, int64_t rows, int64_t left,
                           int64_t columns, asz_setup_fn *setup) {
    if (rows <= 0 || columns <= 0)
        return;
    const int64_t dimensions = scan->plan->metric.dimensions;
    scan->top = top;
    scan->left = left;
    scan->centred = scan->fused = scan->has_norms = scan->is_wary = false;
    scan->normed_column = -1;
    scan->loop = (block_loop){
        .a = submatrix(scan->x, 0, top, 0),
        .b = transposed(submatrix(scan->y, 0, left, 0)),
        .rows = rows,
        .columns = columns,
        .depth = dimensions,
        .kc = MAX_KC,
        .plain_slices = plain_slices_of(&scan->plan->metric),
        .dense_micropanels = true,
        .nc = SCAN_NC,
        .mc = SCAN_MC,
        .epilogue = scan_epilogue,
    };
    if (dimensions == 0) {
        scan_nothing(scan);
        return;
    }
    setup(scan);
    run_blocks(&scan->loop);
}

/* Where the product needs too much repair, the rest goes the direct way. */
void run_scan(distance_scan *scan, int64_t top, int64_t rows, int64_t left, int64_t columns) {
    scan->loop.stop = scan->began_centred = false;
    scan_rectangle(scan, top, rows, left, columns, scan->plan->setup);
    if (!scan->loop.stop)
        return;
    const int64_t next = scan->resume_column + scan->resume_columns;
    scan_rectangle(scan, scan->resume_row, top + rows - scan->resume_row, scan->resume_column,
                   scan->resume_columns, KERNEL(asz_scan_direct));
    scan_rectangle(scan, top, rows, next, left + columns - next, KERNEL(asz_scan_direct));
}
