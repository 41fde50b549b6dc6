/* Small bins go from the registers straight to out: between two interleaved tensors, and where
 * there is one channel, as in a mask. */
#ifndef ASZ_SIMD_DETECTION_ROI_SMALL_BINS_H
#define ASZ_SIMD_DETECTION_ROI_SMALL_BINS_H

#include "detection/tile.h"

enum {
    BLOCK = TRAIT(REGISTERS, ASZ_KERNEL_ISA) / 2, /* vectors */
    /* One plain sum of so many taps keeps the error bound. */
    PLAIN_TAPS = 49,
    /* Over so many taps of one channel, vectors along the image's rows do better. */
    MOST_SINGLE_TAPS = 16,
    /* On AVX2 a block is a few cache lines, too few for hardware to learn that a pixel goes on. */
    PREFETCHES_BLOCKS = F32_LANES == 8,
    PREFETCH_OUT_BYTES = 2048
};

/* Vectors that would pass the last of the `channels` step back to end there. */
INLINE void align_block(char *to, const char *pixels, tap_list rows, tap_list columns,
                        asz_dtype dtype, int vectors, int channels) {
    const ptrdiff_t step = (ptrdiff_t)LANES * dtype_size(dtype),
                    last = (ptrdiff_t)(channels - LANES) * dtype_size(dtype);
    vreal sum[BLOCK];
    UNROLL
    for (int v = 0; v < vectors; v++)
        sum[v] = v_zero();
    for (int r = 0; r < rows.count; r++) {
        for (int t = 0; t < columns.count; t++) {
            const char *const pixel = pixels + rows.offset[r] + columns.offset[t];
            const vreal weight = v_mul(v_set(rows.weight[r]), v_set(columns.weight[t]));
            UNROLL
            for (ptrdiff_t at = 0; PREFETCHES_BLOCKS && at < vectors * step; at += LINE_BYTES)
                prefetch(pixel + at, BLOCK * (size_t)step);
            UNROLL
            for (int v = 0; v < vectors; v++)
                sum[v] = v_fma(v_load_as(dtype, pixel + min64(v * step, last)), weight, sum[v]);
        }
    }
    UNROLL
    for (int v = 0; v < vectors; v++) {
        if (v * LANES % LINE_REALS == 0)
            prefetch(to + v * step, PREFETCH_OUT_BYTES);
        v_store_as(dtype, to + min64(v * step, last), sum[v]);
    }
}

/* Returns how many channels that covers: all but a last band that fills no vector. */
INLINE int align_blocks(const asz_roi_plan *plan, const box_tables *t, const box_strip *strip,
                        asz_dtype dtype) {
    const int all = (int)(strip->end_channel - strip->first_channel),
              channels = all % BAND < LANES ? all - all % BAND : all;
    const ptrdiff_t size = dtype_size(dtype);
    const char *const pixels = pixels_of(plan, strip->image, strip->first_channel);
    for (int row = 0; row < t->rows.bins; row++) {
        char *to = bins_of(plan, t, row, strip->first_channel);
        for (int bin = 0; bin < t->columns.bins; bin++, to += plan->bins.axis[0]) {
            const tap_list rows = taps_of_bin(&t->rows, row),
                           columns = taps_of_bin(&t->columns, bin);
            int c = 0;
            for (; c + BLOCK * LANES <= channels; c += BLOCK * LANES)
                align_block(to + c * size, pixels + c * size, rows, columns, dtype, BLOCK,
                            BLOCK * LANES);
            for (; c + BAND <= channels; c += BAND)
                align_block(to + c * size, pixels + c * size, rows, columns, dtype, VECTORS, BAND);
            if (VECTORS > 2 && channels - c > 2 * LANES)
                align_block(to + c * size, pixels + c * size, rows, columns, dtype, VECTORS,
                            channels - c);
            else if (c < channels)
                align_block(to + c * size, pixels + c * size, rows, columns, dtype, 2,
                            channels - c);
        }
    }
    return channels;
}

/* One channel of reals, a tap at a time. */
static NOINLINE void align_singly(const asz_roi_plan *plan, const box_tables *t, int64_t image) {
    const char *const pixels = pixels_of(plan, image, 0);
    for (int row = 0; row < t->rows.bins; row++) {
        const tap_list rows = taps_of_bin(&t->rows, row);
        char *to = bins_of(plan, t, row, 0);
        for (int bin = 0; bin < t->columns.bins; bin++, to += plan->bins.axis[0]) {
            const tap_list columns = taps_of_bin(&t->columns, bin);
            real sum = 0;
            for (int c = 0; c < columns.count; c++) {
                const char *const column = pixels + columns.offset[c];
                real of_column = 0;
                for (int r = 0; r < rows.count; r++)
                    of_column += rows.weight[r] * *(const real *)(column + rows.offset[r]);
                sum += columns.weight[c] * of_column;
            }
            *(real *)to = sum;
        }
    }
}

static int most_taps(const bin_table *table) {
    int most = is_in_pieces(table) ? TABLE_TAPS : 1;
    for (int bin = 0; bin < table->bins; bin++)
        most = (int)max64(most, taps_of_bin(table, bin).count);
    return most;
}

#endif
