/* The gradient of the input: each tap gets grad_out times its weight. Weights and products are
 * vectors; the additions go lane by lane, since two lanes may hit one pixel. */
#include "sample/channels.h"
#include "sample/taps.h"

/* The offsets in a plane that a task owns: `bytes` of them from `lowest`. */
typedef struct {
    ptrdiff_t lowest;
    size_t bytes;
    bool whole;
} band;

INLINE bool owns(band b, ptrdiff_t offset) { return (size_t)(offset - b.lowest) < b.bytes; }

typedef struct {
    const asz_sample_plan *plan;
    const sample_packet *packet;
    char *image;
    int64_t channels;
    channel_rows grad_out; /* across channels, a row is a point */
    band owned;
} scatter;

enum { ALL_LANES = (1U << LANES) - 1 };

/* The order of the taps matters where lanes meet, so every path keeps to one: column by column. */
INLINE int tap_in_turn(stencil s, int turn) {
    return (turn * s.taps & (s.count - 1)) + (turn >> (s.dims - 1) * (s.taps >> 1));
}

/* The lanes whose tap t is to be added to. */
INLINE unsigned live_lanes(const scatter *g, int i, const tap_set *f, stencil s, int t) {
    const int points = g->packet->walk.count - i;
    unsigned live = points >= LANES ? ALL_LANES : (1U << points) - 1;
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

/* A whole inner vector of a linear stencil, all of it owned. A warp that is close to a shift, as
 * most learned ones are, often finds its lanes on neighbouring pixels, and can add them at once. */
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

/* Settles for all the taps of an inner vector what each would otherwise ask. */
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
            if (resolve_edge(g->plan, g->packet, i, &edge))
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
    for (int64_t first = begin; first < end; first += CHANNEL_GROUP) {
        const int channels = (int)min64(end - first, CHANNEL_GROUP);
        VEC_ALIGNED real staged[CHANNEL_GROUP][PACKET];
        const channel_rows rows =
            read_grad_out(plan, &packet->walk, entry, first, channels, staged);
        add_packet(
            &(scatter){plan, packet, image + first * plan->image.channel, channels, rows, owned},
            false);
    }
}

static void add_parts(const asz_grad_input_plan *backward, int64_t begin, int64_t end,
                      bool across) {
    const asz_sample_plan *plan = backward->sample;
    const int64_t strips = strips_per_image(&plan->points) * backward->repeats;
    for (int64_t item = begin; item < end; item++) {
        const int64_t image = item / backward->parts, part = item % backward->parts;
        const int64_t parted = backward->banded ? plan->span + 1 : plan->channels;
        const int64_t from = part_start(parted, part, backward->parts),
                      to = part_start(parted, part + 1, backward->parts);
        VEC_ALIGNED sample_packet packet;
        packet.walk = walk_from(&plan->points, image * strips, (image + 1) * strips);
        while (next_packet(plan, &packet)) {
            if (backward->banded)
                add_channels(plan, &packet, 0, plan->channels,
                             (band){backward->lowest + (ptrdiff_t)from, (size_t)(to - from), false},
                             across);
            else
                add_channels(plan, &packet, from, to, (band){.whole = true}, across);
        }
    }
}

void KERNEL(asz_grad_input_across)(const void *plan, int64_t begin, int64_t end) {
    add_parts(plan, begin, end, true);
}

void KERNEL(asz_grad_input_elements)(const void *plan, int64_t begin, int64_t end) {
    add_parts(plan, begin, end, false);
}
