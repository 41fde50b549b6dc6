/* A scan sums the terms of a rectangle of pairs, through the block loop of the products. cdist,
 * pdist and knn share it: a route sets the loop up, and the user is handed each row of sums. */
#ifndef ASZ_SIMD_DISTANCE_SCAN_H
#define ASZ_SIMD_DISTANCE_SCAN_H

#include "distance/pairs.h"
#include "matmul/blocks.h"

/* A scan keeps a norm for each row and column of a block, and has room for so many. */
enum { SCAN_NC = (LARGE_STACK ? 8 : 2) * MIN_NC, SCAN_MC = (LARGE_STACK ? 28 : 2) * MR };

/* A row of sums, from x's `row` to y's `column` and on. They are readable to a whole tile. */
typedef struct {
    int64_t row, column;
    int count;
    real *sums;
    /* The points, if the step holds them whole and as they are. A `fused` scan has no sums. */
    const real *point, *panel;
    real norm; /* squared and centred, or for cosine squared */
} sum_row;

typedef struct distance_scan distance_scan;
struct distance_scan {
    block_loop loop;
    const asz_distance_plan *plan;
    asz_matrix x, y; /* of this batch entry */
    void (*take)(distance_scan *scan, const sum_row *row);

    size_t row_bytes; /* from a distance's place to that of the one below, to prefetch; or 0 */

    int64_t top, left;  /* of the loop's rectangle */
    bool fused;         /* the epilogue sums the terms itself */
    bool centred;       /* the sums are dot products of centred points */
    bool began_centred; /* and may since have gone direct */
    bool has_norms;     /* cosine: the route sums them */
    bool is_wary;       /* see wary.h; never on the scalar path */
    int misses;         /* pairs of this micropanel that were measured again; `take` may add */
    int64_t resume_row, resume_column, resume_columns; /* where a centred loop gave up */
    int64_t normed_column; /* cosine: the block that column_norm belongs to */
    VEC_ALIGNED real column_norm[SCAN_NC];
    real centre[IS_SCALAR ? 1 : (MAX_KC + 3) / 4 * 4], row_norm[IS_SCALAR ? 1 : SCAN_MC];

#if !IS_SCALAR /* for a wary scan */
    int64_t surveyed_column;
    magnitudes of_columns;
    real true_zero, true_infinity; /* those numbers, or NaN */
#endif
};

/* Scans rows [top, top + rows) against columns [left, left + columns), given the fields up to
 * `row_bytes`. */
void KERNEL(asz_scan)(distance_scan *scan, int64_t top, int64_t rows, int64_t left,
                      int64_t columns);

/* Writes the row's distances; `to` may be its sums. */
void KERNEL(asz_finish_distances)(distance_scan *scan, const sum_row *row, real *to);

/* The same for a fused scan. */
void KERNEL(asz_finish_fused)(distance_scan *scan, const sum_row *row, real *to);

/* Replaces these lanes of vector i of the row's distances with ones measured pair by pair. */
void KERNEL(asz_measure_again)(distance_scan *scan, const sum_row *row, int i, unsigned lanes,
                               real *to);

#define measure_again KERNEL(asz_measure_again)
#define run_scan KERNEL(asz_scan)
#define finish_distances KERNEL(asz_finish_distances)

/* The squared distances of a centred row, from vector i on, and the norms that their error goes by.
 */
INLINE vreal centred_squares(const distance_scan *scan, const sum_row *row, int i, vreal *norms) {
    *norms = v_add(v_set(row->norm), v_load(scan->column_norm + i));
    return v_fma(v_load(row->sums + i), v_set(-2), *norms);
}

/* The distances of vector i, and which of them can be trusted. */
INLINE vreal distances_at(const distance_scan *scan, const sum_row *row, int i, asz_formula formula,
                          bool centred, vmask *trusted) {
    if (centred) {
        vreal norms;
        const vreal squares = centred_squares(scan, row, i, &norms);
        *trusted = is_product_trusted(squares, norms);
        return formula == FORMULA_L2_SQUARED ? squares : v_quick_sqrt(squares);
    }
    const asz_metric_plan *metric = &scan->plan->metric;
    const vreal found = distance_of_sum(
        formula, metric, v_load(row->sums + i), v_set(row->norm),
        formula == FORMULA_COSINE ? v_load(scan->column_norm + i) : v_zero(), trusted);
    const bool has_unit = !IS_SCALAR && (formula == FORMULA_LP || formula == FORMULA_LP_HALVES);
    return has_unit ? v_mul(found, v_set((real)metric->unit)) : found;
}

INLINE point_pair pair_at(const distance_scan *scan, const sum_row *row, int at) {
    return (point_pair){point_of(&scan->x, row->row), point_of(&scan->y, row->column + at),
                        scan->plan->metric.dimensions};
}

/* The lanes of vector i that a row has. */
INLINE unsigned lanes_within(int count, int i) { return (1U << min64(count - i, LANES)) - 1; }

/* Sets the scan's x and y to an entry of the batch, and gives that entry's offsets. */
INLINE void choose_entry(distance_scan *scan, int64_t entry, ptrdiff_t offset[LOOP_OPERANDS]) {
    asz_loop_offsets(&scan->plan->batch, entry, offset);
    scan->x = submatrix(scan->plan->x, offset[DISTANCE_X], 0, 0);
    scan->y = submatrix(scan->plan->y, offset[DISTANCE_Y], 0, 0);
}

/* How far past a store to prefetch: so many rows down, or without those further along the row. */
INLINE size_t store_prefetch(const distance_scan *scan, size_t rows) {
    enum { ALONG_ROW_BYTES = 1024 };
    return scan->row_bytes ? rows * scan->row_bytes : ALONG_ROW_BYTES;
}

/* The register tile, with the metric's own term; with a product, if the scan is centred. */
block_hook KERNEL(asz_accumulate_terms);

/* a <= b, for distances. A set that flushes tells subnormal ones apart by their bits; those
 * are never negative. */
INLINE vmask is_no_farther(vreal a, vreal b) {
#if ISA_HAS(FEATURE_FLUSHES)
    return m_or(v_lt(a, b), m_and(v_eq(a, b), m_not(vi_below(vi_bits(b), vi_bits(a)))));
#else
    return v_le(a, b);
#endif
}

#endif
