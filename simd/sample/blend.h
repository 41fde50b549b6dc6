/* The fetch-and-blend stage of the forward call. */
#ifndef ASZ_SIMD_SAMPLE_BLEND_H
#define ASZ_SIMD_SAMPLE_BLEND_H

#include "sample/taps.h"

/* Up to CHANNEL_GROUP channels of one packet, each blended into a row of reals, whole vectors at a
 * time. */
typedef struct {
    const asz_sample_plan *plan;
    const sample_packet *packet;
    const char *image; /* at the first of the channels */
    int channels;
    real *rows;
    ptrdiff_t pitch;
} channel_group;

/* A route's own part: it blends the inner points [begin, end). */
typedef void blend_fn(const channel_group *group, int begin, int end);

/* Takes strips [begin, end) through every stage, with vectors along the points. */
void KERNEL(asz_blend_strips)(const asz_sample_plan *plan, int64_t begin, int64_t end,
                              blend_fn *blend);

/* Blends all of a group's points, inner or not. */
void KERNEL(asz_blend_group)(const channel_group *group, blend_fn *blend);

/* Blends the vector at point i as an edge. */
void KERNEL(asz_blend_edge)(const channel_group *group, int i);

#define blend_strips KERNEL(asz_blend_strips)
#define blend_group KERNEL(asz_blend_group)
#define blend_edge KERNEL(asz_blend_edge)

INLINE vreal weighted_sum(int n, const vreal *value, const vreal *weight) {
    vreal sum = n == 1 ? value[0] : v_mul(value[0], weight[0]);
    UNROLL
    for (int k = 1; k < n; k++)
        sum = v_fma(value[k], weight[k], sum);
    return sum;
}

#endif
