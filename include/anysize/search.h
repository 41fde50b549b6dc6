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

#ifdef __cplusplus
}
#endif

#endif
