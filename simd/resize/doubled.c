/* The second pass for rows that double in length, as a network's do. Each pixel gives two outputs,
 * a quarter of a pixel to either side, so there is nothing to gather and no table of weights. */
#include "resize/line.h"
#include "vec/per_channel.h"

/* The line has a pixel before its first, and one after its last. */
INLINE void double_vector(real *out, const real *line, vreal near, vreal far, vreal bias) {
    const vreal own = v_fma(v_load(line), near, bias);
    v_store2(out, v_fma(v_load(line - 1), far, own), v_fma(v_load(line + 1), far, own));
}

static void double_line(real *out, const real *line, int pixels, real gain, real bias) {
    const vreal near = v_set((real)0.75 * gain), far = v_set((real)0.25 * gain);
    ptrdiff_t i = 0;
    for (; i + LANES <= pixels; i += LANES)
        double_vector(out + 2 * i, line + i, near, far, v_set(bias));
    if (i < pixels) {
        real last[2 * LANES];
        double_vector(last, line + i, near, far, v_set(bias));
        memcpy(out + 2 * i, last, (size_t)(pixels - i) * 2 * sizeof(real));
    }
}

void KERNEL(asz_resize_doubled)(const void *job, int64_t begin, int64_t end) {
    const asz_resize_plan *p = job;
    VEC_ALIGNED real room[LANES + RESIZE_LINE_REALS] = {0};
    const int pitch = pitches_of(p, 1).channel;
    const int64_t width = p->axis[0].inputs;
    asz_resize_item item = resize_item_at(p, begin);
    for (int64_t index = begin; index < end; index++, next_resize_item(p, &item)) {
        const int64_t x = item.band * p->band / 2, first_channel = item.group * p->group;
        const int pixels = (int)min64(p->band / 2, width - x), before = x > 0,
                  after = x + pixels < width;
        const real share =
            1 / sum_line(room + LANES, p, &item, x - before, before + pixels + after);
        for (ptrdiff_t c = 0; c < channels_of(p, &item); c++) {
            real *const line = room + LANES + c * pitch + before;
            if (!before)
                line[-1] = line[0];
            if (!after)
                line[pixels] = line[pixels - 1];
            double_line(
                (real *)pixel_of(&p->out, item.image, first_channel + c, 2 * x, item.y, item.z),
                line, pixels, share * channel_value(&p->scale, first_channel + c, 1),
                channel_value(&p->bias, first_channel + c, 0));
        }
    }
}
