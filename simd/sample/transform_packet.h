/* A packet's coordinates from a transform or a lens. */
#ifndef ASZ_SIMD_SAMPLE_TRANSFORM_PACKET_H
#define ASZ_SIMD_SAMPLE_TRANSFORM_PACKET_H

#include "copy/rows.h"
#include "sample/packet.h"
#include "sample/transform.h"

INLINE void load_transform_row(real m[4], const asz_points *points, const packet_walk *walk,
                               int row) {
    const asz_field *map = &points->map;
    const char *first = map->data + walk->entry * map->batch + row * map->channel;
    if (map->dtype == REAL_DTYPE)
        for (int column = 0; column <= points->dims; column++)
            m[column] = *(const real *)(first + column * map->axis[0]);
    else
        load_row(m, map->dtype, first, map->axis[0], points->dims + 1);
}

INLINE transform_row transform_row_of(const asz_points *points, const packet_walk *walk, int row,
                                      const real own[3]) {
    real m[4] = {0};
    load_transform_row(m, points, walk, row);
    return transform_row_from(m, points->dims, own);
}

/* The transform along the output row that a walk stands on. */
typedef struct {
    transform_row row[3];
    output_axis axis;
    bool projective, volume;
} row_transform;

INLINE row_transform row_transform_of(const asz_points *points, const packet_walk *walk) {
    const bool projective = points->source == POINTS_HOMOGRAPHY, volume = points->dims == 3;
    const real own[3] = {0, own_coordinate(points, 1, walk->at[1]),
                         volume ? own_coordinate(points, 2, walk->at[2]) : 0};
    const transform_row second = transform_row_of(points, walk, 1, own);
    return (row_transform){{transform_row_of(points, walk, 0, own), second,
                            projective || volume ? transform_row_of(points, walk, 2, own) : second},
                           output_axis_of(points, 0),
                           projective,
                           volume};
}

/* The x and y of the points with these indices in the row. It returns their own x. */
INLINE vreal transform_points(const row_transform *t, vreal index, vreal coordinate[2]) {
    const vreal own_x = own_coordinates(t->axis, index);
    coordinate[0] = transformed(t->row[0], own_x);
    coordinate[1] = transformed(t->row[1], own_x);
    if (t->projective) {
        const vreal divisor = perspective_divisor(transformed(t->row[2], own_x));
        coordinate[0] = v_div(coordinate[0], divisor);
        coordinate[1] = v_div(coordinate[1], divisor);
    }
    return own_x;
}

/* Writes the coordinates of the walk's packet, up to `count`, a whole number of vectors. */
static inline void transform_packet(const asz_points *points, const packet_walk *walk, int count,
                                    real (*coordinate)[PACKET]) {
    if (points->source == POINTS_LENS) {
        points->through_lens(points->lens, walk->at, count, coordinate[0], coordinate[1]);
        return;
    }
    const row_transform t = row_transform_of(points, walk);
    vreal index = v_add(v_set(real_index(walk->at[0])), v_iota());
    for (int i = 0; i < count; i += LANES) {
        vreal in_plane[2];
        const vreal own_x = transform_points(&t, index, in_plane);
        index = v_add(index, v_set(LANES));
        v_store(coordinate[0] + i, in_plane[0]);
        v_store(coordinate[1] + i, in_plane[1]);
        if (t.volume)
            v_store(coordinate[2] + i, transformed(t.row[2], own_x));
    }
}

/* The same for a small 2D output whose rows, of `width` points, have been merged into one. Each
 * lane has a row of its own. */
static inline void transform_patch(const asz_points *points, int64_t width, const packet_walk *walk,
                                   int count, real (*coordinate)[PACKET]) {
    const output_axis down = output_axis_sized(points, points->extent[0] / width);
    row_transform t = {.axis = output_axis_sized(points, width),
                       .projective = points->source == POINTS_HOMOGRAPHY};
    real m[3][4] = {{0}};
    for (int r = 0; r < 2 + t.projective; r++)
        load_transform_row(m[r], points, walk, r);
    const vreal row_points = v_set(real_index(width));
    for (int i = 0; i < count; i += LANES) {
        const vreal index = v_min(v_add(v_set(real_index(walk->at[0] + i)), v_iota()),
                                  v_set(real_index(points->extent[0] - 1))),
                    y = v_floor(v_div(v_add(index, v_set((real)0.5)), row_points)),
                    own_y = own_coordinates(down, y);
        UNROLL
        for (int r = 0; r < 3; r++)
            t.row[r] = (transform_row){v_set(m[r][0]),
                                       v_add(v_mul(v_set(m[r][1]), own_y), v_set(m[r][2]))};
        vreal in_plane[2];
        transform_points(&t, v_sub(index, v_mul(y, row_points)), in_plane);
        v_store(coordinate[0] + i, in_plane[0]);
        v_store(coordinate[1] + i, in_plane[1]);
    }
}

#endif
