/* The last stage of the forward call. */
#ifndef ASZ_SIMD_SAMPLE_STORE_H
#define ASZ_SIMD_SAMPLE_STORE_H

#include "sample/blend.h"
#include "sample/channels.h"

/* A run of points may be stored from any of them on, and is read in whole vectors. */
typedef struct {
    VEC_ALIGNED real rows[CHANNEL_GROUP * PACKET + LANES - 1];
} staging;

/* A packet's channels from `first` on, at the output's `to`. They are blended straight into it, if
 * it holds whole vectors of reals, and else into `staged`. */
INLINE channel_group group_from(const asz_sample_plan *plan, const sample_packet *packet,
                                int64_t first, char *to, staging *staged) {
    const asz_field *out = &plan->samples;
    const bool direct = out->dtype == REAL_DTYPE && out->axis[0] == REAL_SIZE &&
                        packet->walk.count % LANES == 0 && !(plan->transparent && packet->edges);
    return (channel_group){
        .plan = plan,
        .packet = packet,
        .channels = (int)min64(plan->channels - first, CHANNEL_GROUP),
        .rows = direct ? (real *)to : staged->rows,
        .pitch = direct ? out->channel / REAL_SIZE : PACKET,
    };
}

/* Lays a group that is already scaled over what the output holds. */
void KERNEL(asz_lay_over)(const channel_group *group, int64_t first, char *to);
#define lay_over KERNEL(asz_lay_over)

INLINE void rescale_group(const channel_group *group, int64_t first) {
    const asz_sample_plan *plan = group->plan;
    for (int c = 0; c < group->channels && (plan->scale.data || plan->bias.data); c++)
        rescale_row(group->rows + c * group->pitch, group->packet->walk.count,
                    channel_value(&plan->scale, first + c, 1),
                    channel_value(&plan->bias, first + c, 0));
}

INLINE void store_group(const channel_group *group, int64_t first, char *to) {
    const asz_sample_plan *plan = group->plan;
    const asz_field *out = &plan->samples;
    const int count = group->packet->walk.count;
    rescale_group(group, first);
    if (plan->transparent && group->packet->edges)
        lay_over(group, first, to);
    else if ((char *)group->rows != to)
        store_channels(out->dtype, to, out->axis[0], out->channel, group->rows, PACKET,
                       group->channels, count);
}

#endif
