/* From a camera's frame to a network's input: lenses, and YUV. docs/camera.md has the conventions.
 */
#ifndef ANYSIZE_CAMERA_H
#define ANYSIZE_CAMERA_H

#include <anysize/resize.h>
#include <anysize/sample.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ASZ_ENUM asz_lens_model { ASZ_LENS_PINHOLE, ASZ_LENS_FISHEYE } asz_lens_model;

/* A calibration, in OpenCV's terms. Matrices are 3x3 and row-major. */
typedef struct asz_lens {
    asz_lens_model model;
    double camera[9];
    /* Pinhole: k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 tx ty. Fisheye: k1 to k4, and then zeros. */
    double distortion[14];
    double rotation[9];   /* all zero: none */
    double projection[9]; /* the output's camera matrix; all zero: the same as `camera` */
    int64_t reserved[4];  /* zeros */
} asz_lens;

/* grid [1, Ho, Wo, 2], f32 or f64: the pixel of the camera that each undistorted pixel shows, or
 * NaN for one that looks backwards. */
ASZ_OPERATOR asz_status asz_lens_grid(const asz_context *ctx, const asz_tensor *grid,
                                      const asz_lens *lens);

/* Samples input [N, C, H, W] at those positions, with no grid in memory. options->coordinates is
 * ignored. */
ASZ_OPERATOR asz_status asz_undistort(const asz_context *ctx, const asz_tensor *out,
                                      const asz_tensor *input, const asz_lens *lens,
                                      const asz_sample_options *options);

typedef enum ASZ_ENUM asz_yuv_layout {
    ASZ_YUV_NV12,
    ASZ_YUV_NV21,
    ASZ_YUV_I420,
    ASZ_YUV_YV12,
    ASZ_YUV_YUYV,
    ASZ_YUV_UYVY
} asz_yuv_layout;

/* The first two have the limited range, with black at 16 and white at 235. */
typedef enum ASZ_ENUM asz_yuv_colors {
    ASZ_YUV_BT601,
    ASZ_YUV_BT709,
    ASZ_YUV_BT601_FULL,
    ASZ_YUV_BT709_FULL
} asz_yuv_colors;

/* Three u8 views [N, 1, H, W]. u and v have one shape: on each axis y's size, or half of it rounded
 * up. */
typedef struct asz_yuv {
    asz_tensor y, u, v;
    asz_yuv_colors colors;
    int64_t reserved[4]; /* zeros */
} asz_yuv;

/* The views of a frame in one buffer, as V4L2 lays it out, in BT.601. row_bytes is that of the
 * first plane, or 0 for no padding. A frame that cannot be made has invalid views. */
ASZ_API asz_yuv asz_yuv_frame(const void *data, asz_yuv_layout layout, int64_t height,
                              int64_t width, int64_t row_bytes);

/* out [N, 3, H, W] is R, G and B from 0 to 255, in u8, i8, f32, f16 or bf16. */
ASZ_OPERATOR asz_status asz_yuv_to_rgb(const asz_context *ctx, const asz_tensor *out,
                                       const asz_yuv *frame);

/* Each of these is its namesake on the frame's RGB image, which is never in memory. A sample is
 * clamped to [0, 255] before scale and bias. out has one of the dtypes above. */
ASZ_OPERATOR asz_status asz_resize_yuv(const asz_context *ctx, const asz_tensor *out,
                                       const asz_yuv *frame, const asz_resize_options *options);
ASZ_OPERATOR asz_status asz_grid_sample_yuv(const asz_context *ctx, const asz_tensor *out,
                                            const asz_yuv *frame, const asz_tensor *grid,
                                            const asz_sample_options *options);
ASZ_OPERATOR asz_status asz_warp_yuv(const asz_context *ctx, const asz_tensor *out,
                                     const asz_yuv *frame, const asz_tensor *transform,
                                     const asz_sample_options *options);
ASZ_OPERATOR asz_status asz_undistort_yuv(const asz_context *ctx, const asz_tensor *out,
                                          const asz_yuv *frame, const asz_lens *lens,
                                          const asz_sample_options *options);

#ifdef __cplusplus
}
#endif

#endif
