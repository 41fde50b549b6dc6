/* Inner points of planar images: each row of taps is one load a lane. */
#include "sample/blend.h"
#include "sample/window.h"

INLINE vreal blend_plane(asz_dtype dtype, int taps, const char *plane, ptrdiff_t row_stride,
                         places at, const vreal *along_x, const vreal *along_y) {
    vreal rows[4];
    UNROLL
    for (int y = 0; y < taps; y++) {
        vreal row[4];
        gather_run(dtype, plane + y * row_stride, at, taps, row);
        rows[y] = weighted_sum(taps, row, along_x);
    }
    return weighted_sum(taps, rows, along_y);
}

#ifdef HAS_WIDE_PERMUTE
/* The same sums, bit for bit. Each lane then takes the rows that are its own. */
INLINE vreal blend_window(asz_dtype dtype, int taps, const char *plane, ptrdiff_t row_stride,
                          const window *w, const vreal *along_x, const vreal *along_y) {
    vreal rows[5];
    UNROLL
    for (int y = 0; y <= taps; y++) {
        vreal row[4];
        window_run(dtype, plane + y * row_stride, w, taps, row);
        rows[y] = weighted_sum(taps, row, along_x);
    }
    UNROLL
    for (int y = 0; y < taps; y++)
        rows[y] = v_select(w->lower, rows[y + 1], rows[y]);
    return weighted_sum(taps, rows, along_y);
}
#endif

INLINE void blend_channels(const channel_group *group, int channels, int begin, int end,
                           asz_dtype dtype, int taps, int dims) {
    const sample_tile *tile = group->tile;
    const ptrdiff_t channel_stride = group->plan->image.channel, pitch = group->pitch;
    const ptrdiff_t row_stride = group->plan->image.axis[1],
                    plane_stride = group->plan->image.axis[2];
    const size_t next_row = group->plan->next_row;
    const char *const images = group->image;
    real *const rows = group->rows;
    for (ptrdiff_t i = begin; i < end; i += LANES) {
        vreal weight[3][4];
        UNROLL
        for (int a = 0; a < dims; a++)
            tap_weights(taps, taps > 1 ? v_load(NUMBER(tile->fraction)[a] + i) : v_zero(),
                        weight[a]);

#ifdef HAS_WIDE_PERMUTE
        window w;
        if (find_window(&w, group->plan, tile->offset + i, dtype, taps)) {
            for (int c = 0; c < channels; c++) {
                const char *image = images + c * channel_stride;
                prefetch(image, next_row + (size_t)(w.corner + row_stride + 64));
                vreal sample =
                    blend_window(dtype, taps, image, row_stride, &w, weight[0], weight[1]);
                if (dims == 3)
                    sample = v_mul(sample, weight[2][0]);
                for (int z = 1; dims == 3 && z < taps; z++)
                    sample = v_fma(blend_window(dtype, taps, image + z * plane_stride, row_stride,
                                                &w, weight[0], weight[1]),
                                   weight[2][z], sample);
                v_store(rows + c * pitch + i, sample);
            }
            continue;
        }
#endif
        const places at = places_load(tile->offset + i);
        for (int c = 0; c < channels; c++) {
            const char *image = images + c * channel_stride;
            prefetch(image, next_row + (size_t)at.lane[0]);
            vreal sample = blend_plane(dtype, taps, image, row_stride, at, weight[0], weight[1]);
            if (dims == 3)
                sample = v_mul(sample, weight[2][0]);
            for (int z = 1; dims == 3 && z < taps; z++)
                sample = v_fma(blend_plane(dtype, taps, image + z * plane_stride, row_stride, at,
                                           weight[0], weight[1]),
                               weight[2][z], sample);
            v_store(rows + c * pitch + i, sample);
        }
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

void KERNEL(asz_blend_rows)(const channel_group *group, int begin, int end) {
    const asz_dtype dtype = group->plan->image.dtype;
    if (REAL_IS_F64 || dtype == ASZ_F32)
        blend_dtype(group, begin, end, REAL_DTYPE);
    else if (dtype_is(dtype, ASZ_U8))
        blend_dtype(group, begin, end, ASZ_U8);
    else if (dtype_is(dtype, ASZ_F16))
        blend_dtype(group, begin, end, ASZ_F16);
    else if (dtype_is(dtype, ASZ_BF16))
        blend_dtype(group, begin, end, ASZ_BF16);
    else if (dtype_is(dtype, ASZ_U16))
        blend_dtype(group, begin, end, ASZ_U16);
    else if (dtype_is(dtype, ASZ_I16))
        blend_dtype(group, begin, end, ASZ_I16);
}
