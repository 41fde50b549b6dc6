/* The gradient of RoI align: each step of the forward pass, turned round. */
#include "detection/tile.h"

typedef void spread_fn(band *gradient, const tile_taps *tile);

static void spread_across(band *gradient, const tile_taps *tile) {
    const ptrdiff_t stride = tile->plan->image.channel;
    for (int bin = 0; bin < tile->columns->bins; bin++) {
        const tap_list columns = taps_of_bin(tile->columns, bin);
        for (int r = 0; r < tile->rows.count; r++)
            for (int t = 0; t < columns.count; t++)
                add_to_pixel(tile->pixels + tile->rows.offset[r] + columns.offset[t], stride,
                             tile->rows.weight[r] * columns.weight[t], gradient[bin],
                             tile->channels);
    }
}

#if !IS_SCALAR
static void spread_run(band *turned, const tile_taps *tile, char *run) {
    const int channels = tile->channels;
    const ptrdiff_t plane = tile->plan->image.channel;
    const tap_list rows = tile->rows;
    for (int c = 0; c < channels; c += 4) {
        vreal of_channel[4];
        v_gather4((const char *)(turned[0] + c), offsets_every(sizeof *turned), of_channel);
        for (int r = 0; r < rows.count; r++) {
            char *const row = run + c * plane + rows.offset[r];
            const vreal weight = v_set(rows.weight[r]);
            UNROLL
            for (int i = 0; i < 4; i++) {
                if (c + i < channels) {
                    real *const to = (real *)(row + i * plane);
                    v_store(to, v_fma(of_channel[i], weight, v_load(to)));
                }
            }
        }
    }
}

static void spread_runs(band *gradient, const tile_taps *tile) {
    const int channels = whole_vectors((tile->channels + 3) / 4 * 4);
    VEC_ALIGNED band turned[LANES];
    run_tap tap;
    for (run_walk walk = runs_of(tile->plan, tile->columns, REAL_DTYPE, LANES); next_run(&walk);) {
        for (int column = 0; column < LANES; column++)
            clear_channels(turned[column], channels);
        while (next_in_run(&walk, &tap))
            add_to_band(turned[tap.column], tap.weight, gradient[tap.bin], channels);
        spread_run(turned, tile, tile->pixels + walk.start);
    }
}
#endif

static void load_tile(band *gradient, const asz_field *grad_out, const char *from, int bins,
                      int channels) {
    int done = 0;
    for (; moves_in_fours(grad_out, bins) && done + LANES <= channels; done += LANES) {
        for (int next = 0; next < bins; next += 4) {
            const ptrdiff_t bin = (ptrdiff_t)min64(next, bins - 4);
            vreal four[4];
            v_gather4(opaque(from + done * grad_out->channel + bin * REAL_SIZE),
                      offsets_every(grad_out->channel), four);
            UNROLL
            for (int i = 0; i < 4; i++)
                v_store(gradient[bin + i] + done, four[i]);
        }
    }
    for (int bin = 0; bin < bins && done < channels; bin++)
        load_channels(gradient[bin] + done, REAL_DTYPE,
                      from + bin * grad_out->axis[0] + done * grad_out->channel, grad_out->channel,
                      channels - done);
}

/* What a thread may add to, in one image. */
typedef struct {
    int64_t image, first_channel, end_channel;
    offset_range rows;
} territory;

INLINE tap_list rows_within(tap_list rows, offset_range own) {
    while (rows.count > 0 && !is_in_range(own, rows.offset[0]))
        rows.offset++, rows.weight++, rows.count--;
    while (rows.count > 0 && !is_in_range(own, rows.offset[rows.count - 1]))
        rows.count--;
    return rows;
}

static void spread_row(const asz_roi_plan *plan, box_tables *t, int row, const territory *own,
                       band *gradient, spread_fn *spread) {
    do {
        tile_taps tile = {plan, &t->columns,
                          .rows = rows_within(taps_of_bin(&t->rows, row), own->rows)};
        for (int64_t channel = own->first_channel;
             channel < own->end_channel && tile.rows.count > 0; channel += BAND) {
            tile.pixels = pixels_of(plan, own->image, channel);
            tile.channels = (int)min64(own->end_channel - channel, BAND);
            load_tile(gradient, &plan->bins, bins_of(plan, t, row, channel), t->columns.bins,
                      tile.channels);
            do
                spread(gradient, &tile);
            while (next_piece(plan, &t->columns));
        }
    } while (next_piece(plan, &t->rows));
}

/* Each pixel gets its terms in the order of the boxes, however the items are shared out. */
static void spread_items(const asz_roi_plan *plan, int64_t begin, int64_t end, spread_fn *spread) {
    const int64_t height = plan->size[1], all_rows = plan->batch * height;
    VEC_ALIGNED band gradient[TILE_BINS] = {{0}};
    box_tables t;
    open_tables(&t);
    for (int64_t item = begin; item < end; item++) {
        const int64_t first = item / plan->parts * plan->group,
                      top = part_start(all_rows, item % plan->parts, plan->parts),
                      bottom = part_start(all_rows, item % plan->parts + 1, plan->parts);
        for (int64_t box = 0; box < plan->box_count; box++) {
            const int64_t image = image_of(plan, box), from = max64(top - image * height, 0),
                          to = min64(bottom - max64(image, 0) * height, height);
            if (image < 0 || from >= to)
                continue;
            const territory own = {image, first, min64(first + plan->group, plan->channels),
                                   offsets_between(from, to, plan->image.axis[1])};
            for (start_bins(&t.rows, box, 0, plan->bin_count[1]); next_bins(plan, &t.rows);)
                for (start_bins(&t.columns, box, 0, plan->bin_count[0]);
                     next_bins(plan, &t.columns);)
                    for (int row = 0; row < t.rows.bins; row++)
                        spread_row(plan, &t, row, &own, gradient, spread);
        }
    }
}

void KERNEL(asz_roi_backward_across)(const void *job, int64_t begin, int64_t end) {
    spread_items(job, begin, end, spread_across);
}

#if !IS_SCALAR
void KERNEL(asz_roi_backward_runs)(const void *job, int64_t begin, int64_t end) {
    spread_items(job, begin, end, spread_runs);
}
#endif
