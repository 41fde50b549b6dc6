/* The route "windows": its second pass takes a line's taps by permutations. */
#include "camera/planes.h"
#include "copy/rows.h"
#include "resize/window_band.h"
#include "vec/per_channel.h"

#if ISA_HAS(FEATURE_PERMUTE)
/* The line, what a window may read past it, and at the end the weights. */
enum { ROOM = RESIZE_LINE_REALS + 3 * LANES + WEIGHTS };

/* So many channels from the first, over and over. */
INLINE vreal channel_values(const asz_field *field, int64_t first, int channels, real otherwise) {
    if (!field->data || channels == 1)
        return v_set(channel_value(field, first, otherwise));
    real lanes[LANES];
    for (int i = 0; i < LANES; i++)
        lanes[i] = i < channels ? channel_value(field, first + i, otherwise) : lanes[i - channels];
    return v_load(lanes);
}

void KERNEL(asz_resize_windows)(const void *job, int64_t begin, int64_t end) {
    const asz_resize_plan *p = job;
    const int together = channels_together(p, p->layout);
    const line_pitches pitch = pitches_of(p, together);
    const bool is_direct = has_dense_reals(p, &p->out, p->layout);
    VEC_ALIGNED real line[ROOM] = {0}, results[RESULTS] = {0};
    band b;
    b.weights = line + ROOM - entries_of(p, p->band);
    asz_resize_item item = resize_item_at(p, begin);
    for (int64_t index = begin; index < end; index++, next_resize_item(p, &item)) {
        if (index == begin || item.band != b.index)
            weigh_band(&b, p, item.band);
        const vreal share = v_set(1 / sum_line(line, p, &item, b.first_pixel, b.pixels));
        blending how = {.rows = 1, .is_scaled = true, .gain = share};
        const int64_t first_channel = item.group * p->group;
        char *out = pixel_of(&p->out, item.image, first_channel, b.first_column, item.y, item.z);
        for (ptrdiff_t c = 0; c < channels_of(p, &item); c += together) {
            char *const plane = out + c * p->out.channel;
            real *to = results + (is_of_frame(p) ? c * WINDOW_FRAME_COLUMNS : 0);
            if (!is_of_frame(p)) {
                how.gain = v_mul(share, channel_values(&p->scale, first_channel + c, together, 1));
                how.bias = channel_values(&p->bias, first_channel + c, together, 0);
                to = is_direct ? (real *)plane : to;
            }
            how.row[0] = line + c * pitch.channel;
            blend_band(to, &b, &how, p);
            if (!is_of_frame(p) && !is_direct)
                store_row(p->out.dtype, plane, run_stride(&p->out, p->layout), results, b.results);
        }
        if (is_of_frame(p))
            store_as_rgb(&p->out, out, results, WINDOW_FRAME_COLUMNS, b.columns, &p->frame->colours,
                         &p->scale, &p->bias);
    }
}
#endif
