/* RoI align adds to a tile with vectors along each tap's channels. */
#ifndef ASZ_SIMD_DETECTION_ROI_ACROSS_H
#define ASZ_SIMD_DETECTION_ROI_ACROSS_H

#include "detection/tile.h"

/* The first vector's first `lanes_done` sums stay as they are. */
INLINE void add_vectors(real *sums, const tile_taps *tile, asz_dtype dtype, tap_list columns,
                        int channel, int vectors, int lanes_done) {
    const ptrdiff_t stride = tile->plan->image.channel;
    vreal sum[VECTORS], of_row[VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++)
        sum[v] = v_load(sums + channel + (ptrdiff_t)v * LANES);
    for (int r = 0; r < tile->rows.count && columns.count > 0; r++) {
        sum_taps(of_row, vectors, LANES, dtype,
                 tile->pixels + channel * stride + tile->rows.offset[r], vector_step(dtype, stride),
                 columns);
        UNROLL
        for (int v = 0; v < vectors; v++)
            sum[v] = v_fma(of_row[v], v_set(tile->rows.weight[r]), sum[v]);
    }
    if (lanes_done > 0)
        sum[0] = v_select(v_lt(v_iota(), v_set((real)lanes_done)), v_load(sums + channel), sum[0]);
    UNROLL
    for (int v = 0; v < vectors; v++)
        v_store(sums + channel + (ptrdiff_t)v * LANES, sum[v]);
}

/* Returns how many channels that covers: all, if a last vector can step back to be whole. */
INLINE int add_whole_vectors(band *sums, const tile_taps *tile, asz_dtype dtype) {
    const int whole = tile->channels / LANES * LANES;
    for (int bin = 0; whole > 0 && bin < tile->columns->bins; bin++) {
        const tap_list columns = taps_of_bin(tile->columns, bin);
        if (whole == BAND) {
            add_vectors(sums[bin], tile, dtype, columns, 0, VECTORS, 0);
            continue;
        }
        int done = 0;
        if (!IS_SCALAR && VECTORS > 2 && whole >= 2 * LANES) {
            add_vectors(sums[bin], tile, dtype, columns, 0, 2, 0);
            done = 2 * LANES;
        }
        for (; done < tile->channels; done += LANES) {
            const int first = IS_SCALAR ? done : (int)min64(done, tile->channels - LANES);
            add_vectors(sums[bin], tile, dtype, columns, first, 1, done - first);
        }
    }
    return whole > 0 ? tile->channels : 0;
}

/* One vector of channels, which may be partial or strided. */
static void add_lanes(band *sums, const tile_taps *tile, int channel) {
    const asz_field *image = &tile->plan->image;
    const channel_lanes lanes = lanes_of(image->dtype, image->channel, tile->channels - channel);
    for (int bin = 0; bin < tile->columns->bins; bin++) {
        const tap_list columns = taps_of_bin(tile->columns, bin);
        vreal sum = v_load(sums[bin] + channel);
        for (int r = 0; r < tile->rows.count; r++) {
            const char *const row = tile->pixels + channel * image->channel + tile->rows.offset[r];
            vreal of_row = v_zero();
            for (int t = 0; t < columns.count; t++)
                of_row = v_fma(load_lanes(&lanes, row + columns.offset[t]),
                               v_set(columns.weight[t]), of_row);
            sum = v_fma(of_row, v_set(tile->rows.weight[r]), sum);
        }
        v_store(sums[bin] + channel, sum);
    }
}

/* So few reals would not repay a vector's gather. */
static void add_singly(band *sums, const tile_taps *tile, int channel) {
    const tap_list rows = tile->rows;
    for (int bin = 0; bin < tile->columns->bins; bin++) {
        const tap_list columns = taps_of_bin(tile->columns, bin);
        for (int c = channel; c < tile->channels; c++) {
            const char *const plane = tile->pixels + c * tile->plan->image.channel;
            real sum = sums[bin][c];
            for (int r = 0; r < rows.count; r++) {
                real of_row = 0;
                for (int t = 0; t < columns.count; t++)
                    of_row += columns.weight[t] *
                              *(const real *)(plane + rows.offset[r] + columns.offset[t]);
                sum += rows.weight[r] * of_row;
            }
            sums[bin][c] = sum;
        }
    }
}

static void add_across(band *sums, const tile_taps *tile) {
    const asz_field *image = &tile->plan->image;
    int done = 0;
    if (loads_vectors(image->dtype, image->channel))
        done = WITH_FLOAT_DTYPE(image->dtype, add_whole_vectors, sums, tile);
    for (; !IS_SCALAR && done < tile->channels; done += LANES)
        if (image->dtype == REAL_DTYPE && (image->channel != REAL_SIZE || tile->channels == 1) &&
            tile->channels - done <= LANES / 2)
            add_singly(sums, tile, done);
        else
            add_lanes(sums, tile, done);
}

#endif
