/* The forward call with vectors along the points: takes each packet through its stages. */
#include "sample/position.h"
#include "sample/store.h"

/* Inner points blend all their taps, and one of weight 0 turns a NaN or an infinity into NaN. An
 * edge leaves such taps out, so a vector with a NaN is blended again as one. Returns whether it
 * was. */
static bool blend_again_if_nan(const channel_group *group, int i, vreal factor) {
    vmask numbers = v_eq(factor, factor);
    for (int c = 0; c < group->channels; c++) {
        const vreal sample = v_mul(v_load(group->rows + c * group->pitch + i), factor);
        numbers = m_and(numbers, v_eq(sample, sample));
    }
    if (!m_all(numbers))
        blend_edge(group, i);
    return !m_all(numbers);
}

/* Mixes `fill` into the rim at point i. */
static void finish_rim(const channel_group *group, int i) {
    const vreal coverage = v_load(NUMBER(group->packet->coverage) + i);
    if (blend_again_if_nan(group, i, coverage))
        return;
    const real fill = NUMBER(group->plan->fill);
    for (int c = 0; c < group->channels; c++) {
        real *samples = group->rows + c * group->pitch + i;
        v_store(samples, with_fill(v_load(samples), coverage, fill));
    }
}

static void keep_holes_from_growing(const channel_group *group) {
    const sample_packet *packet = group->packet;
    for (int i = 0; i < packet->walk.count; i += LANES)
        if (!((packet->edges | packet->rims) >> (i / LANES) & 1))
            blend_again_if_nan(group, i, v_set(1));
}

static void blend_group(const channel_group *group, blend_fn *blend) {
    const sample_packet *packet = group->packet;
    for (int i = 0; i < packet->walk.count;) {
        if (is_edge(packet, i)) {
            if (!is_all_fill(packet, i))
                blend_edge(group, i);
            i += LANES;
            continue;
        }
        const int end = inner_run_end(packet, i);
        blend(group, i, end);
        i = end;
    }
    for (int c = 0; packet->voids && c < group->channels; c++) {
        real *const row = group->rows + c * group->pitch;
        const vreal fill = v_set(NUMBER(group->plan->fill));
        for (uint32_t left = packet->voids; left; left &= left - 1)
            v_store(row + (ptrdiff_t)lowest_bit(left) * LANES, fill);
    }
    for (uint32_t left = packet->rims; left; left &= left - 1)
        finish_rim(group, lowest_bit(left) * LANES);
    if (packet->has_whole && dtype_in(group->plan->image.dtype, DTYPES_FLOAT))
        keep_holes_from_growing(group);
}

static NOINLINE void blend_packet(const asz_sample_plan *plan, const sample_packet *packet,
                                  blend_fn *blend) {
    const char *const image = plan->image.data + packet->walk.entry * plan->image.batch;
    char *const points = field_at(&plan->samples, packet->walk.entry, packet->walk.at);
    staging staged;
    for (int64_t first = 0; first < plan->channels; first += CHANNEL_GROUP) {
        char *const to = points + first * plan->samples.channel;
        channel_group group = group_from(plan, packet, first, to, &staged);
        group.image = image + first * plan->image.channel;
        blend_group(&group, blend);
        store_group(&group, first, to);
    }
}

void blend_strips(const asz_sample_plan *plan, int64_t begin, int64_t end, blend_fn *blend) {
    VEC_ALIGNED sample_packet packet;
    packet.walk = walk_from(&plan->points, begin, end);
    while (next_packet(plan, &packet))
        blend_packet(plan, &packet, blend);
}
