/* asz_cdist, and asz_pdist: the same, with y = x and only the pairs above the diagonal. */
#include "distance/planner.h"

static asz_range_fn *const kernels[KERNEL_SLOTS][2] = KERNEL_TABLE(asz_distance_items);

/* Out of line, so that the kernels find the stack free of its operands. */
static NOINLINE asz_status check_call(asz_call *call, bool condensed, const asz_context *ctx,
                                      const asz_tensor *out, const asz_tensor *x,
                                      const asz_tensor *y, const asz_distance_options *options) {
    asz_operand operands[] = {
        OPERAND("out", out, ROLE_OUTPUT, DTYPES_ARITHMETIC),
        OPERAND("x", x, ROLE_INPUT, DTYPES_POINTS),
        OPERAND("y", y, condensed ? ROLE_OPTIONAL : ROLE_INPUT, DTYPES_POINTS),
    };
    asz_tensor matrix;
    TRY(asz_begin_call(call, condensed ? "pdist" : "cdist", ctx, operands, COUNT_OF(operands)));
    TRY(asz_check_points(call, &operands[0], &operands[1], condensed ? NULL : &operands[2], options,
                         &matrix));
    TRY(asz_check_shape(call, &operands[0], matrix.ndim, matrix.shape));
    return asz_check_overlap(call, operands, COUNT_OF(operands));
}

static asz_status measure_all(bool condensed, const asz_context *ctx, const asz_tensor *out,
                              const asz_tensor *x, const asz_tensor *y,
                              const asz_distance_options *options) {
    asz_call call;
    TRY(check_call(&call, condensed, ctx, out, x, y, options));
    const int64_t pairs = shape_count(out->ndim, out->shape);
    if (pairs == 0)
        return ASZ_OK;

    asz_distance_plan plan;
    asz_plan_distances(&plan, out, NULL, x, y, options);
    if (gpu_of(&call))
        return gpu_of(&call)->distances(&call, &plan);
    const int64_t work = asz_distance_work(&plan.metric, pairs);
    plan.threads = asz_useful_threads(&call.context->threads, work);
    asz_route_matrix(&call, &plan);
    asz_parallel(&call.context->threads,
                 loop_count(&plan.batch) * plan.items_down * plan.items_across, work,
                 kernels[call.isa][plan.metric.f64], &plan);
    return ASZ_OK;
}

asz_status asz_cdist(const asz_context *ctx, const asz_tensor *out, const asz_tensor *x,
                     const asz_tensor *y, const asz_distance_options *options) {
    return measure_all(false, ctx, out, x, y, options);
}

asz_status asz_pdist(const asz_context *ctx, const asz_tensor *out, const asz_tensor *x,
                     const asz_distance_options *options) {
    return measure_all(true, ctx, out, x, NULL, options);
}
