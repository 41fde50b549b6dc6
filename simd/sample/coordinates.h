/* A packet's positions, from coordinates that are read from a grid or computed from a transform. */
#ifndef ASZ_SIMD_SAMPLE_COORDINATES_H
#define ASZ_SIMD_SAMPLE_COORDINATES_H

#include "sample/position.h"
#include "sample/transform_packet.h"

/* Whole vectors of points whose x, y and z lie side by side. A lane reads on into the next point,
 * so there must be a next. Returns how many points that was. */
static inline int split_triples(real (*rows)[PACKET], const char *first, int count) {
    int i = 0;
    for (; i + LANES < count; i += LANES) {
        vreal four[4];
        prefetch(first, 3 * sizeof(real) * (size_t)(i + PREFETCH_POINTS));
        v_gather4(first + (ptrdiff_t)i * 3 * REAL_SIZE, offsets_every(3 * REAL_SIZE), four);
        UNROLL
        for (int a = 0; a < 3; a++)
            v_store(rows[a] + i, four[a]);
    }
    return i;
}

typedef struct {
    const real *row[3]; /* in the grid itself if possible */
    bool paired;        /* row[0] has x and y in turn */
} packet_coordinates;

/* `count` coordinates, of which those past the packet's own repeat its last. Any copies go to the
 * packet's fractions, which are not yet in use. */
static inline void find_grid_coordinates(packet_coordinates *found, const asz_points *points,
                                         sample_packet *packet, int count) {
    const asz_field *grid = &points->map;
    const char *first = field_at(grid, packet->walk.entry, packet->walk.at);
    const int own = packet->walk.count;
    found->paired = points->dims == 2 && is_paired(grid, REAL_DTYPE);
    if (found->paired) {
        found->row[0] = (const real *)first;
        if (own < count) {
            real *pairs = memcpy(&packet->fraction, first, (size_t)own * 2 * sizeof(real));
            const real x = pairs[2 * own - 2], y = pairs[2 * own - 1];
            for (ptrdiff_t i = own; i < count; i++) {
                pairs[2 * i] = x;
                pairs[2 * i + 1] = y;
            }
            found->row[0] = pairs;
        }
        return;
    }
    const bool triples = !IS_SCALAR && grid->dtype == REAL_DTYPE && grid->channel == REAL_SIZE &&
                         grid->axis[0] == 3 * REAL_SIZE && points->dims == 3;
    const int split = triples ? split_triples(NUMBER(packet->fraction), first,
                                              own + (packet->walk.at[0] + own < points->extent[0]))
                              : 0;
    for (int a = 0; a < points->dims; a++) {
        if (grid->dtype == REAL_DTYPE && grid->axis[0] == REAL_SIZE && own == count) {
            found->row[a] = (const real *)(first + a * grid->channel);
            continue;
        }
        real *row = NUMBER(packet->fraction)[a];
        if (split < own)
            load_row(row + split, grid->dtype, first + a * grid->channel + split * grid->axis[0],
                     grid->axis[0], own - split);
        for (int i = own; i < count; i++)
            row[i] = row[own - 1];
    }
}

INLINE void map_coordinates(const asz_sample_plan *plan, sample_packet *packet,
                            packet_coordinates from, int count, int dims, bool paired) {
    const vreal flow_step = v_set(plan->points.coordinates == ASZ_COORDS_FLOW ? LANES : 0);
    axis_map map[3];
    UNROLL
    for (int a = 0; a < dims; a++) {
        const vreal index = v_set(real_index(packet->walk.at[a]));
        map[a] = axis_map_at(plan, a, a == 0 ? v_add(index, v_iota()) : index);
    }
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        vreal coordinate[3];
        if (paired) {
            UNROLL
            for (int at = 0; at < 2 * LANES; at += LINE_REALS)
                prefetch(from.row[0] + 2 * i, sizeof(real) * (size_t)(2 * PREFETCH_POINTS + at));
            v_load2(from.row[0] + 2 * i, coordinate);
        }
        UNROLL
        for (int a = 0; a < dims; a++)
            v_store(NUMBER(packet->position)[a] + i,
                    position_of(map[a], paired ? coordinate[a] : v_load(from.row[a] + i)));
        map[0].bias = v_add(map[0].bias, flow_step);
    }
}

static inline void find_positions(const asz_sample_plan *plan, sample_packet *packet, int count) {
    real(*const staged)[PACKET] = NUMBER(packet->fraction);
    packet_coordinates from = {{staged[0], staged[1], staged[2]}, false};
    if (plan->points.source == POINTS_LENS) { /* Its coordinates are pixels. */
        transform_packet(&plan->points, &packet->walk, count, NUMBER(packet->position));
        return;
    }
    if (plan->points.source == POINTS_GRID)
        find_grid_coordinates(&from, &plan->points, packet, count);
    else if (!IS_SCALAR && has_merged_rows(plan))
        transform_patch(&plan->points, plan->row_points, &packet->walk, count, staged);
    else
        transform_packet(&plan->points, &packet->walk, count, staged);
    if (plan->points.dims == 3)
        map_coordinates(plan, packet, from, count, 3, false);
    else if (from.paired)
        map_coordinates(plan, packet, from, count, 2, true);
    else
        map_coordinates(plan, packet, from, count, 2, false);
}

#endif
