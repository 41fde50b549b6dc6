/* From YUV to RGB. The GPU shares this. */
#ifndef ASZ_SIMD_CAMERA_COLOUR_H
#define ASZ_SIMD_CAMERA_COLOUR_H

#include "camera/frame.h"
#include "vec/vec.h"

/* In place. The conversion is affine, so it holds for a sum of pixels whose weights total `weight`.
 */
INLINE void convert_sum(const asz_colour_matrix *m, vreal weight, vreal pixel[3]) {
    const vreal grey = v_mul(weight, v_set(128)), u = v_sub(pixel[PLANE_U], grey),
                v = v_sub(pixel[PLANE_V], grey),
                luma = v_mul(v_sub(pixel[PLANE_Y], v_mul(weight, v_set((real)m->black))),
                             v_set((real)m->luma_gain));
    pixel[0] = v_fma(v, v_set((real)m->red_v), luma);
    pixel[1] = v_fma(v, v_set((real)m->green_v), v_fma(u, v_set((real)m->green_u), luma));
    pixel[2] = v_fma(u, v_set((real)m->blue_u), luma);
}

/* In place, and clamped. */
INLINE void convert_pixel(const asz_colour_matrix *m, vreal pixel[3]) {
    convert_sum(m, v_set(1), pixel);
    UNROLL
    for (int c = 0; c < 3; c++)
        pixel[c] = v_clamp(pixel[c], v_zero(), v_set(UINT8_MAX));
}

/* The same for the sum of a point's pixels, whose other taps have the weight `outside`. A `fill` of
 * NaN stays one. */
INLINE void convert_edge(const asz_sample_plan *plan, const asz_colour_matrix *m, vreal outside,
                         vreal pixel[3]) {
    const vreal inside = v_sub(v_set(1), outside),
                white = v_mul(plan->transparent ? inside : v_set(1), v_set(UINT8_MAX)),
                low = v_min(white, v_zero()), high = v_max(white, v_zero()),
                fill = v_keep(m_not(v_eq(outside, v_zero())),
                              v_mul(outside, v_set((real)plan->fill.f32)));
    convert_sum(m, inside, pixel);
    UNROLL
    for (int c = 0; c < 3; c++) {
        const vreal sample = v_add(pixel[c], fill);
        pixel[c] = v_select(v_eq(sample, sample), v_clamp(sample, low, high), sample);
    }
}

#endif
