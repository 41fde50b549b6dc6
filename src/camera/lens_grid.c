#include "camera/lens.h"
#include "sample/affine.h"

asz_status asz_lens_grid(const asz_context *ctx, const asz_tensor *grid, const asz_lens *lens) {
    asz_operand operand = OPERAND("grid", grid, ROLE_OUTPUT, DTYPES_ARITHMETIC);
    asz_call call;
    asz_lens_plan planned;
    TRY(asz_begin_call(&call, "lens_grid", ctx, &operand, 1));
    TRY(asz_plan_lens(&call, &planned, lens));
    TRY(asz_check_rank(&call, &operand, 4, 4));
    TRY(asz_check_shape(&call, &operand, 4,
                        (const int64_t[]){1, grid->shape[1], grid->shape[2], 2}));
    TRY(asz_check_overlap(&call, &operand, 1));
    if (operand.extent.count == 0)
        return ASZ_OK;

    asz_affine_plan plan = {.points = {.batch = 1,
                                       .source = POINTS_LENS,
                                       .coordinates = ASZ_COORDS_PIXELS,
                                       .f64 = grid->dtype == ASZ_F64}};
    asz_set_grid_field(&plan.grid, grid);
    asz_plan_extents(&plan.points, 2, &grid->shape[1], true);
    asz_look_through(&plan.points, &call, &planned);
    return asz_write_grid(&call, &plan);
}
