/* asz_grid_sample and asz_warp, which differ only in where coordinates come from. */
#include "sample/planner.h"

static asz_status sample(bool warp, const asz_context *ctx, const asz_tensor *out,
                         const asz_tensor *input, const asz_tensor *map,
                         const asz_sample_options *options) {
    options = options_or_defaults(options);
    asz_operand operands[SAMPLE_OPERANDS] = {
        OPERAND("out", out, ROLE_OUTPUT, DTYPES_IMAGE),
        OPERAND("input", input, ROLE_INPUT, DTYPES_IMAGE),
        OPERAND(warp ? "transform" : "grid", map, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("scale", options->scale, ROLE_OPTIONAL, DTYPES_ARITHMETIC),
        OPERAND("bias", options->bias, ROLE_OPTIONAL, DTYPES_ARITHMETIC),
    };
    asz_call call;
    TRY(asz_begin_call(&call, warp ? "warp" : "grid_sample", ctx, operands, SAMPLE_OPERANDS));
    TRY(warp ? asz_check_warp_call(&call, operands, options)
             : asz_check_grid_call(&call, operands, options));
    TRY(asz_check_overlap(&call, operands, SAMPLE_OPERANDS));
    if (operands[SAMPLE_OUT].extent.count == 0)
        return ASZ_OK;

    asz_sample_plan plan;
    asz_plan_samples(&plan, operands, options, NULL);
    asz_plan_image(&plan, &call, input);
    if (gpu_of(&call))
        return gpu_of(&call)->sample(&call, &plan);
    suit_isa(&call, plan.points.f64);
    const asz_route *route = asz_take_sample_route(&call, &plan);
    asz_parallel(&call.context->threads, plan.points.batch * strips_per_image(&plan.points),
                 asz_sample_work(&plan), route->kernel.items[call.isa][plan.f64], &plan);
    return ASZ_OK;
}

asz_status asz_grid_sample(const asz_context *ctx, const asz_tensor *out, const asz_tensor *input,
                           const asz_tensor *grid, const asz_sample_options *options) {
    return sample(false, ctx, out, input, grid, options);
}

asz_status asz_warp(const asz_context *ctx, const asz_tensor *out, const asz_tensor *input,
                    const asz_tensor *transform, const asz_sample_options *options) {
    return sample(true, ctx, out, input, transform, options);
}
