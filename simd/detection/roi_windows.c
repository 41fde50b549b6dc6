/* The route "windows" of RoI align: a lane for each bin of a row. The bins' rows are summed in a
 * window of two vectors, from which permutations hand each lane its next tap. */
#include "detection/tile.h"

#if HAS_WIDE_PERMUTE

enum { WINDOW = 2 * LANES, MOST_STEPS = 40, PLANES = 4 };

/* A lane that has no tap in a step has the weight 0. */
typedef struct {
    int32_t column[MOST_STEPS][LANES];
    real weight[MOST_STEPS][LANES];
    ptrdiff_t start[MOST_STEPS][2]; /* of each vector */
    int end_step[MOST_STEPS], windows;
} window_steps;

/* False if they are too many. */
INLINE bool plan_steps(window_steps *steps, const asz_roi_plan *plan, const bin_table *columns,
                       asz_dtype dtype) {
    int end = 0;
    steps->windows = 0;
    for (run_walk walk = runs_of(plan, columns, dtype, WINDOW); next_run(&walk);) {
        const int first = end;
        run_tap tap;
        /* The second vector ends at the last tap, so as to touch no cache line in vain. */
        int high = 0;
        for (run_walk ahead = walk; next_in_run(&ahead, &tap);)
            high = (int)max64(high, tap.column - (LANES - 1));
        for (int bin = -1, step = 0; next_in_run(&walk, &tap); bin = tap.bin) {
            step = tap.bin == bin ? step + 1 : first;
            if (step == MOST_STEPS)
                return false;
            if (step == end) {
                vi_store_32((uint8_t *)steps->column[end], vi_set(0));
                v_store(steps->weight[end++], v_zero());
            }
            steps->column[step][tap.bin] =
                tap.column < LANES ? tap.column : LANES + tap.column - high;
            steps->weight[step][tap.bin] = tap.weight;
        }
        steps->start[steps->windows][0] = walk.start;
        steps->start[steps->windows][1] = walk.start + high * walk.size;
        steps->end_step[steps->windows++] = end;
    }
    return true;
}

INLINE void sum_row(vreal *sums, int planes, const window_steps *steps, asz_dtype dtype,
                    const char *pixels, ptrdiff_t plane, tap_list rows) {
    UNROLL
    for (int p = 0; p < planes; p++)
        sums[p] = v_zero();
    for (int w = 0, step = 0; w < steps->windows && rows.count > 0; w++) {
        vreal low[PLANES], high[PLANES];
        sum_taps(low, planes, LANES, dtype, pixels + steps->start[w][0], plane, rows);
        sum_taps(high, planes, LANES, dtype, pixels + steps->start[w][1], plane, rows);
        for (; step < steps->end_step[w]; step++) {
            const vint column = vi_load(steps->column[step]);
            const vreal weight = v_load(steps->weight[step]);
            const vmask has_tap = v_lt(v_zero(), weight);
            UNROLL
            for (int p = 0; p < planes; p++)
                sums[p] =
                    v_fma(v_keep(has_tap, v_permute2(low[p], high[p], column)), weight, sums[p]);
        }
    }
}

INLINE void align_planes(const asz_roi_plan *plan, const box_tables *t, const window_steps *steps,
                         const char *pixels, int64_t channel, int planes, asz_dtype dtype) {
    const asz_field out = plan->bins;
    const int bins = t->columns.bins;
    char *to = bins_of(plan, t, 0, channel);
    for (int row = 0; row < t->rows.bins; row++, to += out.axis[1]) {
        vreal sums[PLANES];
        sum_row(sums, planes, steps, dtype, pixels, plan->image.channel,
                taps_of_bin(&t->rows, row));
        UNROLL
        for (int p = 0; p < planes; p++) {
            if (dtype == REAL_DTYPE && out.axis[0] == REAL_SIZE) {
                v_store_n((real *)(to + p * out.channel), sums[p], bins);
            } else {
                real lanes[LANES];
                v_store(lanes, sums[p]);
                store_row(dtype, to + p * out.channel, out.axis[0], lanes, bins);
            }
        }
    }
}

INLINE bool align_bins(const asz_roi_plan *plan, const box_tables *t, const box_strip *strip,
                       asz_dtype dtype) {
    VEC_ALIGNED window_steps steps;
    if (is_in_pieces(&t->columns) || !plan_steps(&steps, plan, &t->columns, dtype))
        return false;
    int64_t c = strip->first_channel;
    for (; c + PLANES <= strip->end_channel; c += PLANES)
        align_planes(plan, t, &steps, pixels_of(plan, strip->image, c), c, PLANES, dtype);
    for (; c < strip->end_channel; c++)
        align_planes(plan, t, &steps, pixels_of(plan, strip->image, c), c, 1, dtype);
    return true;
}

void KERNEL(asz_align_in_windows)(const asz_roi_plan *plan, box_tables *t, const box_strip *strip) {
    if (is_in_pieces(&t->rows))
        return;
    t->columns.most_bins = LANES;
    while (next_bins(plan, &t->columns) &&
           WITH_FLOAT_DTYPE(plan->image.dtype, align_bins, plan, t, strip))
        ;
    t->columns.most_bins = TILE_BINS;
    t->columns.bins = 0;
}

#endif
