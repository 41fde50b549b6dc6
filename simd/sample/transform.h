/* Coordinates from a transform. Each point's come from its own index, with nothing fused:
 * m[0] * x + (m[1] * y + (m[2] * z + m[3])), and in 2D without the z term. The GPU shares this. */
#ifndef ASZ_SIMD_SAMPLE_TRANSFORM_H
#define ASZ_SIMD_SAMPLE_TRANSFORM_H

#include "sample/plan.h"
#include "vec/vec.h"

/* An index on an output's axis, where it matters. A long axis has f64 positions, so in f32 it fits
 * the conversion that a 32-bit processor has an instruction for. */
INLINE real real_index(int64_t index) { return REAL_IS_F64 ? (real)index : (real)(int32_t)index; }

/* Output index i has the coordinate (2i - last) / divisor if normalized, and i if not. */
typedef struct {
    bool normalized;
    real last, divisor;
} output_axis;

INLINE output_axis output_axis_sized(const asz_points *points, int64_t size) {
    return (output_axis){points->coordinates == ASZ_COORDS_NORMALIZED, real_index(size - 1),
                         real_index(max64(size - points->align_corners, 1))};
}

INLINE output_axis output_axis_of(const asz_points *points, int a) {
    return output_axis_sized(points, points->extent[a]);
}

INLINE vreal own_coordinates(output_axis axis, vreal index) {
    return axis.normalized
               ? v_div(v_sub(v_add(index, index), v_set(axis.last)), v_set(axis.divisor))
               : index;
}

INLINE real own_coordinate(const asz_points *points, int a, int64_t index) {
    real lanes[LANES];
    v_store(lanes, own_coordinates(output_axis_of(points, a), v_set(real_index(index))));
    return lanes[0];
}

/* One row of the transform along one row of the output: slope * x + rest. */
typedef struct {
    vreal slope, rest;
} transform_row;

/* From the row's entries, and the output row's own y and z in own[1] and own[2]. */
INLINE transform_row transform_row_from(const real m[4], int dims, const real own[3]) {
    real rest = dims == 3 ? m[2] * own[2] + m[3] : m[2];
    rest = m[1] * own[1] + rest;
    return (transform_row){v_set(m[0]), v_set(rest)};
}

INLINE vreal transformed(transform_row row, vreal x) {
    return v_add(v_mul(row.slope, x), row.rest);
}

/* A homography's third coordinate as the divisor of the others: division by 0 is nowhere. */
INLINE vreal perspective_divisor(vreal w) {
    return v_select(v_eq(w, v_zero()), v_set((real)NAN), w);
}

#endif
