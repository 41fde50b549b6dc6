/* The route "reals" of asz_yuv_to_rgb: any layout and dtype. */
#include "camera/planes.h"

/* A build may compile every file for both types. */
#if !REAL_IS_F64
enum { CHUNK = IS_SCALAR ? 32 : 512, PITCH = CHUNK + 2 * LANES, ROWS_AHEAD = 2 };

static void convert_row(const asz_convert_plan *p, int64_t image, ptrdiff_t y, real *lines) {
    static const asz_field absent = {0};
    static const real one = 1;
    const asz_field *out = &p->out;
    for (int64_t x = 0; x < p->frame.size[0]; x += CHUNK) {
        const int pixels = (int)min64(p->frame.size[0] - x, CHUNK);
        sum_planes(lines, PITCH, &p->frame,
                   &(frame_stretch){image, x, pixels, 1, &y, &one, ROWS_AHEAD});
        char *const to =
            out->data + (ptrdiff_t)(image * out->batch + y * out->axis[1] + x * out->axis[0]);
        store_as_rgb(out, to, lines, PITCH, pixels, &p->frame.colours, &absent, &absent);
    }
}

void KERNEL(asz_convert_reals)(const void *job, int64_t begin, int64_t end) {
    const asz_convert_plan *p = job;
    VEC_ALIGNED real lines[3 * PITCH] = {0};
    for (int64_t item = begin; item < end; item++) {
        const row_pair rows = row_pair_at(&p->frame, item);
        for (int k = 0; k < rows.count; k++)
            convert_row(p, rows.image, (ptrdiff_t)rows.y + k, lines);
    }
}
#endif
