/* RoI align's walk over its items, boxes and tiles. */
#include "detection/roi_across.h"
#include "detection/roi_runs.h"
#include "detection/roi_small_bins.h"
#include "vec/compensated.h"

typedef void add_fn(band *sums, const tile_taps *tile);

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

INLINE bool has_at_most(const box_tables *t, int taps) {
    return most_taps(&t->rows) * most_taps(&t->columns) <= taps;
}

/* The bins that the two tables hold. */
static NOINLINE void align_tiles(const asz_roi_plan *plan, box_tables *t, const box_strip *strip,
                                 add_fn *add) {
    const asz_dtype dtype = plan->image.dtype;
    int64_t first = strip->first_channel;
    if (!IS_SCALAR && dtype == REAL_DTYPE && plan->channels == 1 &&
        has_at_most(t, MOST_SINGLE_TAPS)) {
        align_singly(plan, t, strip->image);
        return;
    }
    if (!IS_SCALAR && loads_vectors(dtype, plan->image.channel) &&
        loads_vectors(dtype, plan->bins.channel) && has_at_most(t, PLAIN_TAPS))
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
