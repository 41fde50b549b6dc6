/* What the routes of a distance's gradient share.
 *
 * The gradient of own point i is the sum over the others j of w(i, j) f(own[i] - other[j]), where
 * the weight w comes from grad_out and the distance, and f from the metric (slopes.h). That has the
 * shape of a GEMM, so four of the routes run it on the block loop:
 *
 *   a        the others, transposed    [coordinates, others]
 *   panel    the weights               [others, own], computed in place of packing
 *   sums     the gradient, transposed  [coordinates, own]
 *
 * Each panel takes the quickest form that is accurate for all its pairs. */
#ifndef ASZ_SIMD_DISTANCE_GRADIENT_H
#define ASZ_SIMD_DISTANCE_GRADIENT_H

#include "distance/pair_index.h"
#include "distance/pairs.h"
#include "distance/slopes.h"
#include "matmul/blocks.h"

enum {
    /* Halved where the sums are kept, it leaves the panel two thirds of the workspace. */
    GRADIENT_KC = MAX_KC < 208 ? MAX_KC : 208,
    GRADIENT_NC = LARGE_STACK ? GRADIENT_ITEM_POINTS : MIN_NC,
    /* FORM_PRODUCT adds the own points' term after so many panels, before the two halves of the sum
     * grow large enough to cancel. */
    PANELS_PER_OWN_TERM = 16,
    /* With more near pairs, a panel is quicker to add directly. */
    MOST_NEAR_PAIRS = IS_SCALAR     ? 1
                      : LARGE_STACK ? 96
                                    : 16
};

/* A pair whose points are so near each other, compared with the centre, that FORM_PRODUCT would
 * lose their difference. It is taken out of the panel, and added on its own. */
typedef struct {
    int16_t other, column;
    real weight;
} near_pair;

typedef struct {
    block_loop loop;
    const asz_gradient_plan *plan;
    asz_gradient_entry of; /* all of this entry's points, not just the item's */
    int64_t first_own;
#if !IS_SCALAR
    int64_t first_coordinate, coordinates;
#endif
    int points;
    block_hook *weigh;

    gradient_form form; /* of this panel; the rest serves FORM_PRODUCT */
    int near_count;
    near_pair near[MOST_NEAR_PAIRS];
    /* Each own point's distance from the centre: the panel's first own point, or for cosine 0. */
    real radius[GRADIENT_NC];
    /* Each own point's weights, over the `pending` panels whose own term is still to be added. */
    real weight_sum[GRADIENT_NC];
    int pending;
    /* Cosine: the others' lengths, and whether the points are divided by them in place of the
     * weights. */
    real other_length[GRADIENT_KC];
    bool unit_others;
} gradient_item;

/* The item's coordinates. The scalar path takes them all, and has no stack to spare. */
#if IS_SCALAR
INLINE int64_t first_coordinate_of(const gradient_item *item) { return (void)item, 0; }
INLINE int64_t coordinates_of(const gradient_item *item) { return item->plan->metric.dimensions; }
#else
INLINE int64_t first_coordinate_of(const gradient_item *item) { return item->first_coordinate; }
INLINE int64_t coordinates_of(const gradient_item *item) { return item->coordinates; }
#endif

/* Points as the block loop counts their coordinates: from the item's first. */
INLINE asz_matrix from_first_coordinate(const gradient_item *item, asz_matrix points) {
    return IS_SCALAR ? points : submatrix(points, 0, 0, first_coordinate_of(item));
}

/* Reads what a matrix of pairs holds for one vector of own points, against each other point. Lanes
 * past the last point repeat it. */
typedef struct {
    const char *data;
    ptrdiff_t step; /* from one other point to the next */
    lane_offsets at;
    bool contiguous; /* the lanes are neighbours */
    int lanes;
    int64_t own;   /* the first lane's point */
    int64_t count; /* of pdist's points; 0 for cdist */
} pair_reader;

INLINE void open_pairs(pair_reader *reader, const gradient_item *item, const block_step *step,
                       int operand, int column) {
    const asz_matrix *m = operand == PAIRS_GRADIENT ? &item->of.gradient : &item->of.distances;
    reader->own = item->first_own + step->column + column;
    reader->lanes = (int)min64(step->columns - column, LANES);
    reader->count = item->plan->condensed ? item->plan->own_count : 0;
    reader->data = m->data + step->segment[operand];
    reader->step = reader->count ? m->column : m->row;
    reader->contiguous = m->column == REAL_SIZE && reader->lanes == LANES;
    for (int i = 0; i < LANES; i++) {
        const int64_t own = reader->own + min64(i, reader->lanes - 1);
        reader->at.lane[i] =
            (ptrdiff_t)((reader->count ? pair_index(reader->count, own, own + 1) - (own + 1)
                                       : own) *
                        m->column);
    }
}

vreal KERNEL(asz_read_condensed)(const pair_reader *reader, int64_t other);

INLINE vreal read_pairs(const pair_reader *reader, int64_t other) {
    if (reader->count && other < reader->own + reader->lanes)
        return KERNEL(asz_read_condensed)(reader, other);
    const char *row = reader->data + other * reader->step;
    if (reader->count || !reader->contiguous)
        return v_gather(opaque(row), reader->at);
    return v_load((const real *)(row + reader->at.lane[0]));
}

/* Calls `sum` on each item, with its fields from `plan` to `points` set. */
void KERNEL(asz_gradient_items)(const asz_gradient_plan *plan, int64_t begin, int64_t end,
                                void (*sum)(gradient_item *item));

/* Runs an item on the block loop. `weigh` fills each panel, and sets the item's form. */
void KERNEL(asz_gradient_blocks)(gradient_item *item, block_hook *weigh);

/* Fills the panel, and under FORM_PRODUCT notes its near pairs. If the weights are out of range,
 * it fills the panel again for FORM_RATIO. False if they are not fit for a product. */
bool KERNEL(asz_weigh_panel)(gradient_item *item, const block_step *step);

/* Sets the radii, at the start of a block. False if one is too large, or not finite. */
bool KERNEL(asz_find_radii)(gradient_item *item, const block_step *step, bool from_origin);

#define gradient_items KERNEL(asz_gradient_items)
#define gradient_blocks KERNEL(asz_gradient_blocks)
#define weigh_panel KERNEL(asz_weigh_panel)
#define find_radii KERNEL(asz_find_radii)

#endif
