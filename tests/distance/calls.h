/* The distance calls as kit cases. */
#ifndef TESTS_DISTANCE_CALLS_H
#define TESTS_DISTANCE_CALLS_H

#include "kit/paths.h"

typedef struct {
    asz_tensor out, x;
    const asz_tensor *y; /* NULL for pdist */
    asz_distance_options options;
    const asz_tensor *grad_out, *grad_x, *grad_y;
    const asz_tensor *indices;  /* knn; out is its distances */
    const oracle_answer *truth; /* knn: the whole matrix */
    const double *radius;       /* makes knn a search */
    const asz_tensor *counts;
    const asz_tensor *tree; /* of y; searched in its place */
} measuring;

asz_status call_distances(const asz_context *ctx, const void *arguments, int variant);
asz_status call_distances_backward(const asz_context *ctx, const void *arguments, int variant);

/* These check against the answers given, and against the oracle's where those are NULL. */
void check_distances(const measuring *m, const oracle_answer *answer);
void check_distances_backward(const measuring *m, const oracle_answer *grad_x);
void check_neighbours(measuring m);

/* Points that are random, or hard in some way. Calls with the same `groups` share points. */
typedef enum {
    PLAIN,
    FAR_AWAY,
    CLUSTERS,
    DUPLICATES,
    LATTICE,
    A_PATH,
    MIXED_SCALES,
    EXTREME,
    PADDED, /* whole rows of zeros, infinities, NaN, and tiny or huge numbers */
    NOT_FINITE
} hostility;
void fill_points(const asz_tensor *t, hostility kind, int64_t groups, double extreme);

/* Makes knn a search, with a radius that often is some pair's distance, and maybe with counts. */
void make_search(measuring *m);

#endif
