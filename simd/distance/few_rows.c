/* The route "few_rows": so few points of x, or of y, that y is read in place, along its
 * coordinates. */
#include "distance/byte_squares.h"
#include "distance/scan.h"
#include "matmul/dots.h"

/* Cosine's norms are plain sums, which keep the error bound up to here. */
enum { MOST_NORMED_DIMENSIONS = 4096 };

/* Points up to so long are prefetched, unless they are few enough to stay in a cache. Older
 * processors, which have narrower vectors, do better with streams from a shorter length on. */
enum { SHORT_POINT_BYTES = F32_LANES > 8 ? 1024 : 128, CACHED_BYTES = 1 << 23 };

/* One query against a large base is the usual case, so there each dtype has a loop of its own. */
INLINE void fold_one_by_one(const block_step *step, term_fn *term, dot_fold fold, real *squares) {
    const asz_dtype dtype = step->b.dtype;
    if (REAL_IS_F64 || dtype == ASZ_F32)
        fold_dots(step, term, fold, squares, 1, REAL_DTYPE);
    else if (dtype_is(dtype, ASZ_F16))
        fold_dots(step, term, fold, squares, 1, ASZ_F16);
    else if (dtype_is(dtype, ASZ_BF16))
        fold_dots(step, term, fold, squares, 1, ASZ_BF16);
    else if (dtype_is(dtype, ASZ_I8))
        fold_dots(step, term, fold, squares, 1, ASZ_I8);
    else if (dtype_is(dtype, ASZ_U8))
        fold_dots(step, term, fold, squares, 1, ASZ_U8);
}

INLINE void add_together(const block_step *step, term_fn *term) {
    if (step->rows == 1)
        fold_one_by_one(step, term, DOTS_ADDED, NULL);
    else if (REAL_IS_F64 || step->b.dtype == ASZ_F32)
        accumulate_dots(step, term, REAL_DTYPE);
    else
        accumulate_dots(step, term, step->b.dtype);
}

/* These are out of line, so that their frames do not add up. */

static NOINLINE void add_products(const block_step *step) { add_together(step, product_term); }
static NOINLINE void add_squares(const block_step *step) { add_together(step, l2_term); }

static NOINLINE void add_other_terms(const block_step *step, asz_formula formula) {
    const asz_dtype dtype = REAL_IS_F64 ? REAL_DTYPE : step->b.dtype;
    if (formula == FORMULA_L1)
        fold_one_by_one(step, l1_term, DOTS_ADDED, NULL);
    else if (formula == FORMULA_LINF)
        fold_dots(step, linf_term, DOTS_LARGEST, NULL, 1, dtype);
    else if (formula == FORMULA_L0)
        fold_dots(step, l0_term, DOTS_ADDED, NULL, 1, dtype);
    else
        fold_dots(step, l3_term, DOTS_ADDED, NULL, 1, dtype);
}

INLINE vreal own_square_term(vreal a, vreal b, vreal sum) {
    (void)b;
    return product_term(a, a, sum);
}

/* In just the order of y's, since equal points are told by their equal norms. */
static NOINLINE void add_row_norms(distance_scan *scan, const block_step *step) {
    block_step part = *step;
    for (int r = 0; r < step->rows; r++) {
        real squares[4] = {0};
        part.a.data = step->a.data + r * step->a.row;
        part.sums = squares;
        dot_tile(&part, own_square_term, DOTS_ADDED, NULL, 0, 1, 0, 1, 0,
                 REAL_IS_F64 ? REAL_DTYPE : step->b.dtype);
        real *const norm = scan->row_norm + step->row_in_block + r;
        *norm = (step->first ? 0 : *norm) + squares[0];
    }
}

static NOINLINE void add_products_and_norms(distance_scan *scan, const block_step *step) {
    if (step->first)
        memset(scan->column_norm, 0, (size_t)step->pitch * sizeof(real));
    fold_one_by_one(step, product_term, DOTS_WITH_SQUARES, scan->column_norm);
}

/* The first row's pass also sums y's squares. */
static void add_cosine_terms(distance_scan *scan, const block_step *step) {
    add_row_norms(scan, step);
    block_step part = *step;
    if (step->row == 0) {
        part.rows = 1;
        add_products_and_norms(scan, &part);
        part.a.data += step->a.row;
        part.sums += step->pitch;
        part.rows = step->rows - 1;
    }
    if (part.rows > 0)
        add_products(&part);
}

static void accumulate(block_loop *loop, block_step *step) {
    distance_scan *scan = (distance_scan *)loop;
    const asz_metric_plan *metric = &scan->plan->metric;
    step->prefetches = scan->y.row > 0 && scan->y.row <= SHORT_POINT_BYTES &&
                       scan->plan->columns * scan->y.row > CACHED_BYTES;
    clear_sums(step);
#if HAS_BYTE_SQUARES
    if (sums_squares(metric) && has_byte_squares(scan, step)) {
        add_byte_squares(scan, step);
        return;
    }
#endif
    if (sums_squares(metric))
        add_squares(step);
    else if (scan->has_norms)
        add_cosine_terms(scan, step);
    else if (sums_products(metric))
        add_products(step);
    else
        add_other_terms(step, metric->formula);
}

void KERNEL(asz_scan_few_rows)(void *loop) {
    distance_scan *scan = loop;
    const asz_metric_plan *metric = &scan->plan->metric;
    scan->loop.unpacked = true;
    scan->loop.kc = (int)min64(min64(DOT_KC, (int64_t)PLAIN_TERMS / 2 * LANES),
                               metric->exact ? EXACT_TERMS : DOT_KC);
    scan->loop.accumulate = accumulate;
    scan->has_norms =
        metric->formula == FORMULA_COSINE && metric->dimensions <= MOST_NORMED_DIMENSIONS;
}
