/* The gradient of the input: each tap gets grad_out times its weight. Weights and products are
 * vectors; the additions go lane by lane, since two lanes may hit one pixel. */
#include "sample/channels.h"
#include "sample/crowding.h"
#include "vec/compensated.h"

/* Threads that share an image each take a band of its planes, and add to no pixel outside it. A
 * band is `bytes` of offsets from `lowest`. */
typedef struct {
    ptrdiff_t lowest;
    size_t bytes;
    bool whole; /* it is the whole plane, so no tap needs a check */
} band;

INLINE bool owns(band b, ptrdiff_t offset) { return (size_t)(offset - b.lowest) < b.bytes; }

/* One packet's gradients, for some channels of one image. */
typedef struct {
    const asz_sample_plan *plan;
    const sample_packet *packet;
    char *image;
    int64_t channels;
    channel_rows grad_out; /* across channels, a row is a point */
    band owned;
} scatter;

/* Which tap is added at each turn. Two lanes may add to one pixel, and the order of additions shows
 * in the last bits; so every function here takes the taps of one x before those of the next. */
INLINE int tap_in_turn(stencil s, int turn) {
    return (turn * s.taps & (s.count - 1)) + (turn >> (s.dims - 1) * (s.taps >> 1));
}

/* The lanes that hold a point, and whose tap t is a pixel in the band. */
INLINE unsigned live_lanes(const scatter *g, int i, const tap_set *f, stencil s, int t) {
    unsigned live = point_lanes(g->packet, i);
    if (s.edge)
        live &= m_bits(tap_present(f, s, t));
    for (int lane = 0; lane < LANES && !g->owned.whole; lane++)
        live &= ~((unsigned)!owns(g->owned, lane_tap_offset(f, s, t, lane)) << lane);
    return live;
}

INLINE void add_along_points(const scatter *g, int i, const tap_set *f, stencil s, int t,
                             unsigned live) {
    const lane_offsets at = tap_offsets(f, s, t);
    const vreal weight = tap_weight(f, s, t);
    for (int c = 0; c < g->channels; c++) {
        char *tap = (char *)opaque(g->image + tap_shift(f, s, t) + c * g->plan->image.channel);
        real share[LANES];
        v_store(share, v_mul(v_load(g->grad_out.first + c * g->grad_out.pitch + i), weight));
        /* Clamped points leave most taps nothing, and wait on one another's additions. */
        if (!IS_SCALAR && s.edge && m_all(v_eq(v_load(share), v_zero())))
            continue;
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            if (live >> lane & 1)
                *(real *)(tap + at.lane[lane]) += share[lane];
    }
}

INLINE bool are_neighbours(lane_offsets at) {
    if (at.lane[LANES - 1] - at.lane[0] != (LANES - 1) * REAL_SIZE)
        return false;
    ptrdiff_t apart = 0;
    UNROLL
    for (int lane = 1; lane < LANES - 1; lane++)
        apart |= at.lane[lane] - at.lane[0] - lane * REAL_SIZE;
    return apart == 0;
}

/* The common case: a linear stencil, a point in every lane, and every tap in the band. If the lanes
 * are on neighbouring pixels, as under a warp that is close to a shift, one vector adds them all.
 */
INLINE void add_whole_vector(const scatter *g, int i, stencil s, bool neighbours) {
    tap_set f;
    find_taps(&f, s, g->plan, g->packet, i, NULL);
    const lane_offsets at = tap_offsets(&f, s, 0);

    UNROLL
    for (int x = 0; x < 2; x++) {
        for (int c = 0; c < g->channels; c++) {
            const char *channel = g->image + c * g->plan->image.channel;
            const vreal grad = v_load_streamed(g->grad_out.first + c * g->grad_out.pitch + i);
            if (x == 0)
                prefetch(channel, g->plan->next_row + (size_t)at.lane[0]);
            UNROLL
            for (int t = x; t < s.count; t += 2) {
                char *tap = (char *)opaque(channel + tap_shift(&f, s, t));
                const lanes_of_real share = {v_mul(grad, tap_weight(&f, s, t))};
                if (neighbours) {
                    v_store((real *)(tap + at.lane[0]),
                            v_add(v_load((real *)(tap + at.lane[0])), share.all));
                    continue;
                }
                UNROLL
                for (int lane = 0; lane < LANES; lane++)
                    *(real *)(tap + at.lane[lane]) += share.lane[lane];
            }
        }
    }
}

INLINE void add_linear_vector(const scatter *g, int i, int dims) {
    if (are_neighbours(offsets_load(g->packet->offset + i)))
        add_whole_vector(g, i, linear_stencil(dims, false), true);
    else
        add_whole_vector(g, i, linear_stencil(dims, false), false);
}

