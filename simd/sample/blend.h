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

/* Inner points [begin, end) under FETCH_ROWS; under the other fetches; and the edge at point i. */
void KERNEL(asz_blend_rows)(const channel_group *group, int begin, int end);
void KERNEL(asz_blend_taps)(const channel_group *group, int begin, int end);
void KERNEL(asz_blend_edge)(const channel_group *group, int i);

/* A whole packet, straight into the output, if runs_across_channels. */
void KERNEL(asz_blend_across)(const asz_sample_plan *plan, const sample_packet *packet);

/* The same, if the plan has moved_bytes. `blank` is a pixel of `fill`. */
void KERNEL(asz_move_pixels)(const asz_sample_plan *plan, const sample_packet *packet,
                             const char *blank);

INLINE vreal weighted_sum(int n, const vreal *value, const vreal *weight) {
    vreal sum = n == 1 ? value[0] : v_mul(value[0], weight[0]);
    UNROLL
    for (int k = 1; k < n; k++)
        sum = v_fma(value[k], weight[k], sum);
    return sum;
}

#endif
