/* The backward calls against finite differences of the forward ones, in f64. */
#include "kit/differences.h"
#include "kit/random.h"
#include "kit/tensors.h"
#include "kit/test.h"
#include "sample/calls.h"

typedef struct {
    asz_tensor out, input, grid, theta;
    asz_sample_options options;
} chain;

static void sample(const void *arguments) {
    const chain *c = arguments;
    CHECK(asz_grid_sample(NULL, &c->out, &c->input, &c->grid, &c->options) == ASZ_OK);
}

static void make_grid_and_sample(const void *arguments) {
    const chain *c = arguments;
    CHECK(asz_affine_grid(NULL, &c->grid, &c->theta, c->options.align_corners) == ASZ_OK);
    sample(c);
}

static void differences(void) {
    const int dims = (int)kit_between(2, 3);
    const asz_tensor scale = KIT_WITH(KIT_DENSE(ASZ_F64, 2), 0.5, -3);
    const int64_t grids = kit_between(1, 2), images = kit_between(1, 2);
    chain c = {.options = mode_numbered((int)kit_between(0, MODES - 1))};
    c.options.coordinates = (asz_coordinates)kit_between(0, 2);
    c.options.fill = 0.7;
    c.options.scale = c.options.bias = kit_one_in(2) ? &scale : NULL;
    c.input = kit_dense(ASZ_F64, dims + 2, (const int64_t[]){images, 2, 3, 4, 2});
    c.out =
        kit_dense(ASZ_F64, dims + 2, (const int64_t[]){images == 1 ? grids : images, 2, 2, 3, 2});
    c.grid = kit_dense(ASZ_F64, dims + 2, (const int64_t[]){grids, 2, 3, 2, 3});
    c.theta = KIT_DENSE(ASZ_F64, grids, dims, dims + 1);
    const asz_tensor grad_out = kit_like(&c.out), grad_input = kit_like(&c.input),
                     grad_grid = kit_like(&c.grid), grad_theta = kit_like(&c.theta);
    kit_fill_uniform(&c.input, -1, 1);
    kit_fill_uniform(&c.theta, -1, 1);
    kit_fill_uniform(&grad_out, -1, 1);

    make_grid_and_sample(&c);
    CHECK(asz_grid_sample_backward(NULL, &grad_input, &grad_grid, &grad_out, &c.input, &c.grid,
                                   &c.options) == ASZ_OK);
    CHECK(asz_affine_grid_backward(NULL, &grad_theta, &grad_grid, c.options.align_corners) ==
          ASZ_OK);
    kit_check_gradient(sample, &c, &c.out, &grad_out, &c.input, &grad_input);
    kit_check_gradient(sample, &c, &c.out, &grad_out, &c.grid, &grad_grid);
    kit_check_gradient(make_grid_and_sample, &c, &c.out, &grad_out, &c.theta, &grad_theta);
}

TEST(sample, finite_differences) {
    kit_need_all_dtypes();
    kit_generate(200, differences);
}
