/* The weights of the taps on one axis, and their slopes. The GPU shares this. */
#ifndef ASZ_SIMD_SAMPLE_WEIGHTS_H
#define ASZ_SIMD_SAMPLE_WEIGHTS_H

#include "vec/vec.h"

#define KEYS_A ((real)-0.75)

/* The weights of an axis's taps, a fraction t past the pixel. At t = 0 they are exactly 1 and 0. */
INLINE void tap_weights(int taps, vreal t, vreal weight[4]) {
    const vreal one = v_set(1), s = v_sub(one, t);
    if (taps == 1) {
        weight[0] = one;
    } else if (taps == 2) {
        weight[0] = s;
        weight[1] = t;
    } else {
        const vreal outer = v_mul(v_mul(v_set(KEYS_A), t), s);
        const vreal cube = v_set(KEYS_A + 2), square = v_set(-(KEYS_A + 3));
        weight[0] = v_mul(outer, s);
        weight[1] = v_fma(v_fma(cube, t, square), v_mul(t, t), one);
        weight[2] = v_fma(v_fma(cube, s, square), v_mul(s, s), one);
        weight[3] = v_mul(outer, t);
    }
}

/* The weight of the taps outside an image, from that of the axes so far and that of one more. It
 * is exactly 1 if either is. */
INLINE vreal join_outside(vreal so_far, vreal of_axis) {
    const vreal one = v_set(1);
    return v_select(v_eq(of_axis, one), one, v_fma(of_axis, v_sub(one, so_far), so_far));
}

/* The derivatives of those weights by t, for 2 or 4 taps. */
INLINE void tap_slopes(int taps, vreal t, vreal slope[4]) {
    if (taps == 2) {
        slope[0] = v_set(-1);
        slope[1] = v_set(1);
    } else {
        const vreal s = v_sub(v_set(1), t), a = v_set(KEYS_A);
        const vreal cube = v_set(3 * (KEYS_A + 2)), square = v_set(-2 * (KEYS_A + 3));
        slope[0] = v_mul(v_mul(a, s), v_fma(v_set(-2), t, s));
        slope[1] = v_mul(v_fma(cube, t, square), t);
        slope[2] = v_sub(v_zero(), v_mul(v_fma(cube, s, square), s));
        slope[3] = v_mul(v_mul(a, t), v_sub(v_add(s, s), t));
    }
}

#endif
