/* The one definition of a pixel position and of the padding rules. Nothing here is fused, and all
 * but the position itself is exact, so every instruction set, and the GPU, picks the same pixels.
 */
#ifndef ASZ_SIMD_SAMPLE_POSITION_H
#define ASZ_SIMD_SAMPLE_POSITION_H

#include "sample/plan.h"
#include "vec/vec.h"

typedef struct {
    int taps;
    asz_padding padding;
    bool align_corners; /* chooses the mirror */
} sampling_mode;

INLINE sampling_mode mode_of(const asz_sample_plan *plan) {
    return (sampling_mode){plan->taps, plan->padding, plan->points.align_corners};
}

/* Linear with constant padding is common enough to get code of its own. */
INLINE bool is_default_mode(sampling_mode mode) {
    return mode.taps == 2 && mode.padding == ASZ_PAD_CONSTANT;
}
INLINE sampling_mode default_mode(void) { return (sampling_mode){2, ASZ_PAD_CONSTANT, false}; }

INLINE vmask is_between(vreal x, real low, real high) {
    return m_and(v_le(v_set(low), x), v_le(x, v_set(high)));
}

typedef struct {
    vreal shift, scale, bias;
} axis_map;

/* `index` is the output's own on that axis, which only flow reads. */
INLINE axis_map axis_map_at(const asz_sample_plan *plan, int a, vreal index) {
    const asz_axis *axis = &plan->axis[a];
    return (axis_map){v_set(NUMBER(axis->shift)), v_set(NUMBER(axis->scale)),
                      plan->points.coordinates == ASZ_COORDS_FLOW ? index
                                                                  : v_set(NUMBER(axis->bias))};
}

INLINE vreal position_of(axis_map map, vreal coordinate) {
    return v_add(v_mul(v_add(coordinate, map.shift), map.scale), map.bias);
}

/* x minus the nearest multiple of the period: exact up to 2^23 away, and never NaN for a finite x.
 */
INLINE vreal centred_remainder(vreal x, vreal period) {
    return v_sub(x, v_mul(v_round(v_div(x, period)), period));
}

INLINE vreal reflected(vreal x, real last, bool align_corners) {
    const real low = align_corners ? 0 : (real)-0.5, high = last - low;
    if (!m_all(is_between(x, low - last, high + last)))
        x = centred_remainder(x, v_set(high > 0 ? 2 * (high - low) : 1));
    x = v_max(x, v_sub(v_set(2 * low), x));
    return v_min(x, v_sub(v_set(2 * high), x));
}

INLINE vreal wrapped(vreal index, real last) {
    const vreal size = v_set(last + 1), rest = centred_remainder(index, size);
    return v_add(rest, v_keep(v_lt(rest, v_zero()), size));
}

/* Whether a position has any tap that is not `fill`, as far as can be told without its taps. */
INLINE vmask is_somewhere(asz_padding padding, vreal position, real last) {
    if (padding == ASZ_PAD_BORDER)
        return v_eq(position, position);
    if (padding == ASZ_PAD_CONSTANT)
        return is_between(position, -2, last + 2);
    return v_lt(v_abs(position), v_set((real)INFINITY));
}

/* The padding that acts on a position. Reflection acts on the taps for linear too: that is the same
 * function, and it gives the true slope to the right of a mirrored whole-pixel position. */
INLINE vreal padded_position(sampling_mode mode, vreal position, real last) {
    if (mode.padding == ASZ_PAD_BORDER) {
        const real margin = mode.taps == 4 ? 2 : 0;
        return v_clamp(position, v_set(-margin), v_set(last + margin));
    }
    if (mode.padding == ASZ_PAD_REFLECTION && mode.taps == 1)
        return reflected(position, last, mode.align_corners);
    return position;
}

/* The pixel that a tap reads. The clamp holds every finite index inside the image. */
INLINE vreal padded_index(sampling_mode mode, vreal index, real last) {
    if (mode.padding == ASZ_PAD_WRAP)
        index = wrapped(index, last);
    else if (mode.padding == ASZ_PAD_REFLECTION && mode.taps > 1)
        index = reflected(index, last, mode.align_corners);
    return v_clamp(index, v_zero(), v_set(last));
}

