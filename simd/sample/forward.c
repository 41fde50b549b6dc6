/* The forward call with vectors along the points: takes each packet through its stages. */
#include "sample/position.h"
#include "sample/store.h"
#include "sample/tiles.h"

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

void blend_group(const channel_group *group, blend_fn *blend) {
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

/* Takes a band of rows column by column, a packet wide, so that each packet finds the cache lines
 * of the one above. The packets stay as they were, and with them every bit of the result. Returns
 * the strip after the band. */
static NOINLINE int64_t blend_band(const asz_sample_plan *plan, sample_packet *packet,
                                   int64_t begin, int64_t end, blend_fn *blend) {
    enum { BAND_ROWS = 96 };
    const int64_t length = row_length(plan);
    const int most = packet->walk.most;
    for (int64_t x = 0; x < length + STRIP_POINTS; x += most) {
        for (int64_t y = 0; y < BAND_ROWS; y++) {
            const int64_t strip = begin + y * length / STRIP_POINTS + x / STRIP_POINTS;
            if (strip >= min64(begin + (y + 1) * length / STRIP_POINTS, end))
                continue;
            packet->walk = walk_from(&plan->points, strip, strip + 1);
            packet->walk.at[0] += x % STRIP_POINTS;
            if (packet->walk.at[0] < plan->points.extent[0] && next_packet(plan, packet))
                blend_packet(plan, packet, blend);
        }
    }
    return min64(begin + BAND_ROWS * length / STRIP_POINTS, end);
}

/* Whether the packet ends a strip, and runs down a column of an image whose rows share a few sets
 * of the cache. Those cannot keep a whole output row's lines for the next. At any other slope or
 * stride, bands cost more than they save. */
INLINE bool calls_for_band(const asz_sample_plan *plan, const sample_packet *packet) {
    enum { SHORTEST_ROW = 512, LONGEST_ROW = 1 << 20, DRIFT_BYTES = 64 };
    const packet_walk *walk = &packet->walk;
    if (plan->image.axis[1] % ALIASING_BYTES != 0 || plan->row_points < SHORTEST_ROW ||
        plan->row_points > LONGEST_ROW || packet->edges ||
        (walk->at[0] + walk->count) % STRIP_POINTS != 0)
        return false;
    const uint64_t apart = magnitude(packet->offset[walk->count - 1] - packet->offset[0]);
    return is_steep(plan, packet, 0, walk->count) &&
           (apart + DRIFT_BYTES) % magnitude(plan->image.axis[1]) < UINT64_C(2) * DRIFT_BYTES;
}

INLINE void blend_rows(const asz_sample_plan *plan, sample_packet *packet, int64_t begin,
                       int64_t end, blend_fn *blend) {
    packet->walk = walk_from(&plan->points, begin, end);
    while (next_packet(plan, packet)) {
        blend_packet(plan, packet, blend);
        if (!IS_SCALAR && calls_for_band(plan, packet)) {
            const int64_t next = end - packet->walk.strips_left + 1;
            packet->walk =
                walk_from(&plan->points, blend_band(plan, packet, next, end, blend), end);
        }
    }
}

void blend_strips(const asz_sample_plan *plan, int64_t begin, int64_t end, blend_fn *blend) {
    VEC_ALIGNED sample_packet packet;
#if HAS_TILES
    if (may_take_tiles(plan)) {
        const int64_t strips = strips_per_image(&plan->points);
        for (int64_t entry = begin / strips, first = entry * strips; first < end;
             entry++, first += strips) {
            const int64_t from = max64(begin, first), to = min64(end, first + strips);
            if (calls_for_tiles(plan, &packet, entry))
                blend_tiles(plan, &packet, entry, from - first, to - first, blend);
            else
                blend_rows(plan, &packet, from, to, blend);
        }
        return;
    }
#endif
    blend_rows(plan, &packet, begin, end, blend);
}
