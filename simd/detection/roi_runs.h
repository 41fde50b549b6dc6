/* RoI align adds to a tile with vectors along the image's rows. */
#ifndef ASZ_SIMD_DETECTION_ROI_RUNS_H
#define ASZ_SIMD_DETECTION_ROI_RUNS_H

#include "detection/tile.h"

#if !IS_SCALAR
/* Fills turned[column][channel]. */
INLINE void turn_run(band *turned, const tile_taps *tile, asz_dtype dtype, const char *run) {
    const ptrdiff_t plane = tile->plan->image.channel;
    const tap_list rows = tile->rows;
    const int channels = tile->channels;
    vreal four[4];
    int c = 0;
    for (; c + 4 <= channels; c += 4) {
        sum_taps(four, 4, LANES, dtype, run + c * plane, plane, rows);
        v_store4(turned[0] + c, BAND, four);
    }
    if (c == channels)
        return;
    UNROLL
    for (int i = 0; i < 4; i++)
        if (c + i < channels)
            sum_taps(&four[i], 1, LANES, dtype, run + (c + i) * plane, 0, rows);
        else
            four[i] = v_zero();
    v_store4(turned[0] + c, BAND, four);
}

/* The same for an image of reals that is narrower than a vector. */
static NOINLINE void turn_short_run(band *turned, const tile_taps *tile) {
    const ptrdiff_t plane = tile->plan->image.channel;
    const tap_list rows = tile->rows;
    const int channels = tile->channels, width = (int)tile->plan->size[0];
    for (int c = 0; c < channels; c += 4) {
        vreal four[4] = {v_zero(), v_zero(), v_zero(), v_zero()};
        for (int r = 0; r < rows.count; r++) {
            const char *const row = tile->pixels + rows.offset[r];
            UNROLL
            for (int i = 0; i < 4; i++)
                if (c + i < channels)
                    four[i] = v_fma(v_load_n((const real *)(row + (c + i) * plane), width),
                                    v_set(rows.weight[r]), four[i]);
        }
        v_store4(turned[0] + c, BAND, four);
    }
}

INLINE int add_runs_of(band *sums, const tile_taps *tile, asz_dtype dtype) {
    const int channels = whole_vectors(tile->channels);
    VEC_ALIGNED band turned[LANES];
    for (int column = 0; column < LANES && channels > tile->channels; column++)
        v_store(turned[column] + channels - LANES, v_zero());
    run_tap tap;
    for (run_walk walk = runs_of(tile->plan, tile->columns, dtype, LANES); next_run(&walk);) {
        if (dtype == REAL_DTYPE && tile->plan->size[0] < LANES)
            turn_short_run(turned, tile);
        else
            turn_run(turned, tile, dtype, tile->pixels + walk.start);
        while (next_in_run(&walk, &tap))
            add_to_band(sums[tap.bin], tap.weight, turned[tap.column], channels);
    }
    return channels;
}

static void add_runs(band *sums, const tile_taps *tile) {
    (void)WITH_FLOAT_DTYPE(tile->plan->image.dtype, add_runs_of, sums, tile);
}
#endif

#endif
