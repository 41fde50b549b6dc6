/* The plans of the distance operators. */
#ifndef ASZ_DISTANCE_PLAN_H
#define ASZ_DISTANCE_PLAN_H

#include <anysize/distance.h>

#include "core/loop.h"
#include "core/number.h"
#include "core/route.h"
#include "distance/selection.h"
#include "matmul/byte_kernel.h"
#include "matmul/matrix.h"

/* A metric, by the arithmetic that computes it. */
typedef enum asz_formula {
    FORMULA_L2,
    FORMULA_L2_SQUARED,
    FORMULA_L0,
    FORMULA_L1,
    FORMULA_L3,
    FORMULA_LP_HALVES, /* another small multiple of 1/2 */
    FORMULA_LP,        /* any other finite p */
    FORMULA_LINF,
    FORMULA_COSINE,
    FORMULA_HAMMING,
    FORMULA_NEGATIVE_DOT
} asz_formula;

typedef struct asz_metric_plan {
    asz_formula formula;
    asz_method method;
    int64_t dimensions;
    double p;
    asz_number power, root; /* p and 1 / p */
    float unit;             /* a power of two, in which the route "powers" measures differences */
    int16_t halves;         /* 2 p */
    bool f64;
    bool exact; /* its terms are whole, and only their total may be rounded */
} asz_metric_plan;

/* So many terms of bytes have a sum that an f32 holds. A centred square has two such sums. */
enum { EXACT_TERMS = 256, EXACT_CENTRED_TERMS = EXACT_TERMS / 2 };

SHARED_INLINE bool has_squares(asz_formula formula) {
    return formula == FORMULA_L2 || formula == FORMULA_L2_SQUARED;
}

SHARED_INLINE bool sums_squares(const asz_metric_plan *metric) {
    return has_squares(metric->formula);
}

SHARED_INLINE bool sums_products(const asz_metric_plan *metric) {
    return metric->formula == FORMULA_COSINE || metric->formula == FORMULA_NEGATIVE_DOT;
}

SHARED_INLINE bool has_general_p(const asz_metric_plan *metric) {
    return metric->formula == FORMULA_LP_HALVES || metric->formula == FORMULA_LP;
}

/* The operands of a forward plan's loop. */
enum { DISTANCE_X, DISTANCE_Y, DISTANCE_OUT, DISTANCE_INDICES };

/* A matrix's rows are points. An item is a block of one matrix of distances; for knn, whole rows.
 */
typedef struct asz_distance_plan {
    asz_metric_plan metric;
    asz_matrix x, y, out, indices;
    int64_t rows, columns; /* the points of x and of y */
    asz_loop batch;
    bool condensed; /* pdist: y is x, and out is one row of the pairs i < j */
    bool exchanged; /* x is the call's y, and a matrix is transposed; for knn, y has the queries */
    bool selects;   /* knn or search */
    asz_byte_kernel bytes; /* for the routes of that name */
    asz_selection wanted;
    int threads, parts;  /* that the items follow; for knn, the parts of the points */
    asz_setup_fn *setup; /* the kernel of the distance route, which sets up each scan */
    int64_t item_rows, item_columns, items_down, items_across;
} asz_distance_plan;

/* knn's heaps screen the sums themselves. Everything else takes finished distances. */
static inline bool screens_sums(const asz_distance_plan *plan) {
    return plan->selects && !plan->exchanged;
}

/* The operands of a gradient's loops. */
enum { PAIRS_OTHERS, PAIRS_GRADIENT, PAIRS_DISTANCES, PAIRS_OWN };

typedef struct asz_gradient_entry {
    asz_matrix out, own, others;
    asz_matrix gradient, distances; /* [others, own], or one row of pairs */
} asz_gradient_entry;

/* A distance is symmetric, so both gradients are the same job: each of the `own` points gets a sum
 * over its pairs with the `others`. An item is a range of one batch entry's own points and, if
 * those are too few for the threads, of their coordinates. */
typedef struct asz_gradient_plan {
    asz_metric_plan metric;
    asz_gradient_entry first;
    int64_t entries, own_count, other_count;
    bool condensed;
    int coordinate_parts; /* the items that share a range of points */
    /* The batch. The loop has the dimensions that own is broadcast along, and so summed over. Those
     * that own has, up to `batch_end`, follow them in the same array, to save stack. */
    asz_loop segments;
    int batch_end;
    ptrdiff_t out_stride[ASZ_MAX_DIMS - 2];
    int threads; /* that each entry should keep busy */
    int item_points;
    int64_t items_across;
} asz_gradient_plan;

/* The matrices of one entry of the batch that own has. */
SHARED_INLINE void find_gradient_entry(asz_gradient_entry *found, const asz_gradient_plan *plan,
                                       int64_t entry) {
    *found = plan->first;
    for (int d = plan->batch_end - 1; d >= plan->segments.ndim; d--) {
        const asz_loop_dim *dim = &plan->segments.dim[d];
        const int64_t at = entry % dim->size;
        entry /= dim->size;
        found->out.data += at * plan->out_stride[d];
        found->own.data += at * dim->stride[PAIRS_OWN];
        found->others.data += at * dim->stride[PAIRS_OTHERS];
        found->gradient.data += at * dim->stride[PAIRS_GRADIENT];
        found->distances.data += at * dim->stride[PAIRS_DISTANCES];
    }
}

/* The room that the kernels have on the stack. */
enum {
    FUSED_DIMENSIONS = 12,
    NEAREST_PLACES = ASZ_SMALL_STACK ? 128 : 256, /* for all of an item's queries */
    /* For knn's route "sieve": an item's vectors of queries, their coordinates and their places. */
    SIEVE_VECTORS = 4,
    SIEVE_DIMENSIONS = 12,
    SIEVE_RANKS = ASZ_SMALL_STACK ? 12 : 32,
    GRADIENT_ITEM_POINTS = 128,
    /* For the gradient route "rows": coordinates, and own points of an item. */
    FEW_DIMENSIONS = 16,
    MOST_ROW_POINTS = 160
};

enum { CODE_WORD_BYTES = sizeof(uint64_t) };

DECLARE_KERNEL(asz_range_fn, asz_distance_items);

DECLARE_KERNEL(asz_setup_fn, asz_scan_bytes);
DECLARE_KERNEL(asz_setup_fn, asz_scan_centred);
DECLARE_KERNEL(asz_setup_fn, asz_scan_fused);
DECLARE_KERNEL(asz_setup_fn, asz_scan_few_rows);
DECLARE_KERNEL(asz_setup_fn, asz_scan_codes);
DECLARE_KERNEL(asz_setup_fn, asz_scan_hamming);
DECLARE_KERNEL(asz_setup_fn, asz_scan_powers);
DECLARE_KERNEL(asz_setup_fn, asz_scan_direct);

DECLARE_KERNEL(asz_range_fn, asz_knn_sieve);
DECLARE_KERNEL(asz_range_fn, asz_knn_nearest);
DECLARE_KERNEL(asz_range_fn, asz_knn_heaps);

DECLARE_KERNEL(asz_range_fn, asz_gradient_cosine);
DECLARE_KERNEL(asz_range_fn, asz_gradient_dot);
DECLARE_KERNEL(asz_range_fn, asz_gradient_rows);
DECLARE_KERNEL(asz_range_fn, asz_gradient_pairs);
DECLARE_KERNEL(asz_range_fn, asz_gradient_centred);
DECLARE_KERNEL(asz_range_fn, asz_gradient_direct);

#endif
