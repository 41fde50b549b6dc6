/* Transparent padding. Up to here, the taps outside have counted as 0. */
#include "sample/store.h"

/* The weight of each point's taps outside the image: exactly 0 for none, and 1 for all. */
static NOINLINE void weigh_outside(const channel_group *group, int i, real *outside) {
    sample_edge edge;
    vreal weight = v_set(1);
    if (resolve_edge(group->plan, group->packet, i, &edge)) {
        const stencil s = any_stencil(group->plan, true);
        tap_set f;
        find_taps(&f, s, group->plan, group->packet, i, &edge);
        weight = outside_weight(&f, s);
    }
    v_store(outside, weight);
}

static void store_points(const channel_group *group, char *to, int begin, int end) {
    const asz_field *out = &group->plan->samples;
    if (begin < end)
        store_channels(out->dtype, to + begin * out->axis[0], out->axis[0], out->channel,
                       group->rows + begin, group->pitch, group->channels, end - begin);
}

void lay_over(const channel_group *group, int64_t first, char *to) {
    const asz_field *out = &group->plan->samples;
    const int count = group->packet->walk.count;
    int unstored = 0;
    real outside[LANES];
    for (int i = 0; i < count; i++) {
        if (!is_edge(group->packet, i))
            continue;
        if (i % LANES == 0)
            weigh_outside(group, i, outside);
        const real weight = outside[i % LANES];
        if (weight == 1) {
            store_points(group, to, unstored, i);
            unstored = i + 1;
            continue;
        }
        for (int c = 0; c < group->channels && weight != 0; c++) {
            real old;
            load_row(&old, out->dtype, to + i * out->axis[0] + c * out->channel, 0, 1);
            group->rows[c * group->pitch + i] +=
                weight * (old - channel_value(&group->plan->bias, first + c, 0));
        }
    }
    store_points(group, to, unstored, count);
}
