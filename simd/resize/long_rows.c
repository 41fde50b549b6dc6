/* The second pass for any number of taps: one column at a time, and its line in pieces. */
#include "camera/colour.h"
#include "copy/rows.h"
#include "resize/line.h"
#include "vec/compensated.h"
#include "vec/per_channel.h"

enum { PLAIN_TAPS = 32 };

/* Adds so many of a column's taps to each channel's total, and their weights to the last total. */
static void add_taps(compensated totals[RESIZE_GROUP + 1], const real *pixels, line_pitches pitch,
                     int channels, const asz_resize_axis *x, const footprint *f, int64_t first,
                     int count) {
    real sums[RESIZE_GROUP] = {0}, weights = 0;
    for (int k = 0; k < count; k++) {
        const real weight = tap_weight(x, f, first + k);
        weights += weight;
        for (int c = 0; c < channels && weight != 0; c++)
            sums[c] += weight * pixels[pitch.first + k * pitch.pixel + c * pitch.channel];
    }
    for (int c = 0; c < channels; c++)
        add_compensated(&totals[c], sums[c]);
    add_compensated(&totals[RESIZE_GROUP], weights);
}

static void convert_one(const asz_colour_matrix *colours, real channels[3]) {
    vreal pixel[3] = {v_set(channels[0]), v_set(channels[1]), v_set(channels[2])};
    convert_pixel(colours, pixel);
    for (int c = 0; c < 3; c++)
        v_store_n(channels + c, pixel[c], 1);
}

void KERNEL(asz_resize_long_rows)(const void *job, int64_t begin, int64_t end) {
    const asz_resize_plan *p = job;
    const asz_resize_axis *x = &p->axis[0];
    VEC_ALIGNED real line[RESIZE_LINE_REALS] = {0};
    asz_resize_item item = resize_item_at(p, begin);
    for (int64_t index = begin; index < end; index++, next_resize_item(p, &item)) {
        const int channels = channels_of(p, &item);
        const line_pitches pitch = pitches_of(p, channels);
        const int piece = p->layout == LINE_PIXELS
                              ? p->line_reals / pitch.pixel
                              : plane_pixels(p, p->line_reals, (int)p->group, LANES);
        const footprint f = footprint_at(x, position_of(x, item.band));
        compensated totals[RESIZE_GROUP + 1] = {{0, 0}};
        real of_rows = 1;
        for (int64_t first = 0; first < f.count; first += piece) {
            const int pixels = (int)min64(piece, f.count - first);
            of_rows = sum_line(line, p, &item, f.first + first, pixels);
            for (int k = 0; k < pixels; k += PLAIN_TAPS)
                add_taps(totals, line + (ptrdiff_t)k * pitch.pixel, pitch, channels, x, &f,
                         first + k, (int)min64(PLAIN_TAPS, pixels - k));
        }
        const int64_t first_channel = item.group * p->group;
        const real weights = of_rows * compensated_value(totals[RESIZE_GROUP]);
        real results[RESIZE_GROUP + LANES] = {0};
        for (int c = 0; c < channels; c++)
            results[c] = compensated_value(totals[c]) / weights;
        if (is_of_frame(p))
            convert_one(&p->frame->colours, results);
        for (int c = 0; c < channels; c++)
            results[c] = results[c] * channel_value(&p->scale, first_channel + c, 1) +
                         channel_value(&p->bias, first_channel + c, 0);
        store_row(p->out.dtype,
                  pixel_of(&p->out, item.image, first_channel, item.band, item.y, item.z),
                  p->out.channel, results, channels);
    }
}
