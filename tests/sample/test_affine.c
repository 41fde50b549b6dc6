/* asz_affine_grid and its backward against the oracle. */

#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "sample/calls.h"

static affine any_affine(asz_dtype grid_dtype, asz_dtype theta_dtype) {
    const int dims = (int)kit_between(2, 3);
    int64_t shape[5] = {kit_size(3), kit_size(6), kit_size(6), kit_size(6)};
    shape[dims] = kit_size(300);
    shape[dims + 1] = dims;
    if (kit_one_in(25)) { /* Large enough for threads, and some too long for f32 indices. */
        shape[0] = KIT_PICK(1, 9);
        shape[1] = shape[2] = 1;
        shape[dims] = kit_between(1, 300);
        shape[kit_between(1, dims - 1)] = 80000 / shape[0] / shape[dims];
        if (kit_one_in(4) && shape[0] == 1) {
            shape[1] = shape[2] = 1;
            shape[dims] = 70001;
        }
    }
    affine a = {.align_corners = kit_one_in(2)};
    a.grid = kit_any_output(grid_dtype, dims + 2, shape, dims);
    a.theta = kit_any_output(theta_dtype, KIT_SHAPE(shape[0], dims, dims + 1), 1);
    kit_describe_tensor("grid", &a.grid);
    kit_describe_tensor("theta", &a.theta);
    return a;
}

static void affine_grids(void) {
    const asz_dtype grid_dtype = kit_any_float();
    const affine a = any_affine(grid_dtype, kit_any_float());
    kit_fill_uniform(&a.theta, -2, 2);
    check_affine(&a);
}

static void affine_gradients(void) {
    const asz_dtype dtype = kit_one_in(3) ? ASZ_F64 : ASZ_F32;
    affine a = any_affine(dtype, dtype);
    kit_fill_uniform(&a.grid, -0.5, 1);
    a.backward = true;
    check_affine(&a);
}

TEST(sample, affine_grids) { kit_generate(300, affine_grids); }
TEST(sample, affine_gradients) { kit_generate(300, affine_gradients); }
