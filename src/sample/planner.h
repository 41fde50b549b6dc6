/* The checks and the planning that the sampling operators share. */
#ifndef ASZ_SAMPLE_PLANNER_H
#define ASZ_SAMPLE_PLANNER_H

#include "core/check.h"
#include "sample/plan.h"

#define DTYPES_IMAGE (DTYPES_FLOAT | DTYPE_BIT(ASZ_U8) | DTYPE_BIT(ASZ_U16) | DTYPE_BIT(ASZ_I16))

/* The order of a sampling call's operands. MAP is the grid or the transform. */
enum { SAMPLE_OUT, SAMPLE_INPUT, SAMPLE_MAP, SAMPLE_SCALE, SAMPLE_BIAS, SAMPLE_OPERANDS };

static inline const asz_sample_options *options_or_defaults(const asz_sample_options *options) {
    static const asz_sample_options defaults = {0};
    return options ? options : &defaults;
}

/* Checks all but the overlap of a call through a grid, or through a transform. */
asz_status asz_check_grid_call(const asz_call *call, const asz_operand *operands,
                               const asz_sample_options *options);
asz_status asz_check_warp_call(const asz_call *call, const asz_operand *operands,
                               const asz_sample_options *options);

/* Non-empty tensors as fields: [N, C, ...], [N, ..., coordinates] and [N, rows, columns]. */
void asz_set_grid_field(asz_field *field, const asz_tensor *t);
void asz_set_transform_field(asz_field *field, const asz_tensor *t);

/* Sets the rank and the extents from `dims` sizes in a tensor's order; a long axis, if
 * `indices_matter`, makes the arithmetic f64. */
void asz_plan_extents(asz_points *points, int dims, const int64_t *sizes, bool indices_matter);

/* Plans all of a checked call with a non-empty output but its image. `grad_grid` is NULL, or one
 * more field that is walked along with the points. */
void asz_plan_samples(asz_sample_plan *plan, const asz_operand *operands,
                      const asz_sample_options *options, asz_field *grad_grid);

/* Completes a plan for an image of the input's shape. It can be called again for another. */
void asz_plan_image(asz_sample_plan *plan, const asz_tensor *image, bool forward, asz_lanes lanes);

/* The `work` of a planned call, for asz_parallel. */
int64_t asz_sample_work(const asz_sample_plan *plan);

/* The public calls with a choice of lanes, so that tests and benchmarks can force the wide ones. */
asz_status asz_sample_on(asz_lanes lanes, bool warp, const asz_context *ctx, const asz_tensor *out,
                         const asz_tensor *input, const asz_tensor *map,
                         const asz_sample_options *options);
asz_status asz_grid_sample_backward_on(asz_lanes lanes, const asz_context *ctx,
                                       const asz_tensor *grad_input, const asz_tensor *grad_grid,
                                       const asz_tensor *grad_out, const asz_tensor *input,
                                       const asz_tensor *grid, const asz_sample_options *options);

#endif
