/* The route "rows": a planar image, where each row of taps is one load a lane. With a plan that
 * allows windows, it is also the route "windows". */
#include "sample/blend.h"
#include "sample/window.h"

/* Where a vector's first taps are: in a window if there is one, and else each in its own place. */
typedef struct {
    const window *window;
    lane_offsets at;
} first_taps;

/* A window gives the same sums, bit for bit: it has one row more, and each lane takes its own. */
INLINE vreal blend_plane(asz_dtype dtype, int taps, const char *plane, ptrdiff_t row_stride,
                         first_taps first, const vreal *along_x, const vreal *along_y) {
    const bool windowed = HAS_WIDE_PERMUTE && first.window;
    vreal rows[5];
    UNROLL
    for (int y = 0; y < taps + windowed; y++) {
        vreal row[4];
        if (windowed)
            window_run(dtype, plane + y * row_stride, first.window, taps, row);
        else
            gather_run(dtype, plane + y * row_stride, first.at, taps, row);
        rows[y] = weighted_sum(taps, row, along_x);
    }
    UNROLL
    for (int y = 0; y < taps; y++)
        rows[y] = windowed ? v_select(first.window->lower, rows[y + 1], rows[y]) : rows[y];
    return weighted_sum(taps, rows, along_y);
}

INLINE void blend_vector(const channel_group *group, const asz_field *image, ptrdiff_t i,
                         first_taps first, size_t coming, asz_dtype dtype, int taps, int dims,
                         vreal weight[3][4]) {
    for (int c = 0; c < group->channels; c++) {
        const char *plane = group->image + c * image->channel;
        prefetch(plane, coming);
        vreal sample = blend_plane(dtype, taps, plane, image->axis[1], first, weight[0], weight[1]);
        if (dims == 3)
            sample = v_mul(sample, weight[2][0]);
        for (int z = 1; dims == 3 && z < taps; z++)
            sample = v_fma(blend_plane(dtype, taps, plane + z * image->axis[2], image->axis[1],
                                       first, weight[0], weight[1]),
                           weight[2][z], sample);
        v_store(group->rows + c * group->pitch + i, sample);
    }
}

INLINE void blend_channels(const channel_group *original, int channels, int begin, int end,
                           asz_dtype dtype, int taps, int dims) {
    channel_group group = *original;
    group.channels = channels;
    const asz_field image = group.plan->image;
    const size_t next_row = group.plan->next_row;
    for (ptrdiff_t i = begin; i < end; i += LANES) {
        const ptrdiff_t *const offset = group.packet->offset + i;
        vreal weight[3][4];
        UNROLL
        for (int a = 0; a < dims; a++)
            tap_weights(taps, taps > 1 ? v_load(NUMBER(group.packet->fraction)[a] + i) : v_zero(),
                        weight[a]);
        window w;
        if (find_window(&w, group.plan, offset, dtype, taps))
            blend_vector(&group, &image, i, (first_taps){.window = &w},
                         window_prefetch(&w, group.plan), dtype, taps, dims, weight);
        else
            blend_vector(&group, &image, i, (first_taps){.at = offsets_load(offset)},
                         next_row + (size_t)offset[0], dtype, taps, dims, weight);
    }
}

INLINE void blend_points(const channel_group *group, int begin, int end, asz_dtype dtype, int taps,
                         int dims) {
    if (taps <= 2 && group->channels == 1)
        blend_channels(group, 1, begin, end, dtype, taps, dims);
    else
        blend_channels(group, group->channels, begin, end, dtype, taps, dims);
}

INLINE void blend_dtype(const channel_group *group, int begin, int end, asz_dtype dtype) {
    const int taps = group->plan->taps;
    if (taps == 1) /* In 3D too: its one offset says it all. */
        blend_points(group, begin, end, dtype, 1, 2);
    else if (group->plan->points.dims == 2 && taps == 2)
        blend_points(group, begin, end, dtype, 2, 2);
    else if (group->plan->points.dims == 2)
        blend_points(group, begin, end, dtype, 4, 2);
    else if (taps == 2)
        blend_points(group, begin, end, dtype, 2, 3);
    else
        blend_points(group, begin, end, dtype, 4, 3);
}

static void blend_together(const channel_group *group, int begin, int end) {
    const asz_dtype dtype = group->plan->image.dtype;
    if (REAL_IS_F64 || dtype == ASZ_F32)
        blend_dtype(group, begin, end, REAL_DTYPE);
    else if (dtype_is(dtype, ASZ_U8))
        blend_dtype(group, begin, end, ASZ_U8);
    else if (dtype_is(dtype, ASZ_F16))
        blend_dtype(group, begin, end, ASZ_F16);
    else if (dtype_is(dtype, ASZ_BF16))
        blend_dtype(group, begin, end, ASZ_BF16);
    else if (dtype_is(dtype, ASZ_I8))
        blend_dtype(group, begin, end, ASZ_I8);
    else if (dtype_is(dtype, ASZ_U16))
        blend_dtype(group, begin, end, ASZ_U16);
    else if (dtype_is(dtype, ASZ_I16))
        blend_dtype(group, begin, end, ASZ_I16);
}

/* Points that cut steeply across long rows each touch lines of their own, and those of several
 * planes would push one another out of the cache. */
static void blend(const channel_group *group, int begin, int end) {
    if (IS_SCALAR || !is_steep(group->plan, group->packet, begin, end)) {
        blend_together(group, begin, end);
        return;
    }
    channel_group one = *group;
    one.channels = 1;
    for (int c = 0; c < group->channels; c++) {
        one.image = group->image + c * group->plan->image.channel;
        one.rows = group->rows + c * group->pitch;
        blend_together(&one, begin, end);
    }
}

void KERNEL(asz_sample_rows)(const void *plan, int64_t begin, int64_t end) {
    blend_strips(plan, begin, end, blend);
}
