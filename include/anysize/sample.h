/* Sampling images and volumes at arbitrary positions. docs/sampling.md has the conventions.
 *
 *            2D               3D
 *   input    [N, C, H, W]     [N, C, D, H, W]
 *   grid     [N, Ho, Wo, 2]   [N, Do, Ho, Wo, 3]    the last axis is (x, y, z), x along W
 *   out      [N, C, Ho, Wo]   [N, C, Do, Ho, Wo]
 *
 * An input, grid or transform of batch 1 is shared by the whole batch. */
#ifndef ANYSIZE_SAMPLE_H
#define ANYSIZE_SAMPLE_H

#include <anysize/context.h>
#include <anysize/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Nearest rounds ties to even. Cubic is Keys' kernel with a = -0.75. */
typedef enum ASZ_ENUM asz_interpolation {
    ASZ_INTERP_LINEAR,
    ASZ_INTERP_NEAREST,
    ASZ_INTERP_CUBIC
} asz_interpolation;

/* What lies outside the image. */
typedef enum ASZ_ENUM asz_padding {
    ASZ_PAD_CONSTANT,   /* the value `fill` */
    ASZ_PAD_BORDER,     /* the nearest edge pixel */
    ASZ_PAD_REFLECTION, /* a mirror at the edge pixels' centres (align_corners) or outer edges */
    ASZ_PAD_WRAP,       /* the image again */
    ASZ_PAD_TRANSPARENT /* what out already holds: the image is laid over it */
} asz_padding;

/* What a coordinate means. */
typedef enum ASZ_ENUM asz_coordinates {
    ASZ_COORDS_NORMALIZED, /* -1 and 1 are the edge pixels' centres (align_corners) or outer edges
                            */
    ASZ_COORDS_PIXELS,     /* pixel centres are at 0, 1, ... */
    ASZ_COORDS_FLOW        /* pixels, relative to the output's own index */
} asz_coordinates;

/* All zero is PyTorch's default: linear, zeros outside, normalized, corners not aligned. */
typedef struct asz_sample_options {
    asz_interpolation interpolation;
    asz_padding padding;
    asz_coordinates coordinates;
    bool align_corners;
    double fill;             /* the value outside the image, and at a NaN position */
    const asz_tensor *scale; /* optional, f32 or f64 [C]: out = sample * scale + bias */
    const asz_tensor *bias;  /* likewise */
} asz_sample_options;

/* out = input at the grid's points. f64 gives f64, and any of f32, f16, bf16, u8, i8, u16 and i16
 * gives any of them. Nearest with no scale and no bias also moves labels of i32, i64 or bool. The
 * grid has any float dtype. */
ASZ_OPERATOR asz_status asz_grid_sample(const asz_context *ctx, const asz_tensor *out,
                                        const asz_tensor *input, const asz_tensor *grid,
                                        const asz_sample_options *options);

/* The gradients of asz_grid_sample with the same options; either may be NULL. All tensors are f32,
 * or all f64. A shared input or grid gets the sum over the batch. Transparent padding is refused.
 */
ASZ_OPERATOR asz_status asz_grid_sample_backward(const asz_context *ctx,
                                                 const asz_tensor *grad_input,
                                                 const asz_tensor *grad_grid,
                                                 const asz_tensor *grad_out,
                                                 const asz_tensor *input, const asz_tensor *grid,
                                                 const asz_sample_options *options);

/* grid = theta [N, 2, 3] or [N, 3, 4] times each point's own normalized (x, y[, z], 1). Both have
 * any float dtype. */
ASZ_OPERATOR asz_status asz_affine_grid(const asz_context *ctx, const asz_tensor *grid,
                                        const asz_tensor *theta, bool align_corners);

/* The gradient of asz_affine_grid. Both tensors are f32, or both f64. */
ASZ_OPERATOR asz_status asz_affine_grid_backward(const asz_context *ctx,
                                                 const asz_tensor *grad_theta,
                                                 const asz_tensor *grad_grid, bool align_corners);

/* Samples through a transform from output to input positions, with no grid in memory: [N, 2, 3]
 * is affine, [N, 3, 3] a homography, [N, 3, 4] affine in 3D. Coordinates are normalized or pixels.
 */
ASZ_OPERATOR asz_status asz_warp(const asz_context *ctx, const asz_tensor *out,
                                 const asz_tensor *input, const asz_tensor *transform,
                                 const asz_sample_options *options);

#ifdef __cplusplus
}
#endif

#endif
