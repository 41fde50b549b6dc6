/* Deformable attention and RoI align as kit cases. */
#ifndef TESTS_DETECTION_CALLS_H
#define TESTS_DETECTION_CALLS_H

#include "kit/paths.h"

typedef struct {
    asz_tensor out, value, locations, weights; /* backward, `out` is its gradient */
    const asz_level *levels;
    int level_count;
    bool backward;
    const asz_tensor *grad_value, *grad_locations, *grad_weights;
} attending;

typedef struct {
    asz_tensor bins, image, boxes; /* backward, the first two are gradients */
    const asz_tensor *images;
    asz_roi_options options;
    bool backward;
} aligning;

asz_status call_attention(const asz_context *ctx, const void *arguments, int variant);
asz_status call_roi_align(const asz_context *ctx, const void *arguments, int variant);

/* With no answer, the oracle's. Attention takes one only forward. */
void check_attention(const attending *a, const oracle_answer *answer);
void check_roi_align(const aligning *a, const oracle_answer *answer);

#endif
