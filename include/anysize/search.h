/* Neighbours within a radius, by brute force or in a k-d tree, and farthest points. The points and
 * the metrics are those of distance.h; docs/search.md says which call to choose. */
#ifndef ANYSIZE_SEARCH_H
#define ANYSIZE_SEARCH_H

#include <anysize/distance.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All zero: Euclidean. */
typedef struct asz_search_options {
    asz_distance_options distance;
    int64_t reserved[4];
} asz_search_options;

/* asz_knn for any k: the nearest points within `radius`, which may be INFINITY, and then INFINITY
 * and -1. counts [..., P] may be NULL. It has the dtype of indices, and gets the number of points
 * within the radius, past k too. A NaN distance is never within it. */
ASZ_OPERATOR asz_status asz_search(const asz_context *ctx, const asz_tensor *distances,
                                   const asz_tensor *indices, const asz_tensor *counts,
                                   const asz_tensor *queries, const asz_tensor *points,
                                   double radius, const asz_search_options *options);

/* A k-d tree over points [R, D], of f32 or f64 with D from 1 to 16, is a dense u8 vector of this
 * many bytes, aligned to 8. -1 for points that no tree takes. It reads only their shape and dtype.
 */
ASZ_API int64_t asz_tree_bytes(const asz_tensor *points);

/* The tree holds its own copy of the finite points, and no pointers. It is the same on every
 * processor, and may be stored or put in flash. CPU only. */
ASZ_OPERATOR asz_status asz_tree_build(const asz_context *ctx, const asz_tensor *tree,
                                       const asz_tensor *points);

/* asz_search in the points of a tree, for queries [..., P, D] of their dtype. The metric is
 * Euclidean, its square, or Minkowski's with a p of 1, 2 or INFINITY. */
ASZ_OPERATOR asz_status asz_tree_search(const asz_context *ctx, const asz_tensor *distances,
                                        const asz_tensor *indices, const asz_tensor *counts,
                                        const asz_tensor *queries, const asz_tensor *tree,
                                        double radius, const asz_search_options *options);

/* indices [..., k], of i64 or i32: `first`, and then each time the point farthest from those
 * chosen; the lowest index among equals, and points that are not finite last. points [..., R, D]
 * are f32 or f64, with k <= R. squares [..., R], of that dtype, gets each point's squared distance
 * to the nearest finite one of the k, or NaN if the point is not finite itself. */
ASZ_OPERATOR asz_status asz_farthest_points(const asz_context *ctx, const asz_tensor *indices,
                                            const asz_tensor *squares, const asz_tensor *points,
                                            int64_t first);

#ifdef __cplusplus
}
#endif

#endif
