#include "detection/attention.h"

#include "core/zero.h"

static asz_range_fn *const kernels[KERNEL_SLOTS][2] = KERNEL_TABLE(asz_attend);

static NOINLINE asz_status check_and_plan(asz_call *call, asz_attention_plan *plan,
                                          const asz_context *ctx, const asz_tensor *out,
                                          const asz_tensor *value, const asz_tensor *locations,
                                          const asz_tensor *weights, const asz_level *levels,
                                          int level_count) {
    asz_operand operands[ATTENTION_OPERANDS] = {
        OPERAND("out", out, ROLE_OUTPUT, DTYPES_FLOAT),
        OPERAND("value", value, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("locations", locations, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("weights", weights, ROLE_INPUT, DTYPES_FLOAT),
    };
    TRY(asz_begin_call(call, "deformable_attention", ctx, operands, ATTENTION_OPERANDS));
    TRY(asz_plan_attention(plan, call, operands, levels, level_count));
    return asz_check_overlap(call, operands, ATTENTION_OPERANDS);
}

asz_status asz_deformable_attention(const asz_context *ctx, const asz_tensor *out,
                                    const asz_tensor *value, const asz_tensor *locations,
                                    const asz_tensor *weights, const asz_level *levels,
                                    int level_count) {
    asz_call call;
    asz_attention_plan plan;
    TRY(check_and_plan(&call, &plan, ctx, out, value, locations, weights, levels, level_count));
    if (!has_taps(&plan))
        return asz_zero(&call, out);
    if (gpu_of(&call))
        return gpu_of(&call)->attention(&call, &plan);
    asz_parallel(&call.context->threads, all_heads(&plan), attention_work(&plan),
                 kernels[call.isa][out->dtype == ASZ_F64], &plan);
    return ASZ_OK;
}
