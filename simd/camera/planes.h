/* Reading a frame along its rows, with a sample of each plane for each pixel. */
#ifndef ASZ_SIMD_CAMERA_PLANES_H
#define ASZ_SIMD_CAMERA_PLANES_H

#include "camera/frame.h"
#include "vec/vec.h"

/* Pixels from x on, in a few rows of an image, each with a weight. */
typedef struct {
    int64_t image, x;
    int pixels, rows;
    const ptrdiff_t *row; /* their numbers, in order */
    const real *weight;
    int64_t ahead; /* how many rows further down to prefetch */
} frame_stretch;

/* Sums the rows of Y, U and V into lines `pitch` apart. Each gets up to two vectors more than it
 * needs. */
void KERNEL(asz_sum_planes)(real *lines, int pitch, const asz_frame_plan *frame,
                            const frame_stretch *stretch);

/* Stores such lines, which it may change, as so many pixels of R, G and B in `out` at `to`:
 * clamped, and then through scale and bias. */
void KERNEL(asz_store_as_rgb)(const asz_field *out, char *to, real *lines, int pitch, int pixels,
                              const asz_colour_matrix *colours, const asz_field *scale,
                              const asz_field *bias);

#define sum_planes KERNEL(asz_sum_planes)
#define store_as_rgb KERNEL(asz_store_as_rgb)

#endif
