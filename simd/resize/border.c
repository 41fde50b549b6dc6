/* The border of a letterbox. */
#include "resize/colour.h"

/* Copies a run's first pixel of so many bytes to the rest. */
static void repeat_first(char *run, ptrdiff_t stride, ptrdiff_t bytes, int64_t count) {
    for (int64_t done = 1, more = 1; done < count; done += more) {
        more = stride == bytes ? min64(done, count - done) : 1;
        memcpy(run + done * stride, run, (size_t)(more * bytes));
    }
}

static void paint(const asz_border_plan *p, int64_t image, int64_t y, int64_t x, int64_t count) {
    const asz_resize_plan *picture = p->picture;
    const int64_t together = is_interleaved(&p->out) ? picture->channels : 1;
    for (int64_t first = 0; first < picture->channels && count > 0; first += together) {
        for (int64_t c = first; c < first + together; c++)
            set_colour(p->out.dtype, pixel_of(&p->out, image, c, x, y, 0), &p->colour,
                       &picture->scale, &picture->bias, c);
        repeat_first(pixel_of(&p->out, image, first, x, y, 0), p->out.axis[0],
                     (ptrdiff_t)together * dtype_size(p->out.dtype), count);
    }
}

void KERNEL(asz_resize_border)(const void *job, int64_t begin, int64_t end) {
    const asz_border_plan *p = job;
    const int64_t right = p->box.left + p->box.width;
    for (int64_t row = begin; row < end; row++) {
        const int64_t image = row / p->height, y = row % p->height;
        const bool has_picture = y >= p->box.top && y < p->box.top + p->box.height;
        paint(p, image, y, 0, has_picture ? p->box.left : p->width);
        if (has_picture)
            paint(p, image, y, right, p->width - right);
    }
}
