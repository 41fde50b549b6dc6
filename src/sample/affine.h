/* What asz_affine_grid shares with its backward. Both take their operands as theta, then grid. */
#ifndef ASZ_SAMPLE_AFFINE_H
#define ASZ_SAMPLE_AFFINE_H

#include "sample/planner.h"

enum { AFFINE_THETA, AFFINE_GRID, AFFINE_OPERANDS };

static inline asz_status check_affine(const asz_call *call, const asz_operand *operands) {
    const asz_tensor *grid = operands[AFFINE_GRID].view;
    TRY(asz_check_rank(call, &operands[AFFINE_GRID], 4, 5));
    const int dims = grid->ndim - 2;
    if (grid->shape[dims + 1] != dims)
        return REFUSE(call, ASZ_ERR_SHAPE,
                      "%s has shape %p, but a %dD grid has %d coordinates a point",
                      operands[AFFINE_GRID].name, SHAPE(grid), dims, dims);
    TRY(asz_check_shape(call, &operands[AFFINE_THETA], 3,
                        (const int64_t[]){grid->shape[0], dims, dims + 1}));
    return asz_check_overlap(call, operands, AFFINE_OPERANDS);
}

/* Stores the coordinates of the plan's points, from a transform or a lens. */
asz_status asz_write_grid(asz_call *call, const asz_affine_plan *plan);

/* For a non-empty grid. */
static inline void plan_affine(asz_affine_plan *plan, const asz_tensor *grid,
                               const asz_tensor *theta, bool align_corners) {
    asz_set_grid_field(&plan->grid, grid);
    plan->points = (asz_points){
        .batch = grid->shape[0],
        .source = POINTS_AFFINE,
        .coordinates = ASZ_COORDS_NORMALIZED,
        .align_corners = align_corners,
        .f64 = grid->dtype == ASZ_F64 || theta->dtype == ASZ_F64,
    };
    asz_set_transform_field(&plan->points.map, theta);
    asz_plan_extents(&plan->points, grid->ndim - 2, &grid->shape[1], true);
}

#endif
