/* Resizing images and volumes. docs/resize.md has the conventions. */
#ifndef ANYSIZE_RESIZE_H
#define ANYSIZE_RESIZE_H

#include <anysize/context.h>
#include <anysize/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Cubic is Keys' kernel with a = -0.75; with antialias, a = -0.5. Area is the mean of what an
 * output pixel covers. */
typedef enum ASZ_ENUM asz_filter {
    ASZ_FILTER_LINEAR,
    ASZ_FILTER_NEAREST,
    ASZ_FILTER_CUBIC,
    ASZ_FILTER_AREA
} asz_filter;

/* What the two images have in common. */
typedef enum ASZ_ENUM asz_alignment {
    ASZ_ALIGN_EDGES,   /* their outer edges: "half pixel" */
    ASZ_ALIGN_CORNERS, /* the centres of their corner pixels */
    ASZ_ALIGN_ORIGIN   /* the centre of their first pixel: "asymmetric" */
} asz_alignment;

/* All zero: linear, with the edges aligned. Area and antialias need that alignment. */
typedef struct asz_resize_options {
    asz_filter filter;
    asz_alignment alignment;
    bool antialias;              /* linear and cubic widen as they shrink, as in Pillow */
    const asz_tensor *scale;     /* optional, f32 or f64 [C]: out = sample * scale + bias */
    const asz_tensor *bias;      /* likewise */
    const asz_tensor *letterbox; /* likewise, in 2D: keep the proportions, on this colour */
    int64_t reserved[4];         /* zeros */
} asz_resize_options;

/* A rectangle of pixels. This struct never grows. */
typedef struct asz_box {
    int64_t top, left, height, width;
} asz_box;

/* out [N, C, Ho, Wo] from input [N, C, H, W], or the same with a depth. f64 gives f64, and any of
 * f32, f16, bf16, u8, i8, u16 and i16 gives any of them. Nearest with no scale and no bias also
 * moves labels of i32, i64 or bool. */
ASZ_OPERATOR asz_status asz_resize(const asz_context *ctx, const asz_tensor *out,
                                   const asz_tensor *input, const asz_resize_options *options);

/* Where a letterboxed picture lies in its output; all zero if a size is below 1. */
ASZ_API asz_box asz_letterbox(int64_t height, int64_t width, int64_t out_height, int64_t out_width);

#ifdef __cplusplus
}
#endif

#endif
