#include "sample/affine.h"

static asz_range_fn *const kernels[KERNEL_SLOTS][2] = KERNEL_TABLE_WITH_F64(asz_affine_strips);

asz_status asz_affine_grid(const asz_context *ctx, const asz_tensor *grid, const asz_tensor *theta,
                           bool align_corners) {
    asz_operand operands[AFFINE_OPERANDS] = {
        OPERAND("theta", theta, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("grid", grid, ROLE_OUTPUT, DTYPES_FLOAT),
    };
    asz_call call;
    TRY(asz_begin_call(&call, "affine_grid", ctx, operands, AFFINE_OPERANDS));
    TRY(check_affine(&call, operands));
    const int64_t count = operands[AFFINE_GRID].extent.count;
    if (count == 0)
        return ASZ_OK;

    asz_affine_plan plan;
    plan_affine(&plan, grid, theta, align_corners);
    if (gpu_of(&call))
        return gpu_of(&call)->affine_grid[plan.points.f64](&call, &plan);
    suit_isa(&call, plan.points.f64);
    asz_parallel(&call.context->threads, plan.points.batch * strips_per_image(&plan.points), count,
                 kernels[call.isa][plan.points.f64], &plan);
    return ASZ_OK;
}
