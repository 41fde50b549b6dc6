/* Blending with a load for each tap: interleaved and strided images, and the edges of any image. */
#ifndef ASZ_SIMD_SAMPLE_TAP_BY_TAP_H
#define ASZ_SIMD_SAMPLE_TAP_BY_TAP_H

#include "sample/blend.h"

/* Neighbouring lanes mostly share a cache line. */
enum { LANES_PER_PREFETCH = 4 };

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

/* The group has at most so many channels. */
INLINE void blend_vector(const channel_group *g, int most, int i, stencil s,
                         const sample_edge *edge, asz_dtype dtype, reading how) {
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
        for (int c = 0; c < most; c++) {
            const vreal with_tap = v_fma(value[c], weight, sum[c]);
            sum[c] =
                v_settled(s.edge ? v_select(tap_counts(&f, s, t), with_tap, sum[c]) : with_tap);
        }
    }
    UNROLL
    for (int c = 0; c < most; c++)
        if (c < g->channels)
            v_store(g->rows + c * g->pitch + i, sum[c]);
}

INLINE void blend_points(const channel_group *group, int begin, int end, stencil s, asz_dtype dtype,
                         reading how) {
    const channel_group g = *group;
    const size_t next_row = g.plan->next_row;
    for (int i = begin; i < end; i += LANES) {
        UNROLL
        for (int lane = 0; lane < LANES; lane += LANES_PER_PREFETCH)
            prefetch(g.image, next_row + (size_t)g.packet->offset[i + lane]);
        blend_vector(&g, CHANNEL_GROUP, i, s, NULL, dtype, how);
    }
}

#endif