/* The pixel that a position belongs to, and how many of its taps come before that one. */
INLINE vreal pixel_of(int taps, vreal position) {
    return taps == 1 ? v_round(position) : v_floor(position);
}
INLINE real taps_before(int taps) { return taps == 4 ? 1 : 0; }

INLINE vint narrow_offsets_of(int dims, const vreal *index, const ptrdiff_t *stride) {
    vint sum = vi_set(0);
    UNROLL
    for (int a = 0; a < dims; a++)
        sum = vi_add(sum, vi_mul(vi_from_real(index[a]), vi_set((int32_t)stride[a])));
    return sum;
}

/* The byte offsets of pixels, on 64-bit lanes if `wide`. */
INLINE vlong offsets_of(bool wide, int dims, const vreal *index, const ptrdiff_t *stride) {
    if (wide) {
        vlong sum = vl_mul(index[0], stride[0]);
        UNROLL
        for (int a = 1; a < dims; a++)
            sum = vl_add(sum, vl_mul(index[a], stride[a]));
        return sum;
    }
    return vl_widen(narrow_offsets_of(dims, index, stride));
}

/* The taps on one axis, of a position that is_somewhere or else 0. */
typedef struct {
    vreal index[4]; /* always within the image */
    vreal fraction;
    vmask present[4]; /* false where the tap is `fill` */
    vmask any_present;
    vmask moves; /* false where the sample has no slope along the axis */
} padded_axis;

INLINE void pad_axis(padded_axis *taps, sampling_mode mode, vreal position, vmask somewhere,
                     real last) {
    const vreal padded = padded_position(mode, position, last);
    const vreal pixel = pixel_of(mode.taps, padded);
    vmask any_present = v_lt(pixel, pixel), moves = any_present;
    for (int k = 0; k < mode.taps; k++) {
        const vreal tap = v_add(pixel, v_set((real)k - taps_before(mode.taps)));
        const vreal index = taps->index[k] = padded_index(mode, tap, last);
        taps->present[k] =
            mode.padding == ASZ_PAD_CONSTANT ? m_and(somewhere, v_eq(index, tap)) : somewhere;
        any_present = m_or(any_present, taps->present[k]);
        if (k > 0)
            moves = m_or(moves, m_not(v_eq(index, taps->index[k - 1])));
    }
    /* Taps that all read one pixel give just that pixel, with no slope; so does the border. */
    if (mode.padding == ASZ_PAD_CONSTANT)
        moves = any_present;
    else if (mode.padding == ASZ_PAD_BORDER && mode.taps == 2)
        moves = m_and(moves, v_lt(v_zero(), padded));
    taps->fraction = v_keep(moves, v_sub(padded, pixel));
    taps->any_present = any_present;
    taps->moves = moves;
}

typedef struct {
    vreal position, coverage;
} moved_point;

/* The sample at a position is `coverage` times the sample at another, inside the image; the rest is
 * `fill`. That holds for nearest, for linear without wrap, and for reflected cubic whose taps fit.
 */
INLINE moved_point moved_inside(sampling_mode mode, vreal position, real last) {
    if (mode.taps == 1)
        position = v_round(padded_position(mode, position, last));
    const vreal inside = padded_index(mode, position, last), one = v_set(1);
    if (mode.padding != ASZ_PAD_CONSTANT)
        return (moved_point){inside, one};
    return (moved_point){inside, v_max(v_sub(one, v_abs(v_sub(position, inside))), v_zero())};
}

/* Moves points inside a 2D image, and returns the share of each sample that is not `fill`. */
INLINE vreal move_inside(sampling_mode mode, const real last[2], vreal position[2]) {
    const vmask somewhere = m_and(is_somewhere(mode.padding, position[0], last[0]),
                                  is_somewhere(mode.padding, position[1], last[1]));
    const moved_point x = moved_inside(mode, v_keep(somewhere, position[0]), last[0]),
                      y = moved_inside(mode, v_keep(somewhere, position[1]), last[1]);
    position[0] = x.position;
    position[1] = y.position;
    return v_keep(somewhere, v_mul(x.coverage, y.coverage));
}

/* A moved point's sample, from that of the point inside. */
INLINE vreal with_fill(vreal sample, vreal coverage, real fill) {
    const vreal one = v_set(1), rest = v_mul(v_sub(one, coverage), v_set(fill));
    return v_add(v_mul(sample, coverage), v_select(v_lt(coverage, one), rest, v_set((real)-0.0)));
}

#endif
