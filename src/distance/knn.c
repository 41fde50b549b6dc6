/* asz_knn, and asz_search: the same with a radius, counts and any k. */
#include <anysize/search.h>

#include "distance/planner.h"
#include "distance/results.h"

/* Out of line, so that the kernels find the stack free of its operands. */
static NOINLINE asz_status check_call(asz_call *call, bool any_k, const asz_context *ctx,
                                      const asz_tensor *const *tensors,
                                      const asz_distance_options *options) {
    const asz_tensor *distances = tensors[FOUND_DISTANCES];
    asz_operand operands[SEARCH_OPERANDS] = {
        RESULT_OPERANDS(distances, tensors[FOUND_INDICES], tensors[FOUND_COUNTS]),
        OPERAND("queries", tensors[QUERIES], ROLE_INPUT, DTYPES_POINTS),
        OPERAND("points", tensors[POINTS], ROLE_INPUT, DTYPES_POINTS),
    };
    asz_tensor matrix;
    TRY(asz_begin_call(call, any_k ? "search" : "knn", ctx, operands, SEARCH_OPERANDS));
    TRY(asz_check_points(call, &operands[FOUND_DISTANCES], &operands[QUERIES], &operands[POINTS],
                         options, &matrix));
    const int last = matrix.ndim - 1;
    if (!any_k && distances->ndim == matrix.ndim && distances->shape[last] > matrix.shape[last])
        return REFUSE(call, ASZ_ERR_SHAPE,
                      "k is %jd but there are only %jd points; asz_search takes any k",
                      distances->shape[last], matrix.shape[last]);
    return asz_check_results(call, operands, &matrix);
}

asz_status asz_knn(const asz_context *ctx, const asz_tensor *distances, const asz_tensor *indices,
                   const asz_tensor *queries, const asz_tensor *points,
                   const asz_distance_options *options) {
    asz_call call;
    TRY(check_call(&call, false, ctx,
                   (const asz_tensor *[]){distances, indices, NULL, queries, points}, options));
    if (is_empty(distances))
        return ASZ_OK;

    asz_distance_plan plan;
    asz_plan_distances(&plan, distances, indices, queries, points, options);
    asz_select_nearest(&plan.wanted, distances, plan.columns);
    return asz_find_neighbours(&call, &plan);
}

asz_status asz_search(const asz_context *ctx, const asz_tensor *distances,
                      const asz_tensor *indices, const asz_tensor *counts,
                      const asz_tensor *queries, const asz_tensor *points, double radius,
                      const asz_search_options *options) {
    const asz_distance_options *metric = options ? &options->distance : NULL;
    asz_call call;
    TRY(check_call(&call, true, ctx,
                   (const asz_tensor *[]){distances, indices, counts, queries, points}, metric));
    if (options)
        TRY(check_reserved(&call, "options'", options->reserved));
    TRY(asz_check_radius(&call, radius));
    if (is_empty(counts ? counts : distances))
        return ASZ_OK;

    asz_distance_plan plan;
    asz_plan_distances(&plan, distances, indices, queries, points, metric);
    asz_select_nearest(&plan.wanted, distances, plan.columns);
    asz_bound_selection(&plan.wanted, distances, counts, radius);
    return asz_find_neighbours(&call, &plan);
}
