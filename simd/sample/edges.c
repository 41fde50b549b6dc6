/* The edges of the forward call, for every route whose vectors run along the points. */
#include "sample/tap_by_tap.h"

INLINE void blend_reals(const channel_group *group, int i, stencil s, const sample_edge *edge) {
    if (IS_SCALAR || group->channels > 1) {
        blend_vector(group, CHANNEL_GROUP, i, s, edge, REAL_DTYPE, READ_CHANNELS);
        return;
    }
    channel_group one = *group;
    one.channels = 1;
    blend_vector(&one, 1, i, s, edge, REAL_DTYPE, READ_CHANNELS);
}

void blend_edge(const channel_group *group, int i) {
    const asz_sample_plan *plan = group->plan;
    sample_edge edge;
    if (!resolve_edge(plan, group->packet, i, &edge)) {
        for (int c = 0; c < group->channels; c++)
            v_store(group->rows + c * group->pitch + i, v_set(NUMBER(plan->fill)));
        return;
    }
    const reading how = !edge.may_overread   ? READ_EXACTLY
                        : plan->reads_pixels ? READ_PIXEL
                                             : READ_CHANNELS;
    if (is_linear(plan, 2) && how == READ_CHANNELS && plan->image.dtype == REAL_DTYPE)
        blend_reals(group, i, linear_stencil(2, true), &edge);
    else if (!IS_SCALAR && plan->points.dims == 2 && plan->taps == 4 && how == READ_CHANNELS &&
             plan->image.dtype == REAL_DTYPE)
        blend_reals(group, i, (stencil){2, 4, 16, 4, true}, &edge);
    else
        blend_vector(group, CHANNEL_GROUP, i, any_stencil(plan, true), &edge, plan->image.dtype,
                     how);
}
