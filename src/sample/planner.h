/* The checks and the planning that the sampling operators share. */
#ifndef ASZ_SAMPLE_PLANNER_H
#define ASZ_SAMPLE_PLANNER_H

#include <float.h>

#include "sample/plan.h"

/* The order of a sampling call's operands. MAP is the grid or the transform, and is absent for a
 * lens. */
enum { SAMPLE_OUT, SAMPLE_INPUT, SAMPLE_MAP, SAMPLE_SCALE, SAMPLE_BIAS, SAMPLE_OPERANDS };

static inline const asz_sample_options *options_or_defaults(const asz_sample_options *options) {
    static const asz_sample_options defaults = {0};
    return options ? options : &defaults;
}

/* Checks all but the overlap of a call through a grid, a transform, or a lens. */
typedef asz_status asz_sample_check(const asz_call *call, const asz_operand *operands,
                                    const asz_sample_options *options);
asz_sample_check asz_check_grid_call, asz_check_warp_call, asz_check_lens_call;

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

/* Completes a plan, but for its route, for an image of the input's shape. It can be called again
 * for another. */
void asz_plan_image(asz_sample_plan *plan, const asz_call *call, const asz_tensor *image);

/* The `work` of a planned call, for asz_parallel. */
int64_t asz_sample_work(const asz_sample_plan *plan);

/* All three take an asz_sample_plan. */
extern const asz_route_table asz_sample_routes, asz_grad_grid_routes, asz_grad_input_routes;

/* The rows of a small warp would leave packets mostly empty, so SIMD paths walk them as one. */
void asz_merge_short_rows(asz_sample_plan *plan);

/* Of the forward call. Labels have just one. */
const asz_route *asz_take_sample_route(const asz_call *call, asz_sample_plan *plan);

/* Runs the kernel of a forward call's route over all its strips. */
void asz_share_samples(const asz_call *call, const asz_sample_plan *plan, asz_range_fn *kernel);

/* The routes "across" and "windows" serve the forward call and the backward one alike. */
bool asz_runs_across(const asz_sample_plan *plan, int least_channels);
asz_route_test asz_across_prefers, asz_windows_can_run, asz_windows_prefers;
void asz_prepare_windows(void *plan, const asz_isa_traits *traits);

/* An index as a double that is never above it, so that no rounding leads outside the image. */
static inline double index_at_most(int64_t index) {
    const int64_t rounded_away = (INT64_C(1) << (63 - DBL_MANT_DIG)) - 1;
    return (double)(index >> DBL_MANT_DIG > 0 ? index & ~rounded_away : index);
}

#endif
