/* The route "nearest" for a dense 2D grid. Moving a small pixel costs less
 * than the stages of a packet, so here coordinates go straight to offsets of 32 bits. */
#ifndef ASZ_SIMD_SAMPLE_NEAREST_PLAIN_H
#define ASZ_SIMD_SAMPLE_NEAREST_PLAIN_H

#include "sample/packet.h"
#include "sample/position.h"

INLINE bool is_plain_nearest(const asz_sample_plan *plan) {
    const asz_points *points = &plan->points;
    return !IS_SCALAR && points->source == POINTS_GRID && points->dims == 2 && !points->f64 &&
           is_paired(&points->map, ASZ_F32) && points->coordinates != ASZ_COORDS_FLOW &&
           !plan->transparent && !plan->wide && plan->moved_planes == 1 &&
           plan->samples.axis[0] == plan->moved_bytes &&
           (plan->moved_bytes <= 4 || plan->moved_bytes == 16);
}

/* A packet's pixels. Its last vector steps back, to end with it. */
typedef struct {
    int32_t offset[PACKET];
    uint16_t present[PACKET / LANES]; /* a bit for each lane that is not `fill` */
} plain_pixels;

INLINE vmask are_inside(const vreal pixel[2], const real last[2]) {
    return m_and(is_between(pixel[0], 0, last[0]), is_between(pixel[1], 0, last[1]));
}

INLINE void find_pixels(plain_pixels *found, const asz_sample_plan *plan, const packet_walk *walk,
                        asz_padding padding) {
    const sampling_mode mode = {1, padding, plan->points.align_corners};
    const real *const grid = (const real *)field_at(&plan->points.map, walk->entry, walk->at);
    const axis_map map[2] = {axis_map_at(plan, 0, v_zero()), axis_map_at(plan, 1, v_zero())};
    const real last[2] = {NUMBER(plan->axis[0].last), NUMBER(plan->axis[1].last)};
    const ptrdiff_t stride[2] = {plan->image.axis[0], plan->image.axis[1]}, count = walk->count;
    for (ptrdiff_t next = 0; next < count; next += LANES) {
        const ptrdiff_t i = (ptrdiff_t)min64(next, count - LANES);
        vreal position[2], pixel[2];
        UNROLL
        for (int at = 0; at < 2 * LANES; at += LINE_REALS)
            prefetch(grid + 2 * i, sizeof(real) * (size_t)(2 * PREFETCH_POINTS + at));
        v_load2(grid + 2 * i, position);
        UNROLL
        for (int a = 0; a < 2; a++) {
            position[a] = position_of(map[a], position[a]);
            pixel[a] = pixel_of(1, position[a]);
        }
        vmask present = are_inside(pixel, last);
        if (padding != ASZ_PAD_CONSTANT && !m_all(present)) {
            present = v_lt(v_zero(), move_inside(mode, last, position));
            pixel[0] = position[0], pixel[1] = position[1];
        }
        found->present[(size_t)next / LANES] = (uint16_t)m_bits(present);
        const vint offsets = narrow_offsets_of(
            2, (const vreal[]){v_keep(present, pixel[0]), v_keep(present, pixel[1])}, stride);
        memcpy(found->offset + next, &offsets, LANES * sizeof *found->offset);
    }
}

INLINE void move_found(const plain_pixels *found, const asz_sample_plan *plan,
                       const packet_walk *walk, const char *blank, size_t bytes) {
    const char *const image = plan->image.data + walk->entry * plan->image.batch;
    char *const out = field_at(&plan->samples, walk->entry, walk->at);
    const ptrdiff_t count = walk->count;
    const size_t next_row = plan->next_row;
    for (ptrdiff_t next = 0; next < count; next += LANES) {
        char *const to = out + (size_t)min64(next, count - LANES) * bytes;
        const int32_t *const from = found->offset + next;
        unsigned lanes = found->present[(size_t)next / LANES];
        if (lanes == (1U << LANES) - 1) {
            prefetch(image, next_row + (size_t)from[0]);
            UNROLL
            for (size_t lane = 0; lane < LANES; lane++)
                memcpy(to + lane * bytes, image + from[lane], bytes);
            continue;
        }
        memcpy(to, blank, LANES * bytes);
        for (; lanes; lanes &= lanes - 1)
            memcpy(to + (size_t)lowest_bit(lanes) * bytes, image + from[lowest_bit(lanes)], bytes);
    }
}

/* For a vector of points or more. */
static NOINLINE void move_plainly(const asz_sample_plan *plan, const packet_walk *walk,
                                  const char *blank) {
    plain_pixels found;
    if (plan->padding == ASZ_PAD_CONSTANT)
        find_pixels(&found, plan, walk, ASZ_PAD_CONSTANT);
    else if (plan->padding == ASZ_PAD_BORDER)
        find_pixels(&found, plan, walk, ASZ_PAD_BORDER);
    else if (plan->padding == ASZ_PAD_WRAP)
        find_pixels(&found, plan, walk, ASZ_PAD_WRAP);
    else
        find_pixels(&found, plan, walk, ASZ_PAD_REFLECTION);
    UNROLL
    for (size_t bytes = 1; bytes <= 4; bytes++)
        if ((size_t)plan->moved_bytes == bytes)
            move_found(&found, plan, walk, blank, bytes);
    if (plan->moved_bytes == 16)
        move_found(&found, plan, walk, blank, 16);
}

#endif