INLINE void add_across_channels(const scatter *g, int i, const tap_set *f, stencil s, int t,
                                unsigned live) {
    const int64_t whole = g->channels / LANES * LANES;
    const int rest = (int)(g->channels - whole);
    const lanes_of_real weights = {tap_weight(f, s, t)};
    for (int lane = 0; lane < LANES; lane++) {
        if (!(live >> lane & 1))
            continue;
        real *tap = (real *)(g->image + lane_tap_offset(f, s, t, lane));
        const real *grad = g->grad_out.first + (i + lane) * g->grad_out.pitch;
        const vreal weight = v_set(weights.lane[lane]);
        for (int64_t c = 0; c < whole; c += LANES)
            v_store(tap + c, v_fma(v_load(grad + c), weight, v_load(tap + c)));
        if (rest)
            v_store_n(tap + whole,
                      v_fma(v_load_n(grad + whole, rest), weight, v_load_n(tap + whole, rest)),
                      rest);
    }
}

INLINE void add_vector(const scatter *g, int i, stencil s, const sample_edge *edge, bool across) {
    tap_set f;
    find_taps(&f, s, g->plan, g->packet, i, edge);
    for (int turn = 0; turn < s.count; turn++) {
        const int t = tap_in_turn(s, turn);
        const unsigned live = live_lanes(g, i, &f, s, t);
        if (live && across)
            add_across_channels(g, i, &f, s, t, live);
        else if (live)
            add_along_points(g, i, &f, s, t, live);
    }
}

typedef enum { OWNS_NONE, OWNS_SOME, OWNS_ALL } ownership;

/* How many of an inner vector's taps are in the band, judged by the lowest and the highest. */
INLINE ownership owned_taps(const scatter *g, int i) {
    if (g->owned.whole)
        return OWNS_ALL;
    ptrdiff_t lowest = PTRDIFF_MAX, highest = PTRDIFF_MIN;
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        lowest = (ptrdiff_t)min64(lowest, g->packet->offset[i + lane]);
        highest = (ptrdiff_t)max64(highest, g->packet->offset[i + lane]);
    }
    for (int a = 0; a < 3; a++) {
        const ptrdiff_t reach = (g->plan->taps - 1) * g->plan->image.axis[a];
        lowest += reach < 0 ? reach : 0;
        highest += reach < 0 ? 0 : reach;
    }
    if (owns(g->owned, lowest))
        return owns(g->owned, highest) ? OWNS_ALL : OWNS_SOME;
    return lowest < g->owned.lowest && highest >= g->owned.lowest ? OWNS_SOME : OWNS_NONE;
}

INLINE void add_packet(const scatter *g, bool across) {
    for (int i = 0; i < g->packet->walk.count; i += LANES) {
        if (is_edge(g->packet, i)) {
            sample_edge edge;
            if (!resolve_edge(g->plan, g->packet, i, &edge))
                continue;
            if (!IS_SCALAR && !across && is_linear(g->plan, 2))
                add_vector(g, i, linear_stencil(2, true), &edge, false);
            else
                add_vector(g, i, any_stencil(g->plan, true), &edge, across);
            continue;
        }
        const ownership owned = owned_taps(g, i);
        const bool whole = !across && owned == OWNS_ALL && i + LANES <= g->packet->walk.count;
        if (whole && is_linear(g->plan, 2))
            add_linear_vector(g, i, 2);
        else if (whole && is_linear(g->plan, 3))
            add_linear_vector(g, i, 3);
        else if (owned != OWNS_NONE)
            add_vector(g, i, any_stencil(g->plan, false), NULL, across);
    }
}

static NOINLINE void add_channels(const asz_sample_plan *plan, const sample_packet *packet,
                                  int64_t begin, int64_t end, band owned, bool across) {
    const int64_t entry = packet->walk.entry;
    char *image = plan->image.data + entry * plan->image.batch;
    if (!IS_SCALAR && across) {
        const channel_rows points = {
            (const real *)field_at(&plan->samples, entry, packet->walk.at) + begin,
            plan->samples.axis[0] / REAL_SIZE};
        add_packet(&(scatter){plan, packet, image + begin * REAL_SIZE, end - begin, points, owned},
                   true);
        return;
    }
    /* Under a crowded image's totals, the scalar stack has no room for a whole group. */
    enum { STAGED_CHANNELS = IS_SCALAR ? CHANNEL_GROUP / 2 : CHANNEL_GROUP };
    const int group = IS_SCALAR && !reads_grad_out_in_place(plan, &packet->walk) ? STAGED_CHANNELS
                                                                                 : CHANNEL_GROUP;
    for (int64_t first = begin; first < end; first += group) {
        const int channels = (int)min64(end - first, group);
        VEC_ALIGNED real staged[STAGED_CHANNELS][PACKET];
        const channel_rows rows =
            read_grad_out(plan, &packet->walk, entry, first, channels, staged);
        add_packet(
            &(scatter){plan, packet, image + first * plan->image.channel, channels, rows, owned},
            false);
    }
}

