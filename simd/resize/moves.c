/* Nearest within one dtype, which only moves bytes. */
#include "resize/plan.h"
#include "vec/vec.h"

enum { TOGETHER = 8 };

INLINE void move_pixels(char *to, ptrdiff_t stride, const char *row, const ptrdiff_t *offsets,
                        int count, size_t bytes) {
    ptrdiff_t i = 0;
    for (; !IS_SCALAR && i + TOGETHER <= count; i += TOGETHER) {
        UNROLL
        for (ptrdiff_t j = 0; j < TOGETHER; j++, to += stride)
            memcpy(to, row + offsets[i + j], bytes);
    }
    for (; i < count; i++, to += stride)
        memcpy(to, row + offsets[i], bytes);
}

void KERNEL(asz_resize_moves)(const void *job, int64_t begin, int64_t end) {
    const asz_resize_plan *p = job;
    const asz_resize_axis *x = &p->axis[0];
    const ptrdiff_t bytes = (ptrdiff_t)p->group * dtype_size(p->out.dtype), stride = p->out.axis[0];
    const bool keeps_rows = x->inputs == x->outputs && p->input.axis[0] == bytes;
    ptrdiff_t offsets[MOVED_BAND];
    const char *last_row = NULL, *last_result = NULL;
    int64_t band = -1;
    int count = 0;
    asz_resize_item item = resize_item_at(p, begin);
    for (int64_t index = begin; index < end; index++, next_resize_item(p, &item)) {
        const int64_t column = item.band * MOVED_BAND, channel = item.group * p->group;
        if (item.band != band) {
            band = item.band, last_row = NULL;
            count = (int)min64(MOVED_BAND, x->outputs - column);
            asz_mixed position = position_of(x, column);
            for (int i = 0; i < count; i++, position = mixed_add(position, x->step, x->denominator))
                offsets[i] = (ptrdiff_t)(position.whole * p->input.axis[0]);
        }
        const char *row =
            pixel_of(&p->input, item.image, channel, 0, position_of(&p->axis[1], item.y).whole,
                     position_of(&p->axis[2], item.z).whole);
        char *to = pixel_of(&p->out, item.image, channel, column, item.y, item.z);
        const char *ready = keeps_rows        ? row + column * bytes
                            : row == last_row ? last_result
                                              : NULL;
        if (ready && stride == bytes)
            memcpy(to, ready, (size_t)(count * bytes));
        else if (bytes == 1)
            move_pixels(to, stride, row, offsets, count, 1);
        else if (bytes == 2)
            move_pixels(to, stride, row, offsets, count, 2);
        else if (bytes == 3)
            move_pixels(to, stride, row, offsets, count, 3);
        else if (bytes == 4)
            move_pixels(to, stride, row, offsets, count, 4);
        else if (!IS_SCALAR && bytes == 8)
            move_pixels(to, stride, row, offsets, count, 8);
        else if (!IS_SCALAR && bytes == 12)
            move_pixels(to, stride, row, offsets, count, 12);
        else if (!IS_SCALAR && bytes == 16)
            move_pixels(to, stride, row, offsets, count, 16);
        else
            move_pixels(to, stride, row, offsets, count, (size_t)bytes);
        last_row = row, last_result = to;
    }
}
