#include "sample/affine.h"

asz_status asz_write_grid(asz_call *call, const asz_affine_plan *plan) {
    static asz_range_fn *const kernels[KERNEL_SLOTS][2] = KERNEL_TABLE_WITH_F64(asz_affine_strips);
    const asz_points *points = &plan->points;
    if (gpu_of(call))
        return gpu_of(call)->affine_grid[points->f64](call, plan);
    suit_isa(call, points->f64);
    asz_parallel(&call->context->threads, points->batch * strips_per_image(points),
                 points->batch * points_per_image(points) * points->dims,
                 kernels[call->isa][points->f64], plan);
    return ASZ_OK;
}

asz_status asz_affine_grid(const asz_context *ctx, const asz_tensor *grid, const asz_tensor *theta,
                           bool align_corners) {
    asz_operand operands[AFFINE_OPERANDS] = {
        OPERAND("theta", theta, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("grid", grid, ROLE_OUTPUT, DTYPES_FLOAT),
    };
    asz_call call;
    TRY(asz_begin_call(&call, "affine_grid", ctx, operands, AFFINE_OPERANDS));
    TRY(check_affine(&call, operands));
    if (operands[AFFINE_GRID].extent.count == 0)
        return ASZ_OK;

    asz_affine_plan plan;
    plan_affine(&plan, grid, theta, align_corners);
    return asz_write_grid(&call, &plan);
}
