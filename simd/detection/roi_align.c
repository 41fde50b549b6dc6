#include "detection/tile.h"
#include "vec/compensated.h"

typedef void add_fn(band *sums, const tile_taps *tile);

/* ---- across ---- */

INLINE void add_vectors(real *sums, const tile_taps *tile, asz_dtype dtype, tap_list columns,
                        int channel, int vectors) {
    const ptrdiff_t stride = tile->plan->image.channel;
    vreal sum[VECTORS], of_row[VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++)
        sum[v] = v_load(sums + channel + (ptrdiff_t)v * LANES);
    for (int r = 0; r < tile->rows.count && columns.count > 0; r++) {
        sum_taps(of_row, vectors, dtype, tile->pixels + channel * stride + tile->rows.offset[r],
                 vector_step(dtype, stride), columns);
        UNROLL
        for (int v = 0; v < vectors; v++)
            sum[v] = v_fma(of_row[v], v_set(tile->rows.weight[r]), sum[v]);
    }
    UNROLL
    for (int v = 0; v < vectors; v++)
        v_store(sums + channel + (ptrdiff_t)v * LANES, sum[v]);
}

/* Returns how many channels that covers. */
INLINE int add_whole_vectors(band *sums, const tile_taps *tile, asz_dtype dtype) {
    const int whole = tile->channels / LANES * LANES;
    for (int bin = 0; bin < tile->columns->bins; bin++) {
        const tap_list columns = taps_of_bin(tile->columns, bin);
        if (whole == BAND)
            add_vectors(sums[bin], tile, dtype, columns, 0, VECTORS);
        else
            for (int channel = 0; channel < whole; channel += LANES)
                add_vectors(sums[bin], tile, dtype, columns, channel, 1);
    }
    return whole;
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

/* ---- Small bins between two interleaved tensors go from the registers straight to out. ---- */

enum {
    BLOCK = TRAIT(REGISTERS, ASZ_KERNEL_ISA) / 2, /* vectors */
    /* One plain sum of so many taps keeps the error bound. */
    PLAIN_TAPS = 49,
    PREFETCH_OUT_BYTES = 2048
};

INLINE void align_block(char *to, const char *pixels, tap_list rows, tap_list columns,
                        asz_dtype dtype, int vectors) {
    const ptrdiff_t step = (ptrdiff_t)LANES * dtype_size(dtype);
    vreal sum[BLOCK];
    UNROLL
    for (int v = 0; v < vectors; v++)
        sum[v] = v_zero();
    for (int r = 0; r < rows.count; r++) {
        for (int t = 0; t < columns.count; t++) {
            const char *const pixel = pixels + rows.offset[r] + columns.offset[t];
            const vreal weight = v_mul(v_set(rows.weight[r]), v_set(columns.weight[t]));
            UNROLL
            for (int v = 0; v < vectors; v++)
                sum[v] = v_fma(v_load_as(dtype, pixel + v * step), weight, sum[v]);
        }
    }
    UNROLL
    for (int v = 0; v < vectors; v++) {
        if (v * LANES % LINE_REALS == 0)
            prefetch(to + v * step, PREFETCH_OUT_BYTES);
        v_store_as(dtype, to + v * step, sum[v]);
    }
}

/* Returns how many channels that covers. */
INLINE int align_blocks(const asz_roi_plan *plan, const box_tables *t, const box_strip *strip,
                        asz_dtype dtype) {
    const int channels = (int)(strip->end_channel - strip->first_channel) / BAND * BAND;
    const ptrdiff_t size = dtype_size(dtype);
    const char *const pixels = pixels_of(plan, strip->image, strip->first_channel);
    for (int row = 0; row < t->rows.bins; row++) {
        char *to = bins_of(plan, t, row, strip->first_channel);
        for (int bin = 0; bin < t->columns.bins; bin++, to += plan->bins.axis[0]) {
            const tap_list rows = taps_of_bin(&t->rows, row),
                           columns = taps_of_bin(&t->columns, bin);
            int c = 0;
            for (; c + BLOCK * LANES <= channels; c += BLOCK * LANES)
                align_block(to + c * size, pixels + c * size, rows, columns, dtype, BLOCK);
            for (; c < channels; c += BAND)
                align_block(to + c * size, pixels + c * size, rows, columns, dtype, VECTORS);
        }
    }
    return channels;
}

static int most_taps(const bin_table *table) {
    int most = is_in_pieces(table) ? TABLE_TAPS : 1;
    for (int bin = 0; bin < table->bins; bin++)
        most = (int)max64(most, taps_of_bin(table, bin).count);
    return most;
}

/* ---- runs ---- */

#if !IS_SCALAR
/* Fills turned[column][channel]. */
INLINE void turn_run(band *turned, const tile_taps *tile, asz_dtype dtype, const char *run) {
    const ptrdiff_t plane = tile->plan->image.channel;
    const tap_list rows = tile->rows;
    const int channels = tile->channels;
    vreal four[4];
    int c = 0;
    for (; c + 4 <= channels; c += 4) {
        sum_taps(four, 4, dtype, run + c * plane, plane, rows);
        v_store4(turned[0] + c, BAND, four);
    }
    if (c == channels)
        return;
    UNROLL
    for (int i = 0; i < 4; i++)
        if (c + i < channels)
            sum_taps(&four[i], 1, dtype, run + (c + i) * plane, 0, rows);
        else
            four[i] = v_zero();
    v_store4(turned[0] + c, BAND, four);
}

INLINE int add_runs_of(band *sums, const tile_taps *tile, asz_dtype dtype) {
    const int channels = whole_vectors(tile->channels);
    VEC_ALIGNED band turned[LANES];
    for (int column = 0; column < LANES && channels > tile->channels; column++)
        v_store(turned[column] + channels - LANES, v_zero());
    run_tap tap;
    for (run_walk walk = runs_of(tile->plan, tile->columns, dtype, LANES); next_run(&walk);) {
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

/* ---- both ---- */

static void store_tile(const asz_field *out, char *to, band *sums, int bins, int channels) {
    int done = 0;
    for (; moves_in_fours(out, bins) && done + LANES <= channels; done += LANES) {
        for (int next = 0; next < bins; next += 4) {
            const ptrdiff_t bin = (ptrdiff_t)min64(next, bins - 4);
            const vreal four[4] = {v_load(sums[bin] + done), v_load(sums[bin + 1] + done),
                                   v_load(sums[bin + 2] + done), v_load(sums[bin + 3] + done)};
            v_store4((real *)(to + done * out->channel) + bin, out->channel / REAL_SIZE, four);
        }
    }
    if (!IS_SCALAR && out->dtype == REAL_DTYPE && channels - done <= LANES / 2)
        for (; done < channels; done++)
            for (int bin = 0; bin < bins; bin++)
                *(real *)(to + bin * out->axis[0] + done * out->channel) = sums[bin][done];
    for (int bin = 0; bin < bins && done < channels; bin++)
        store_pixel(out->dtype, to + bin * out->axis[0] + done * out->channel, out->channel,
                    sums[bin] + done, channels - done);
}

static void align_tile(const asz_roi_plan *plan, box_tables *t, int row, int64_t image,
                       int64_t channel, int channels, add_fn *add) {
    const int bins = t->columns.bins;
    const bool is_long = is_in_pieces(&t->columns) || is_in_pieces(&t->rows);
    VEC_ALIGNED band sums[TILE_BINS], totals[TILE_BINS];
    for (int bin = 0; bin < bins; bin++) {
        clear_channels(sums[bin], channels);
        if (is_long)
            clear_channels(totals[bin], channels);
    }
    tile_taps tile = {plan, &t->columns, .pixels = pixels_of(plan, image, channel), channels};
    do {
        do {
            tile.rows = taps_of_bin(&t->rows, row);
            if (tile.rows.count > 0)
                add(sums, &tile);
            for (int bin = 0; is_long && bin < bins; bin++)
                carry_row(totals[bin], sums[bin], channels);
        } while (next_piece(plan, &t->columns));
    } while (next_piece(plan, &t->rows));
    store_tile(&plan->bins, bins_of(plan, t, row, channel), is_long ? totals : sums, bins,
               channels);
}

/* The bins that the two tables hold. */
static NOINLINE void align_tiles(const asz_roi_plan *plan, box_tables *t, const box_strip *strip,
                                 add_fn *add) {
    const asz_dtype dtype = plan->image.dtype;
    int64_t first = strip->first_channel;
    if (!IS_SCALAR && loads_vectors(dtype, plan->image.channel) &&
        loads_vectors(dtype, plan->bins.channel) &&
        most_taps(&t->rows) * most_taps(&t->columns) <= PLAIN_TAPS)
        first += WITH_FLOAT_DTYPE(dtype, align_blocks, plan, t, strip);
    for (int row = 0; row < t->rows.bins; row++)
        for (int64_t channel = first; channel < strip->end_channel; channel += BAND)
            align_tile(plan, t, row, strip->image, channel,
                       (int)min64(strip->end_channel - channel, BAND), add);
}

static void align_items(const asz_roi_plan *plan, int64_t begin, int64_t end, add_fn *add,
                        bool in_windows) {
    const int64_t strips = ceil_div(plan->bin_count[1], STRIP_BINS),
                  groups = ceil_div(plan->channels, plan->group);
    box_tables t;
    open_tables(&t);
    for (int64_t item = begin; item < end; item++) {
        const int64_t top = item % strips * STRIP_BINS, rest = item / strips,
                      box = plan->boxes_inside ? rest % plan->box_count : rest / groups,
                      first = (plan->boxes_inside ? rest / plan->box_count : rest % groups) *
                              plan->group;
        const box_strip strip = {max64(image_of(plan, box), 0), first,
                                 min64(first + plan->group, plan->channels)};
        start_bins(&t.rows, box, top, min64(top + STRIP_BINS, plan->bin_count[1]));
        while (next_bins(plan, &t.rows)) {
            start_bins(&t.columns, box, 0, plan->bin_count[0]);
#if HAS_WIDE_PERMUTE
            if (in_windows)
                KERNEL(asz_align_in_windows)(plan, &t, &strip);
#endif
            while (next_bins(plan, &t.columns))
                align_tiles(plan, &t, &strip, add);
        }
    }
    (void)in_windows;
}

void KERNEL(asz_roi_across)(const void *job, int64_t begin, int64_t end) {
    align_items(job, begin, end, add_across, false);
}

#if !IS_SCALAR
void KERNEL(asz_roi_runs)(const void *job, int64_t begin, int64_t end) {
    align_items(job, begin, end, add_runs, false);
}

void KERNEL(asz_roi_windows)(const void *job, int64_t begin, int64_t end) {
    align_items(job, begin, end, add_runs, true);
}
#endif
