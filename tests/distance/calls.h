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
} measuring;

asz_status call_distances(const asz_context *ctx, const void *arguments, int variant);
asz_status call_distances_backward(const asz_context *ctx, const void *arguments, int variant);

/* These check against the answers given, and against the oracle's where those are NULL. */
void check_distances(const measuring *m, const oracle_answer *answer);
void check_distances_backward(const measuring *m, const oracle_answer *grad_x);
void check_neighbours(measuring m);

#endif
