/* A gradient as a block loop. Its rows are the coordinates, its columns the own points, and its
 * depth the other points. So a panel holds a weight for each pair, a micropanel holds six
 * coordinates of the others, and the sums are the gradient, transposed. */
#ifndef ASZ_SIMD_DISTANCE_GRADIENT_H
#define ASZ_SIMD_DISTANCE_GRADIENT_H

#include "distance/pair_index.h"
#include "distance/pairs.h"
#include "distance/slopes.h"
#include "matmul/blocks.h"

enum {
    GRADIENT_NC = LARGE_STACK ? GRADIENT_ITEM_POINTS : MIN_NC,
    SETTLE_EVERY = 16,
    MOST_NEAR_PAIRS = IS_SCALAR     ? 1
                      : LARGE_STACK ? 96
                                    : 16
};

/* A pair so near, beside its way to the centre, that the product would lose it. */
typedef struct {
    int16_t other, column;
    real weight;
} near_pair;

typedef struct {
    block_loop loop;
    const asz_gradient_plan *plan;
    asz_gradient_entry of; /* `own` is whole */
    int64_t first_own;

    gradient_form form; /* of this panel */
    int near_count;
    near_pair near[MOST_NEAR_PAIRS];
    real radius[GRADIENT_NC];     /* from the centre, the panel's first own point; cosine: from 0 */
    real weight_sum[GRADIENT_NC]; /* over the `unsettled` products, whose own term is still due
                                   */
    int unsettled;
} gradient_item;

/* Reads what a matrix of pairs holds for one vector of own points, against each other point. Lanes
 * past the last point repeat it. */
typedef struct {
    const char *data;
    ptrdiff_t step; /* from one other point to the next */
    lane_offsets at;
    bool contiguous; /* the lanes are neighbours */
    int lanes;
    int64_t own,
        count; /* condensed: the first lane's point, and how many there are; else count is 0 */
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

block_hook KERNEL(asz_weigh_pairs);

/* In place of the block loop, for the other two methods. */
void KERNEL(asz_gradient_along_rows)(const gradient_item *item, int points);
void KERNEL(asz_gradient_by_pairs)(const gradient_item *item, int points);

#endif
