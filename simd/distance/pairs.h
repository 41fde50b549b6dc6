/* One pair of points at a time: for the entries that a tile cannot be trusted with. */
#ifndef ASZ_SIMD_DISTANCE_PAIRS_H
#define ASZ_SIMD_DISTANCE_PAIRS_H

#include "copy/rows.h"
#include "distance/plan.h"
#include "vec/math.h"

/* A sum of squares or powers within these has lost nothing to overflow or underflow, and is near
 * enough to 1 for v_power to take its root accurately. A square root needs less: any finite sum
 * from LEAST_SQUARES up. */
#if REAL_IS_F64
#define SAFE_LOW 0x1p-400
#define SAFE_HIGH 0x1p400
#define LEAST_SQUARES 0x1p-900
#else
#define SAFE_LOW 0x1p-60F
#define SAFE_HIGH 0x1p60F
#define LEAST_SQUARES 0x1p-90F
#endif

INLINE vmask is_safe(vreal x) { return m_and(v_le(v_set(SAFE_LOW), x), v_le(x, v_set(SAFE_HIGH))); }

/* The coordinates of a point, `stride` bytes apart. */
typedef struct {
    const char *data;
    ptrdiff_t stride;
} point;

INLINE point point_of(const asz_matrix *points, int64_t row) {
    return (point){points->data + row * points->row, points->column};
}

/* The sum of the squared differences; y may have no data, and is then the origin. */
real KERNEL(asz_pair_squares)(asz_dtype dtype, point x, point y, int64_t dimensions);

/* The distance, whatever the range of the coordinates. Slow. For cosine and the metrics with a
 * root. */
real KERNEL(asz_rescue_pair)(const asz_gauge *gauge, asz_dtype dtype, point x, point y);

/* The Euclidean distance, whatever the range; y as for pair_squares. */
real KERNEL(asz_pair_length)(asz_dtype dtype, point x, point y, int64_t dimensions);

#define pair_squares KERNEL(asz_pair_squares)
#define rescue_pair KERNEL(asz_rescue_pair)
#define pair_length KERNEL(asz_pair_length)

/* For the two Euclidean measures. */
INLINE real pair_distance(const asz_gauge *gauge, asz_dtype dtype, point x, point y) {
    return (gauge->measure == MEASURE_SQUARES ? pair_squares : pair_length)(dtype, x, y,
                                                                            gauge->dimensions);
}

#endif
