/* From an undistorted pixel to the camera's. Nothing here is fused, so that every instruction set,
 * and the GPU, which shares this, finds the same positions. */
#ifndef ASZ_SIMD_CAMERA_LENS_MODEL_H
#define ASZ_SIMD_CAMERA_LENS_MODEL_H

#include "camera/lens.h"
#include "sample/transform.h"

INLINE vreal lens_number(const asz_lens_plan *lens, int place) {
    return v_set(NUMBER(lens->number[place]));
}

INLINE vreal product_plus(vreal a, vreal b, vreal c) { return v_add(v_mul(a, b), c); }

/* One row of the matrix at `place`, times (x, y, 1). */
INLINE vreal matrix_row(const asz_lens_plan *lens, int place, int row, vreal x, vreal y) {
    const int first = place + 3 * row;
    return product_plus(
        lens_number(lens, first), x,
        product_plus(lens_number(lens, first + 1), y, lens_number(lens, first + 2)));
}

/* a + b q + c q^2, for the numbers at those places. */
INLINE vreal quadratic(const asz_lens_plan *lens, int a, int b, int c, vreal q) {
    return product_plus(product_plus(lens_number(lens, c), q, lens_number(lens, b)), q,
                        lens_number(lens, a));
}

/* atan(r) / r, for a square q = r^2 from 0 to 1. The polynomial is a Chebyshev fit. Its
 * even and odd terms are summed apart, which halves the wait for each step. */
INLINE vreal angle_per_tangent(vreal q) {
#if REAL_IS_F64
    const real fit[] = {1.2631178430477426e-5,  -0.00014617088163625013, 0.00080336041816260264,
                        -0.0028047655531701315, 0.0070386462029898132,   -0.013674139288399478,
                        0.021740213830758133,   -0.029700717736234232,   0.036510813527210351,
                        -0.042125723963855324,  0.047197239923211123,    -0.052527255573225748,
                        0.058803420024015431,   -0.066663711877210981,   0.0769227555520563,
                        -0.090909066056568988,  0.11111110982087125,     -0.14285714281592692,
                        0.19999999999929947,    -0.33333333333332858,    1};
#else
    const real fit[] = {
        -0.00170117006F, 0.0104876493F, -0.0303518648F, 0.0570895559F, -0.0834972497F,
        0.109323415F,    -0.142600161F, 0.199980753F,   -0.333332763F, 1};
#endif
    enum { LAST = COUNT_OF(fit) - 1 };
    const vreal square = v_mul(q, q);
    vreal sum[2] = {v_set(fit[0]), v_set(fit[1])};
    UNROLL
    for (int k = 2; k < LAST; k++)
        sum[k % 2] = product_plus(sum[k % 2], square, v_set(fit[k]));
    return product_plus(product_plus(sum[LAST % 2], q, sum[(LAST - 1) % 2]), q, v_set(fit[LAST]));
}

INLINE void bend_as_fisheye(const asz_lens_plan *lens, vreal point[2], vreal q) {
    const vreal one = v_set(1);
    const vmask steep = v_lt(one, q);
    vreal shrinking; /* the ray's angle over its tangent */
    if (m_any(steep)) {
        const vreal inverse = v_div(one, v_select(steep, q, one)),
                    ratio = angle_per_tangent(v_select(steep, inverse, q)),
                    cotangent = v_sqrt(inverse),
                    angle = v_sub(v_set((real)1.5707963267948966), v_mul(ratio, cotangent));
        shrinking = v_select(steep, v_mul(angle, cotangent), ratio);
    } else {
        shrinking = angle_per_tangent(q);
    }
    const vreal square = v_mul(v_mul(shrinking, shrinking), q),
                series =
                    product_plus(quadratic(lens, 1, 2, 3, square), square, lens_number(lens, 0)),
                gain = v_mul(shrinking, product_plus(series, square, one));
    point[0] = v_mul(point[0], gain);
    point[1] = v_mul(point[1], gain);
}

INLINE void bend_as_pinhole(const asz_lens_plan *lens, vreal point[2], vreal q) {
    const vreal one = v_set(1), p1 = lens_number(lens, LENS_P1), p2 = lens_number(lens, LENS_P2);
    vreal gain = product_plus(quadratic(lens, LENS_K1, LENS_K2, LENS_K3, q), q, one);
    if (lens->rational)
        gain = v_div(gain, product_plus(quadratic(lens, LENS_K4, LENS_K5, LENS_K6, q), q, one));
    /* The tangential terms, as a part of the gain and a part that goes with q. */
    gain = v_add(gain, product_plus(v_add(p1, p1), point[1], v_mul(v_add(p2, p2), point[0])));
    UNROLL
    for (int a = 0; a < 2; a++) {
        vreal of_q = a == 0 ? p2 : p1;
        if (lens->prism)
            of_q = v_add(of_q, product_plus(lens_number(lens, LENS_S2 + 2 * a), q,
                                            lens_number(lens, LENS_S1 + 2 * a)));
        point[a] = product_plus(point[a], gain, v_mul(of_q, q));
    }
    if (lens->tilted) {
        const vreal x = point[0], y = point[1],
                    inverse = v_div(one, matrix_row(lens, LENS_TILT, 2, x, y));
        point[0] = v_mul(matrix_row(lens, LENS_TILT, 0, x, y), inverse);
        point[1] = v_mul(matrix_row(lens, LENS_TILT, 1, x, y), inverse);
    }
}

INLINE void look_through(const asz_lens_plan *lens, vreal u, vreal v, vreal position[2]) {
    vreal point[2] = {matrix_row(lens, LENS_RAY, 0, u, v), matrix_row(lens, LENS_RAY, 1, u, v)};
    if (lens->turned) {
        const vreal w = matrix_row(lens, LENS_RAY, 2, u, v),
                    inverse = v_div(v_set(1), v_select(v_lt(v_zero(), w), w, v_set((real)NAN)));
        point[0] = v_mul(point[0], inverse);
        point[1] = v_mul(point[1], inverse);
    }
    const vreal q = product_plus(point[0], point[0], v_mul(point[1], point[1]));
    if (lens->fisheye)
        bend_as_fisheye(lens, point, q);
    else
        bend_as_pinhole(lens, point, q);
    UNROLL
    for (int a = 0; a < 2; a++)
        position[a] =
            product_plus(lens_number(lens, LENS_FX + a), point[a], lens_number(lens, LENS_CX + a));
}

#endif
