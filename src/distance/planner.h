/* The checks and the planning that the distance operators share. */
#ifndef ASZ_DISTANCE_PLANNER_H
#define ASZ_DISTANCE_PLANNER_H

#include "core/check.h"
#include "distance/plan.h"

#define DTYPES_POINTS (DTYPES_FLOAT | DTYPE_BIT(ASZ_U8) | DTYPE_BIT(ASZ_I8))

/* Checks the options, x, y, and the dtype of `out`. Gives the shape of their matrix of distances:
 * [..., P, R], or if y is NULL [..., P (P - 1) / 2]. */
asz_status asz_check_points(const asz_call *call, const asz_operand *out, const asz_operand *x,
                            const asz_operand *y, const asz_distance_options *options,
                            asz_tensor *matrix);

/* For checked options and points. `worthwhile` is what ASZ_METHOD_AUTO makes of the sizes. */
asz_metric_plan asz_plan_metric(const asz_call *call, const asz_distance_options *options,
                                const asz_tensor *x, bool worthwhile);

/* All of a plan but its items, for a non-empty out. y is NULL for pdist, and indices but for knn.
 */
void asz_plan_distances(asz_distance_plan *plan, const asz_call *call, const asz_tensor *out,
                        const asz_tensor *indices, const asz_tensor *x, const asz_tensor *y,
                        const asz_distance_options *options);

/* The `work` of so many pairs, for asz_parallel. */
int64_t asz_distance_work(const asz_metric_plan *metric, int64_t pairs);

#endif
