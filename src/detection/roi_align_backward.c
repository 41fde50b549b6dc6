#include "core/zero.h"
#include "detection/roi.h"

static const asz_route routes[] = {
    {"runs",
     FEATURE_SIMD,
     WITH_SIMD(asz_roi_runs_can_run, NULL, asz_prepare_roi_runs),
     {KERNEL_TABLE_SIMD(asz_roi_backward_runs)}},
    {"across", 0, NULL, NULL, asz_prepare_roi_across, {KERNEL_TABLE(asz_roi_backward_across)}},
};

const asz_route_table asz_roi_backward_routes = {"roi_align_backward", routes, COUNT_OF(routes)};

asz_status asz_roi_align_backward(const asz_context *ctx, const asz_tensor *grad_input,
                                  const asz_tensor *grad_out, const asz_tensor *boxes,
                                  const asz_tensor *images, const asz_roi_options *options) {
    const asz_operand features[] = {
        OPERAND("grad_out", grad_out, ROLE_INPUT, DTYPES_ARITHMETIC),
        OPERAND("grad_input", grad_input, ROLE_OUTPUT, DTYPES_ARITHMETIC)};
    asz_call call;
    asz_roi_plan plan;
    TRY(asz_plan_roi(&plan, &call, "roi_align_backward", ctx, features, boxes, images, options));
    TRY(asz_zero(&call, grad_input));
    if (!has_samples(&plan))
        return ASZ_OK;
    if (gpu_of(&call))
        return gpu_of(&call)->roi_align_backward(&call, &plan);

    /* A thread adds to groups of its own. Only if there are too few does it take a part of their
     * rows, and pass over the taps that miss those. */
    const asz_route *route = asz_take_route(&call, &asz_roi_backward_routes, &plan);
    const int64_t work = asz_roi_work(&plan), groups = ceil_div(plan.channels, plan.group),
                  threads = asz_useful_threads(&call.context->threads, work);
    plan.parts = min64(ceil_div(threads, groups), plan.batch * plan.size[1]);
    asz_parallel(&call.context->threads, groups * plan.parts, work,
                 route->kernel.items[call.isa][grad_out->dtype == ASZ_F64], &plan);
    return ASZ_OK;
}
