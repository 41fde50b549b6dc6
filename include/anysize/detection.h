/* What detection models sample their feature maps with: deformable attention and RoI align.
 * docs/detection.md has the formulas. */
#ifndef ANYSIZE_DETECTION_H
#define ANYSIZE_DETECTION_H

#include <stdbool.h>

#include <anysize/context.h>
#include <anysize/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ASZ_MAX_LEVELS 16

/* One feature map of a pyramid, and how many points a head samples in it. */
typedef struct asz_level {
    int64_t height, width, points;
} asz_level;

/* out [N, Q, M, D]: for each query and head, the sum of T linear samples of value [N, S, M, D],
 * at locations [N, Q, M, T, 2] and times weights [N, Q, M, T]. The levels lie end to end in value,
 * each row-major, so S is the sum of their pixels; a head's points run level by level, so T is the
 * sum of their points. A location is (x, y), from 0 to 1 across its level. Outside are zeros.
 *
 * value and out have one float dtype. locations and weights each have that, or f32. `levels` is
 * host memory. */
ASZ_OPERATOR asz_status asz_deformable_attention(const asz_context *ctx, const asz_tensor *out,
                                                 const asz_tensor *value,
                                                 const asz_tensor *locations,
                                                 const asz_tensor *weights, const asz_level *levels,
                                                 int level_count);

/* value is f32 or f64. A gradient has the dtype of its tensor, or is NULL if it is not wanted. */
ASZ_OPERATOR asz_status asz_deformable_attention_backward(
    const asz_context *ctx, const asz_tensor *grad_value, const asz_tensor *grad_locations,
    const asz_tensor *grad_weights, const asz_tensor *grad_out, const asz_tensor *value,
    const asz_tensor *locations, const asz_tensor *weights, const asz_level *levels,
    int level_count);

/* All zero: torchvision's aligned=True, and ONNX's half_pixel. */
typedef struct asz_roi_options {
    double scale;    /* from the boxes' units to the input's pixels; 0 means 1 */
    int32_t samples; /* along each side of a bin; 0 adapts to the box */
    bool unaligned;  /* torchvision's aligned=False, ONNX's output_half_pixel */
    int64_t reserved[4];
} asz_roi_options;

/* out [K, C, Ph, Pw]: each of boxes [K, 4], as (x1, y1, x2, y2), cut into bins, and each bin the
 * mean of its samples of input [N, C, H, W]. images [K], of i32 or i64, names each box's image;
 * NULL means image 0. A box that is not finite, or names no image, gives zeros.
 *
 * input and out have one float dtype. boxes have that, or f32. */
ASZ_OPERATOR asz_status asz_roi_align(const asz_context *ctx, const asz_tensor *out,
                                      const asz_tensor *input, const asz_tensor *boxes,
                                      const asz_tensor *images, const asz_roi_options *options);

/* grad_input and grad_out are f32 or f64. */
ASZ_OPERATOR asz_status asz_roi_align_backward(const asz_context *ctx, const asz_tensor *grad_input,
                                               const asz_tensor *grad_out, const asz_tensor *boxes,
                                               const asz_tensor *images,
                                               const asz_roi_options *options);

#ifdef __cplusplus
}
#endif

#endif
