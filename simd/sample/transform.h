/* Coordinates from a transform. Each point's come from its own index, with nothing fused:
 * m[0] * x + (m[1] * y + (m[2] * z + m[3])), and in 2D without the z term. */
#ifndef ASZ_SIMD_SAMPLE_TRANSFORM_H
#define ASZ_SIMD_SAMPLE_TRANSFORM_H

#include "copy/rows.h"
#include "sample/tile.h"

/* Output index i has the coordinate (2i - last) / divisor if normalized, and i if not. */
typedef struct {
    bool normalized;
    real last, divisor;
} output_axis;

INLINE output_axis output_axis_of(const asz_points *points, int a) {
    const int64_t size = points->extent[a];
    return (output_axis){points->coordinates == ASZ_COORDS_NORMALIZED, (real)(size - 1),
                         (real)max64(size - points->align_corners, 1)};
}

INLINE vreal own_coordinates(output_axis axis, vreal index) {
    return axis.normalized
               ? v_div(v_sub(v_add(index, index), v_set(axis.last)), v_set(axis.divisor))
               : index;
}

INLINE real own_coordinate(const asz_points *points, int a, int64_t index) {
    real lanes[LANES];
    v_store(lanes, own_coordinates(output_axis_of(points, a), v_set((real)index)));
    return lanes[0];
}

/* One row of the transform along one row of the output: slope * x + rest. */
typedef struct {
    vreal slope, rest;
} transform_row;

INLINE transform_row transform_row_of(const asz_points *points, const tile_walk *walk, int row,
                                      const real own[3]) {
    const asz_field *map = &points->map;
    const char *first = map->data + walk->entry * map->batch + row * map->channel;
    real m[4] = {0};
    if (map->dtype == REAL_DTYPE)
        for (int column = 0; column <= points->dims; column++)
            m[column] = *(const real *)(first + column * map->axis[0]);
    else
        load_row(m, map->dtype, first, map->axis[0], points->dims + 1);
    real rest = m[points->dims];
    for (int a = points->dims - 1; a > 0; a--)
        rest = m[a] * own[a] + rest;
    return (transform_row){v_set(m[0]), v_set(rest)};
}

INLINE vreal transformed(transform_row row, vreal x) {
    return v_add(v_mul(row.slope, x), row.rest);
}

/* Writes the coordinates of the walk's tile, up to `count`, a whole number of vectors. */
static inline void transform_tile(const asz_points *points, const tile_walk *walk, int count,
                                  real (*coordinate)[TILE]) {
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
            const vreal w = transformed(third, own_x);
            const vreal divisor = v_select(v_eq(w, v_zero()), v_set((real)NAN), w);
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
