/* Finds out whether an image is *crowded*: its points meet only a few pixels, and some pixel so
 * often that a plain sum of its gradient would drift. Few pixels can have their totals on the
 * stack. */
#ifndef ASZ_SIMD_SAMPLE_CROWDING_H
#define ASZ_SIMD_SAMPLE_CROWDING_H

#include "sample/taps.h"

enum {
    /* So many f32 terms sum to within 1e-4, even if every rounding goes the same way. */
    PLAIN_PIXEL_TERMS = 1024,
    MOST_MET_PIXELS = 64,
    MET_SLOT_BITS = 7,
    MET_SLOTS = 1 << MET_SLOT_BITS
};

/* The pixels that have a weight at some point, as offsets in a plane, in rising order. */
typedef struct {
    int count;
    ptrdiff_t offset[MOST_MET_PIXELS];
} met_pixels;

/* How many points give no pixel over PLAIN_PIXEL_TERMS. Padding can put several taps of a point on
 * one pixel, but where it clamps a linear position only one of them has a weight. */
INLINE int plain_points(const asz_sample_plan *plan) {
    const bool taps_meet = plan->taps == 4 || plan->padding == ASZ_PAD_WRAP;
    return PLAIN_PIXEL_TERMS / (taps_meet ? any_stencil(plan, false).count : 1);
}

typedef struct {
    met_pixels *met;
    uint8_t slot[MET_SLOTS]; /* a hash table of 1 + the index in `met`; 0 is free */
    uint16_t terms[MOST_MET_PIXELS];
    bool crowded;
} pixel_census;

/* False if that is one pixel too many. */
INLINE bool count_term(pixel_census *census, ptrdiff_t offset) {
    const uint32_t golden_ratio = 0x9e3779b9;
    met_pixels *met = census->met;
    uint32_t at = (uint32_t)offset * golden_ratio >> (32 - MET_SLOT_BITS);
    while (census->slot[at] && met->offset[census->slot[at] - 1] != offset)
        at = (at + 1) % MET_SLOTS;
    if (!census->slot[at]) {
        if (met->count == MOST_MET_PIXELS)
            return false;
        met->offset[met->count] = offset;
        census->slot[at] = (uint8_t)++met->count;
    }
    census->crowded |= ++census->terms[census->slot[at] - 1] > PLAIN_PIXEL_TERMS;
    return true;
}

INLINE void sort_pixels(met_pixels *met) {
    for (int i = 1; i < met->count; i++) {
        const ptrdiff_t moved = met->offset[i];
        int at = i;
        for (; at > 0 && met->offset[at - 1] > moved; at--)
            met->offset[at] = met->offset[at - 1];
        met->offset[at] = moved;
    }
}

/* Walks the packet through all the points of one image, or as is usual through the first few. */
static NOINLINE bool is_crowded(const asz_sample_plan *plan, sample_packet *packet,
                                met_pixels *met) {
    pixel_census census = {.met = met};
    met->count = 0;
    while (next_packet(plan, packet)) {
        for (int i = 0; i < packet->walk.count; i += LANES) {
            const stencil s = any_stencil(plan, is_edge(packet, i));
            sample_edge edge;
            if (s.edge && !resolve_edge(plan, packet, i, &edge))
                continue;
            tap_set f = {0};
            find_taps(&f, s, plan, packet, i, &edge);
            for (int t = 0; t < s.count; t++)
                for (unsigned lanes = m_bits(tap_counts(&f, s, t)) & point_lanes(packet, i); lanes;
                     lanes &= lanes - 1)
                    if (!count_term(&census, lane_tap_offset(&f, s, t, lowest_bit(lanes))))
                        return false;
        }
    }
    sort_pixels(met);
    return census.crowded;
}

#endif
