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
    for (int r = 0; r < tile->rows.count; r++) {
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
        if (columns.count > 0 && whole == BAND)
            add_vectors(sums[bin], tile, dtype, columns, 0, VECTORS);
        else if (columns.count > 0)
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

static void add_across(band *sums, const tile_taps *tile) {
    const asz_field *image = &tile->plan->image;
    int done = 0;
    if (loads_vectors(image->dtype, image->channel))
        done = WITH_FLOAT_DTYPE(image->dtype, add_whole_vectors, sums, tile);
    for (; !IS_SCALAR && done < tile->channels; done += LANES)
        add_lanes(sums, tile, done);
}

/* ---- runs ---- */

#if !IS_SCALAR
/* Fills turned[column][channel]. */
INLINE void turn_run(real (*turned)[FOURS], const tile_taps *tile, asz_dtype dtype, const char *run,
                     int channels) {
    const ptrdiff_t plane = tile->plan->image.channel;
    for (int c = 0; c < channels; c += 4) {
        vreal of_channel[4];
        if (channels - c >= 4) {
            sum_taps(of_channel, 4, dtype, run + c * plane, plane, tile->rows);
        } else {
            UNROLL
            for (int i = 0; i < 4; i++)
                if (c + i < channels)
                    sum_taps(&of_channel[i], 1, dtype, run + (c + i) * plane, 0, tile->rows);
                else
                    of_channel[i] = v_zero();
        }
        v_store4(turned[0] + c, FOURS, of_channel);
    }
}

INLINE int add_runs_of(band *sums, const tile_taps *tile, asz_dtype dtype) {
    VEC_ALIGNED real turned[LANES][FOURS];
    if (tile->channels % FOURS != 0)
        clear_channels(turned[0], LANES * FOURS);
    for (int first = 0; first < tile->channels; first += FOURS) {
        const char *const planes = tile->pixels + first * tile->plan->image.channel;
        run_tap tap;
        for (run_walk walk = runs_of(tile, dtype); next_run(&walk);) {
            turn_run(turned, tile, dtype, planes + walk.start,
                     (int)min64(tile->channels - first, FOURS));
            while (next_in_run(&walk, &tap)) {
                UNROLL
                for (int c = 0; c < FOURS; c += LANES) {
                    real *const sum = sums[tap.bin] + first + c;
                    v_store(sum,
                            v_fma(v_load(turned[tap.column] + c), v_set(tap.weight), v_load(sum)));
                }
            }
        }
    }
    return tile->channels;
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
    for (int bin = 0; bin < bins && done < channels; bin++)
        store_pixel(out->dtype, to + bin * out->axis[0] + done * out->channel, out->channel,
                    sums[bin] + done, channels - done);
}

static void align_tile(const asz_roi_plan *plan, box_tables *t, int row, int64_t image,
                       int64_t channel, int channels, add_fn *add) {
    const int bins = t->columns.bins;
    const bool is_long = is_in_pieces(&t->columns) || is_in_pieces(&t->rows);
    VEC_ALIGNED band sums[TABLE_BINS], totals[TABLE_BINS];
    for (int bin = 0; bin < bins; bin++) {
        clear_channels(sums[bin], BAND);
        if (is_long)
            clear_channels(totals[bin], BAND);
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

static void align_items(const asz_roi_plan *plan, int64_t begin, int64_t end, add_fn *add) {
    const int64_t strips = ceil_div(plan->bin_count[1], STRIP_BINS),
                  groups = ceil_div(plan->channels, plan->group);
    box_tables t;
    open_tables(&t);
    for (int64_t item = begin; item < end; item++) {
        const int64_t top = item % strips * STRIP_BINS, rest = item / strips,
                      box = plan->boxes_inside ? rest % plan->box_count : rest / groups,
                      first = (plan->boxes_inside ? rest / plan->box_count : rest % groups) *
                              plan->group,
                      last = min64(first + plan->group, plan->channels),
                      image = max64(image_of(plan, box), 0);
        start_bins(&t.rows, box, top, min64(top + STRIP_BINS, plan->bin_count[1]));
        while (next_bins(plan, &t.rows))
            for (start_bins(&t.columns, box, 0, plan->bin_count[0]); next_bins(plan, &t.columns);)
                for (int row = 0; row < t.rows.bins; row++)
                    for (int64_t channel = first; channel < last; channel += BAND)
                        align_tile(plan, &t, row, image, channel, (int)min64(last - channel, BAND),
                                   add);
    }
}

void KERNEL(asz_roi_across)(const void *job, int64_t begin, int64_t end) {
    align_items(job, begin, end, add_across);
}

#if !IS_SCALAR
void KERNEL(asz_roi_runs)(const void *job, int64_t begin, int64_t end) {
    align_items(job, begin, end, add_runs);
}
#endif