/* What one item adds to: channels [begin, end) of an image, within a band. */
typedef struct {
    packet_walk start; /* before the first point that samples the image */
    int64_t begin, end;
    band owned;
    bool across;
} image_part;

/* Room for the totals of a crowded image. What does not fit takes further passes over its points.
 */
enum { CROWDED_TOTALS = !IS_SCALAR ? 1024 / REAL_SIZE : REAL_IS_F64 ? 8 : 32 };

/* Moves the sums of the met pixels that are in the part into their totals, or at the `last` the
 * totals back into the pixels. */
static void carry_pixels(const asz_sample_plan *plan, const image_part *part, const met_pixels *met,
                         real *total, bool last) {
    char *const image = plan->image.data + part->start.entry * plan->image.batch;
    for (int64_t c = part->begin; c < part->end; c++) {
        for (int i = 0; i < met->count; i++) {
            real *pixel = (real *)(image + c * plan->image.channel + met->offset[i]);
            if (!owns(part->owned, met->offset[i]))
                continue;
            *pixel = last ? *total + *pixel : carry_into(total, *pixel);
            total++;
        }
    }
}

/* The points are added as ever, with a carry before any pixel's sum can grow long. */
INLINE void add_with_carries(const asz_sample_plan *plan, sample_packet *packet,
                             const image_part *part, const met_pixels *met) {
    const int between_carries = plain_points(plan);
    real totals[CROWDED_TOTALS] = {0};
    packet->walk = part->start;
    packet->walk.most = (int)min64(part->start.most, between_carries);
    for (int points = 0; next_packet(plan, packet); points += packet->walk.count) {
        if (points + packet->walk.count > between_carries) {
            carry_pixels(plan, part, met, totals, false);
            points = 0;
        }
        add_channels(plan, packet, part->begin, part->end, part->owned, part->across);
    }
    carry_pixels(plan, part, met, totals, true);
}

/* The part of a band that holds `count` met pixels from the `first`, and all that lies up to the
 * next. */
INLINE band narrowed(band b, const met_pixels *met, int first, int count) {
    if (count == met->count)
        return b;
    const ptrdiff_t lowest =
        (ptrdiff_t)max64(b.lowest, first > 0 ? met->offset[first] : PTRDIFF_MIN);
    const int64_t end =
        min64(b.lowest + (ptrdiff_t)b.bytes,
              first + count < met->count ? met->offset[first + count] : PTRDIFF_MAX);
    return (band){lowest, (size_t)max64(end - lowest, 0), false};
}

/* If so, it uses `part` up. A frame of its own would pass the scalar limit on RISC-V. */
INLINE bool add_if_crowded(const asz_sample_plan *plan, sample_packet *packet, image_part *part) {
    met_pixels met;
    packet->walk = part->start;
    if (!is_crowded(plan, packet, &met))
        return false;
    const int pixels = (int)max64(min64(met.count, CROWDED_TOTALS), 1);
    const band owned = part->owned;
    for (const int64_t end = part->end; part->begin < end; part->begin = part->end) {
        part->end = min64(part->begin + CROWDED_TOTALS / pixels, end);
        for (int first = 0; first < met.count; first += pixels) {
            part->owned = narrowed(owned, &met, first, pixels);
            add_with_carries(plan, packet, part, &met);
        }
    }
    return true;
}

static void add_parts(const asz_grad_input_plan *backward, int64_t begin, int64_t end,
                      bool across) {
    const asz_sample_plan *plan = backward->sample;
    const int64_t strips = strips_per_image(&plan->points) * backward->repeats;
    const bool may_crowd = points_per_image(&plan->points) * backward->repeats > plain_points(plan);
    const int64_t parted = backward->banded ? plan->span + 1 : plan->channels;
    for (int64_t item = begin; item < end; item++) {
        const int64_t image = item / backward->parts, number = item % backward->parts;
        const int64_t from = part_start(parted, number, backward->parts),
                      to = part_start(parted, number + 1, backward->parts);
        image_part part = {walk_from(&plan->points, image * strips, (image + 1) * strips),
                           from,
                           to,
                           {backward->lowest, (size_t)plan->span + 1, true},
                           across};
        if (backward->banded) {
            part.begin = 0;
            part.end = plan->channels;
            part.owned = (band){backward->lowest + (ptrdiff_t)from, (size_t)(to - from), false};
        }
        VEC_ALIGNED sample_packet packet;
        if (may_crowd && add_if_crowded(plan, &packet, &part))
            continue;
        packet.walk = part.start;
        while (next_packet(plan, &packet))
            add_channels(plan, &packet, part.begin, part.end, part.owned, across);
    }
}

void KERNEL(asz_grad_input_across)(const void *plan, int64_t begin, int64_t end) {
    add_parts(plan, begin, end, true);
}

void KERNEL(asz_grad_input_elements)(const void *plan, int64_t begin, int64_t end) {
    add_parts(plan, begin, end, false);
}
