/* The route "u8_pixels": bilinear sampling of a camera's RGB or RGBA frame. Both taps of a row lie
 * within 8 bytes, so one load takes them. */
#include "sample/blend.h"
#include "sample/byte_run.h"

/* Narrow dtypes have no f64 arithmetic, but a build may compile every file for both. */
#if !REAL_IS_F64
INLINE void blend_u8_pixels(const channel_group *group, int begin, int end, int channels) {
    const channel_group g = *group;
    const ptrdiff_t row_stride = g.plan->image.axis[1];
    const size_t next_row = g.plan->next_row;
    for (int i = begin; i < end; i += LANES) {
        prefetch(g.image, next_row + (size_t)g.packet->offset[i]);
        tap_set f;
        find_taps(&f, linear_stencil(2, false), g.plan, g.packet, i, NULL);
        const byte_run rows[2] = {
            read_bytes(g.image, offsets_load(f.offset), 8),
            read_bytes(opaque(g.image + row_stride), offsets_load(f.offset), 8)};
        UNROLL
        for (int c = 0; c < channels; c++) {
            vreal value[4], weight[4];
            UNROLL
            for (int t = 0; t < 4; t++) {
                value[t] = byte_of(&rows[t / 2], c + t % 2 * channels);
                weight[t] = tap_weight(&f, linear_stencil(2, false), t);
            }
            v_store(g.rows + c * g.pitch + i, weighted_sum(4, value, weight));
        }
    }
}

static void blend(const channel_group *group, int begin, int end) {
    if (group->channels == 3)
        blend_u8_pixels(group, begin, end, 3);
    else
        blend_u8_pixels(group, begin, end, 4);
}

void KERNEL(asz_sample_u8_pixels)(const void *plan, int64_t begin, int64_t end) {
    blend_strips(plan, begin, end, blend);
}
#endif
