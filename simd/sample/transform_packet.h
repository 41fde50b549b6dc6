/* A packet's coordinates from a transform. */
#ifndef ASZ_SIMD_SAMPLE_TRANSFORM_PACKET_H
#define ASZ_SIMD_SAMPLE_TRANSFORM_PACKET_H

#include "copy/rows.h"
#include "sample/packet.h"
#include "sample/transform.h"

INLINE transform_row transform_row_of(const asz_points *points, const packet_walk *walk, int row,
                                      const real own[3]) {
    const asz_field *map = &points->map;
    const char *first = map->data + walk->entry * map->batch + row * map->channel;
    real m[4] = {0};
    if (map->dtype == REAL_DTYPE)
        for (int column = 0; column <= points->dims; column++)
            m[column] = *(const real *)(first + column * map->axis[0]);
    else
        load_row(m, map->dtype, first, map->axis[0], points->dims + 1);
    return transform_row_from(m, points->dims, own);
}

/* Writes the coordinates of the walk's packet, up to `count`, a whole number of vectors. */
static inline void transform_packet(const asz_points *points, const packet_walk *walk, int count,
                                    real (*coordinate)[PACKET]) {
    const bool projective = points->source == POINTS_HOMOGRAPHY, volume = points->dims == 3;
    const real own[3] = {0, own_coordinate(points, 1, walk->at[1]),
                         volume ? own_coordinate(points, 2, walk->at[2]) : 0};
    const transform_row first = transform_row_of(points, walk, 0, own),
                        second = transform_row_of(points, walk, 1, own);
    const transform_row third =
        projective || volume ? transform_row_of(points, walk, 2, own) : second;
    const output_axis axis = output_axis_of(points, 0);

    vreal index = v_add(v_set((real)walk->at[0]), v_iota());
    for (int i = 0; i < count; i += LANES) {
        const vreal own_x = own_coordinates(axis, index);
        index = v_add(index, v_set(LANES));
        vreal x = transformed(first, own_x), y = transformed(second, own_x);
        if (projective) {
            const vreal divisor = perspective_divisor(transformed(third, own_x));
            x = v_div(x, divisor);
            y = v_div(y, divisor);
        } else if (volume) {
            v_store(coordinate[2] + i, transformed(third, own_x));
        }
        v_store(coordinate[0] + i, x);
        v_store(coordinate[1] + i, y);
    }
}

#endif
