/* Pairwise distances and nearest neighbours. docs/distances.md has the accuracy promise.
 *
 * x [..., P, D] and y [..., R, D] are rows of points, and their leading dimensions broadcast. They
 * share a dtype, of f32, f64, f16, bf16, u8 and i8; or x is f32, and y any of the last four.
 * Distances are f64 for f64 points, else f32. */
#ifndef ANYSIZE_DISTANCE_H
#define ANYSIZE_DISTANCE_H

#include <anysize/context.h>
#include <anysize/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What is measured. A NaN in a row makes that row's distances NaN, under every metric. */
typedef enum ASZ_ENUM asz_metric {
    ASZ_METRIC_EUCLIDEAN,
    ASZ_METRIC_SQEUCLIDEAN,
    ASZ_METRIC_MINKOWSKI,
    ASZ_METRIC_COSINE,      /* 1 - cos; a zero row is at 1 from every finite row */
    ASZ_METRIC_HAMMING,     /* differing bits between rows of u8 */
    ASZ_METRIC_NEGATIVE_DOT /* -(x . y), so that the best match is the nearest */
} asz_metric;

/* How Euclidean distances are computed. It changes the speed, and never the error bound. */
typedef enum ASZ_ENUM asz_method {
    ASZ_METHOD_AUTO,
    ASZ_METHOD_DIRECT,
    ASZ_METHOD_MATMUL
} asz_method;

/* All zero: Euclidean. */
typedef struct asz_distance_options {
    asz_metric metric;
    asz_method method;
    double p; /* ASZ_METRIC_MINKOWSKI only: 0 to INFINITY */
} asz_distance_options;

/* out [..., P, R]: from each row of x to each row of y. */
ASZ_OPERATOR asz_status asz_cdist(const asz_context *ctx, const asz_tensor *out,
                                  const asz_tensor *x, const asz_tensor *y,
                                  const asz_distance_options *options);

/* The gradients of asz_cdist, whose result is `distances`; either may be NULL. All tensors are f32,
 * or all f64. A pair at distance 0 contributes 0, except to the negative dot product, and a
 * broadcast input gets the batch's sum. */
ASZ_OPERATOR asz_status asz_cdist_backward(const asz_context *ctx, const asz_tensor *grad_x,
                                           const asz_tensor *grad_y, const asz_tensor *grad_out,
                                           const asz_tensor *x, const asz_tensor *y,
                                           const asz_tensor *distances,
                                           const asz_distance_options *options);

/* out [..., P (P - 1) / 2]: between the rows i < j of x, in row-major order. */
ASZ_OPERATOR asz_status asz_pdist(const asz_context *ctx, const asz_tensor *out,
                                  const asz_tensor *x, const asz_distance_options *options);

/* The gradient of asz_pdist, under the rules of asz_cdist_backward. */
ASZ_OPERATOR asz_status asz_pdist_backward(const asz_context *ctx, const asz_tensor *grad_x,
                                           const asz_tensor *grad_out, const asz_tensor *x,
                                           const asz_tensor *distances,
                                           const asz_distance_options *options);

/* The k nearest points of each query: distances and indices (i64 or i32) are [..., P, k], with k <=
 * R, ordered by distance and then by index, NaN last. No full matrix is ever stored. */
ASZ_OPERATOR asz_status asz_knn(const asz_context *ctx, const asz_tensor *distances,
                                const asz_tensor *indices, const asz_tensor *queries,
                                const asz_tensor *points, const asz_distance_options *options);

#ifdef __cplusplus
}
#endif

#endif
