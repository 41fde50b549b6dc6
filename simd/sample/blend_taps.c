/* Blending tap by tap: interleaved and strided images, and the edges of every image. */
#include "sample/blend.h"

typedef enum {
    READ_PIXEL,    /* all channels of a tap with one load a lane */
    READ_CHANNELS, /* one load for each */
    READ_EXACTLY   /* the same, and not a byte beside them */
} reading;

INLINE void read_tap(const channel_group *g, asz_dtype dtype, reading how, const char *base,
                     lane_offsets at, vreal value[CHANNEL_GROUP]) {
    if (how == READ_PIXEL) {
        gather_run(dtype, base, at, CHANNEL_GROUP, value);
        return;
    }
    for (int c = 0; c < g->channels; c++) {
        const char *channel = base + c * g->plan->image.channel;
        vreal run[4];
        if (how == READ_EXACTLY)
            run[0] = v_gather_as(dtype, channel, at);
        else
            gather_run(dtype, channel, at, 1, run);
        value[c] = run[0];
    }
}

INLINE void blend_vector(const channel_group *g, int i, stencil s, const sample_edge *edge,
                         asz_dtype dtype, reading how) {
    tap_set f;
    find_taps(&f, s, g->plan, g->packet, i, edge);
    const vreal start = s.edge ? fill_share(&f, s, NUMBER(g->plan->fill)) : v_set((real)-0.0);
    vreal sum[CHANNEL_GROUP] = {start, start, start, start},
          value[CHANNEL_GROUP] = {start, start, start, start};
    FOR_EACH_TAP(t, s) {
        if (is_idle(&f, s, t))
            continue;
        read_tap(g, dtype, how, g->image + tap_shift(&f, s, t), tap_offsets(&f, s, t), value);
        const vreal weight = tap_weight(&f, s, t);
        UNROLL
        for (int c = 0; c < CHANNEL_GROUP; c++) {
            const vreal with_tap = v_fma(value[c], weight, sum[c]);
            sum[c] =
                v_settled(s.edge ? v_select(tap_present(&f, s, t), with_tap, sum[c]) : with_tap);
        }
    }
    UNROLL
    for (int c = 0; c < CHANNEL_GROUP; c++)
        if (c < g->channels)
            v_store(g->rows + c * g->pitch + i, sum[c]);
}

INLINE void blend_points(const channel_group *group, int begin, int end, stencil s, asz_dtype dtype,
                         reading how) {
    const channel_group g = *group;
    const size_t next_row = g.plan->next_row;
    for (int i = begin; i < end; i += LANES) {
        UNROLL
        for (int lane = 0; lane < LANES; lane += 4)
            prefetch(g.image, next_row + (size_t)g.packet->offset[i + lane]);
        blend_vector(&g, i, s, NULL, dtype, how);
    }
}

INLINE void blend_pixels(const channel_group *group, int begin, int end, asz_dtype dtype) {
    if (is_linear(group->plan, 2))
        blend_points(group, begin, end, linear_stencil(2, false), dtype, READ_PIXEL);
    else if (group->plan->taps == 1)
        blend_points(group, begin, end, (stencil){2, 1, 1, 1, false}, dtype, READ_PIXEL);
    else
        blend_points(group, begin, end, any_stencil(group->plan, false), dtype, READ_PIXEL);
}

#if !REAL_IS_F64
/* The camera's case. Both taps of a row of u8 pixels lie within 8 bytes, so one load takes them. */
INLINE void blend_u8_pixels(const channel_group *group, int begin, int end, int channels,
                            int pixel_bytes) {
    const channel_group g = *group;
    const ptrdiff_t row_stride = g.plan->image.axis[1];
    const size_t next_row = g.plan->next_row;
    for (int i = begin; i < end; i += LANES) {
        prefetch(g.image, next_row + (size_t)g.packet->offset[i]);
        tap_set f;
        find_taps(&f, linear_stencil(2, false), g.plan, g.packet, i, NULL);
        vint words[2][2];
        vi_gather2(g.image, offsets_load(f.offset), words[0]);
        vi_gather2(opaque(g.image + row_stride), offsets_load(f.offset), words[1]);
        UNROLL
        for (int c = 0; c < channels; c++) {
            vreal value[4], weight[4];
            UNROLL
            for (int t = 0; t < 4; t++) {
                const int byte = c + t % 2 * pixel_bytes;
                value[t] = v_unpack(ASZ_U8, words[t / 2][byte / 4], byte % 4);
                weight[t] = tap_weight(&f, linear_stencil(2, false), t);
            }
            v_store(g.rows + c * g.pitch + i, weighted_sum(4, value, weight));
        }
    }
}
#endif

void KERNEL(asz_blend_taps)(const channel_group *group, int begin, int end) {
    const asz_sample_plan *plan = group->plan;
    const asz_dtype dtype = plan->image.dtype;
    if (plan->fetch != FETCH_PIXELS)
        blend_points(group, begin, end, any_stencil(plan, false), dtype, READ_CHANNELS);
    else if (REAL_IS_F64 || dtype == ASZ_F32)
        blend_pixels(group, begin, end, REAL_DTYPE);
#if !REAL_IS_F64
    else if (!dtype_is(dtype, ASZ_U8))
        blend_pixels(group, begin, end, dtype);
    else if (is_linear(plan, 2) && plan->channels == 3 && plan->image.axis[0] == 3)
        blend_u8_pixels(group, begin, end, 3, 3);
    else if (is_linear(plan, 2) && plan->channels == 4 && plan->image.axis[0] == 4)
        blend_u8_pixels(group, begin, end, 4, 4);
    else
        blend_pixels(group, begin, end, ASZ_U8);
#endif
}

void KERNEL(asz_blend_edge)(const channel_group *group, int i) {
    const asz_sample_plan *plan = group->plan;
    sample_edge edge;
    if (!resolve_edge(plan, group->packet, i, &edge)) {
        for (int c = 0; c < group->channels; c++)
            v_store(group->rows + c * group->pitch + i, v_set(NUMBER(plan->fill)));
        return;
    }
    const reading how = !edge.may_overread            ? READ_EXACTLY
                        : plan->fetch == FETCH_PIXELS ? READ_PIXEL
                                                      : READ_CHANNELS;
    if (is_linear(plan, 2) && how == READ_CHANNELS && plan->image.dtype == REAL_DTYPE)
        blend_vector(group, i, linear_stencil(2, true), &edge, REAL_DTYPE, READ_CHANNELS);
    else if (!IS_SCALAR && plan->points.dims == 2 && plan->taps == 4 && how == READ_CHANNELS &&
             plan->image.dtype == REAL_DTYPE)
        blend_vector(group, i, (stencil){2, 4, 16, 4, true}, &edge, REAL_DTYPE, READ_CHANNELS);
    else
        blend_vector(group, i, any_stencil(plan, true), &edge, plan->image.dtype, how);
}
