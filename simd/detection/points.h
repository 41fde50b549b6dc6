/* Where a point of deformable attention has its four taps, and the slopes of its sample. Tap k is
 * in column k % 2 and row k / 2. The GPU shares this. */
#ifndef ASZ_SIMD_DETECTION_POINTS_H
#define ASZ_SIMD_DETECTION_POINTS_H

#include "vec/vec.h"

/* A tap outside has no share, and the index of some pixel inside; of 0, if there is none. */
typedef struct {
    vreal index[2], share[2];
    vmask inside[2];
} axis_taps;

INLINE axis_taps taps_along(vreal location, vreal size) {
    const vreal position = v_sub(v_mul(location, size), v_set((real)0.5)), cell = v_floor(position),
                fraction = v_sub(position, cell), one = v_set(1);
    axis_taps taps;
    UNROLL
    for (int side = 0; side < 2; side++) {
        const vreal index = side ? v_add(cell, one) : cell;
        taps.inside[side] = m_and(v_le(v_zero(), index), v_lt(index, size));
        taps.index[side] = v_min(v_max(index, v_zero()), v_max(v_sub(size, one), v_zero()));
        taps.share[side] = v_keep(taps.inside[side], side ? fraction : v_sub(one, fraction));
    }
    return taps;
}

typedef struct {
    axis_taps x, y;
    vreal width, height;
    vreal weight; /* 0 if no tap is inside, whatever it was */
} point_taps;

INLINE point_taps taps_of_point(vreal x, vreal y, vreal weight, vreal width, vreal height) {
    point_taps p = {taps_along(x, width), taps_along(y, height), width, height, weight};
    p.weight = v_keep(m_and(m_or(p.x.inside[0], p.x.inside[1]), m_or(p.y.inside[0], p.y.inside[1])),
                      weight);
    return p;
}

INLINE vmask tap_is_inside(const point_taps *p, int k) {
    return m_and(p->x.inside[k % 2], p->y.inside[k / 2]);
}

INLINE vreal weight_of_tap(const point_taps *p, int k) {
    const vreal weight = v_mul(v_mul(p->weight, p->y.share[k / 2]), p->x.share[k % 2]);
    return v_keep(tap_is_inside(p, k), weight);
}

/* Among the pixels of all levels. Those of a level with none must start at 0, and have no width. */
INLINE vreal pixel_of_tap(const point_taps *p, int k, vreal first_pixel) {
    return v_fma(p->y.index[k / 2], p->width, v_add(first_pixel, p->x.index[k % 2]));
}

typedef struct {
    vreal x, y, weight;
} point_gradients;

/* From the dot product of each tap's channels with the head's gradient. */
INLINE point_gradients gradients_of_point(const point_taps *p, const vreal dots[4]) {
    vreal d[4], row[2];
    UNROLL
    for (int k = 0; k < 4; k++)
        d[k] = v_keep(tap_is_inside(p, k), dots[k]);
    row[0] = v_fma(d[1], p->x.share[1], v_mul(d[0], p->x.share[0]));
    row[1] = v_fma(d[3], p->x.share[1], v_mul(d[2], p->x.share[0]));
    const vreal along_x =
        v_fma(v_sub(d[3], d[2]), p->y.share[1], v_mul(v_sub(d[1], d[0]), p->y.share[0]));
    const point_gradients found = {v_mul(v_mul(along_x, p->weight), p->width),
                                   v_mul(v_mul(v_sub(row[1], row[0]), p->weight), p->height),
                                   v_fma(row[1], p->y.share[1], v_mul(row[0], p->y.share[0]))};
    return found;
}

#endif
