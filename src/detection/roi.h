/* The plan of RoI align, and of its gradient. Axes are numbered x, y. */
#ifndef ASZ_DETECTION_ROI_H
#define ASZ_DETECTION_ROI_H

#include <anysize/detection.h>

#include "core/check.h"
#include "core/field.h"
#include "core/index.h"
#include "core/route.h"
#include "matmul/matrix.h"

/* Forward, an item is a strip of so many rows of one box's bins, in a group of channels. */
enum { STRIP_BINS = 8 };

typedef struct asz_roi_plan {
    asz_field image, bins; /* the input and out, or their gradients */
    asz_matrix boxes, images;
    int64_t batch, channels, box_count, size[2], bin_count[2];
    double scale;
    float scale_f32;
    int32_t samples;
    bool unaligned;
    bool f64_positions; /* for every box; else only for those that need them */

    int64_t group;     /* channels in an item */
    bool boxes_inside; /* a group's items are neighbours, and not a box's */
    int64_t parts;     /* backward: into which threads cut the rows of a group */
} asz_roi_plan;

enum { ROI_BINS, ROI_IMAGE, ROI_BOXES, ROI_IMAGES, ROI_OPERANDS };

/* Checks a call, and plans it. `features` are its first two operands. */
asz_status asz_plan_roi(asz_roi_plan *plan, asz_call *call, const char *name,
                        const asz_context *ctx, const asz_operand features[2],
                        const asz_tensor *boxes, const asz_tensor *images,
                        const asz_roi_options *options);

/* Whether any pixel is met. */
static inline bool has_samples(const asz_roi_plan *plan) {
    return plan->image.data && plan->bins.data;
}

int64_t asz_roi_work(const asz_roi_plan *plan);

/* What the routes of both ways have in common. */
asz_route_test asz_roi_runs_can_run;
asz_route_step asz_prepare_roi_runs, asz_prepare_roi_across;

extern const asz_route_table asz_roi_routes, asz_roi_backward_routes;

DECLARE_KERNEL(asz_range_fn, asz_roi_windows);
DECLARE_KERNEL(asz_range_fn, asz_roi_runs);
DECLARE_KERNEL(asz_range_fn, asz_roi_across);

/* Items are [groups, parts]. */
DECLARE_KERNEL(asz_range_fn, asz_roi_backward_runs);
DECLARE_KERNEL(asz_range_fn, asz_roi_backward_across);

#endif
