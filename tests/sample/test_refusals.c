/* Bad input gets a status and a message that names the cause, and nothing is written. */
#include "kit/tensors.h"
#include "kit/test.h"

typedef struct {
    asz_tensor out, input, grid, theta;
} good;

static good good_tensors(void) {
    return (good){KIT_DENSE(ASZ_F32, 2, 3, 4, 5), KIT_WITH(KIT_DENSE(ASZ_F32, 2, 3, 6, 7), 1),
                  KIT_WITH(KIT_DENSE(ASZ_F32, 2, 4, 5, 2), 0),
                  KIT_WITH(KIT_DENSE(ASZ_F32, 2, 2, 3), 0)};
}

static asz_status sample(asz_tensor out, asz_tensor input, asz_tensor grid) {
    return asz_grid_sample(kit_listening(), &out, &input, &grid, NULL);
}

static asz_status sample_with(const good *g, asz_sample_options options) {
    return asz_grid_sample(kit_listening(), &g->out, &g->input, &g->grid, &options);
}

static asz_status warp(asz_tensor out, asz_tensor input, asz_tensor transform) {
    return asz_warp(kit_listening(), &out, &input, &transform, NULL);
}

#define F32(...) KIT_DENSE(ASZ_F32, __VA_ARGS__)

TEST(sample_refusals, missing_tensors_and_unknown_options) {
    const good g = good_tensors();
    REFUSED(asz_grid_sample(kit_listening(), NULL, &g.input, &g.grid, NULL), ASZ_ERR_ARGUMENT,
            "grid_sample: out is NULL");
    REFUSED(asz_grid_sample(kit_listening(), &g.out, NULL, &g.grid, NULL), ASZ_ERR_ARGUMENT,
            "input is NULL");
    REFUSED(asz_warp(kit_listening(), &g.out, &g.input, NULL, NULL), ASZ_ERR_ARGUMENT,
            "warp: transform is NULL");
    REFUSED(sample_with(&g, (asz_sample_options){.interpolation = 3}), ASZ_ERR_ARGUMENT,
            "unknown interpolation 3");
    REFUSED(sample_with(&g, (asz_sample_options){.padding = (asz_padding)-1}), ASZ_ERR_ARGUMENT,
            sizeof(asz_padding) == 1 ? "unknown padding 255" : "unknown padding -1");
    REFUSED(sample_with(&g, (asz_sample_options){.coordinates = 9}), ASZ_ERR_ARGUMENT,
            "unknown coordinates 9");
    REFUSED(asz_warp(kit_listening(), &g.out, &g.input, &g.theta,
                     &(asz_sample_options){.coordinates = ASZ_COORDS_FLOW}),
            ASZ_ERR_ARGUMENT, "flow");
    CHECK(asz_grid_sample(NULL, NULL, NULL, NULL, NULL) == ASZ_ERR_ARGUMENT);
}

TEST(sample_refusals, shapes) {
    const good g = good_tensors();
    REFUSED(sample(g.out, F32(3, 6, 7), g.grid), ASZ_ERR_SHAPE,
            "input must have 4 to 5 dimensions but has 3");
    REFUSED(sample(g.out, g.input, F32(2, 1, 4, 5, 3)), ASZ_ERR_SHAPE,
            "grid must have 4 dimensions but has 5");
    REFUSED(sample(g.out, g.input, F32(2, 4, 5, 3)), ASZ_ERR_SHAPE,
            "grid [2,4,5,3] has 3 coordinates");
    REFUSED(sample(g.out, g.input, F32(3, 4, 5, 2)), ASZ_ERR_SHAPE,
            "input has batch 2 but grid has 3");
    REFUSED(sample(F32(2, 3, 5, 4), g.input, g.grid), ASZ_ERR_SHAPE,
            "out has shape [2,3,5,4] but must have [2,3,4,5]");
    REFUSED(sample(F32(0, 3, 4, 5), g.input, g.grid), ASZ_ERR_SHAPE, "must have [2,3,4,5]");
    REFUSED(sample(g.out, F32(2, 3, 0, 7), g.grid), ASZ_ERR_SHAPE,
            "input [2,3,0,7] has an empty axis");
    REFUSED(sample(F32(0, 3, 4, 5), F32(0, 3, 6, 7), F32(0, 4, 5, 1)), ASZ_ERR_SHAPE,
            "has 1 coordinates");
    const asz_tensor four = F32(4);
    REFUSED(sample_with(&g, (asz_sample_options){.scale = &four}), ASZ_ERR_SHAPE,
            "scale has shape [4] but must have [3]");
    REFUSED(sample_with(&g, (asz_sample_options){.bias = &four}), ASZ_ERR_SHAPE,
            "bias has shape [4]");

    REFUSED(warp(g.out, g.input, F32(2, 3)), ASZ_ERR_SHAPE, "transform must have 3 dimensions");
    REFUSED(warp(g.out, g.input, F32(2, 3, 4)), ASZ_ERR_SHAPE, "needs [N,2,3] or [N,3,3]");
    REFUSED(warp(F32(2, 3, 1, 4, 5), F32(2, 3, 1, 6, 7), F32(2, 3, 3)), ASZ_ERR_SHAPE,
            "needs [N,3,4]");
    REFUSED(warp(F32(2, 3, 4), g.input, g.theta), ASZ_ERR_SHAPE, "out must have 4 dimensions");
    REFUSED(warp(F32(2, 1, 4, 5), g.input, g.theta), ASZ_ERR_SHAPE, "must have [2,3,4,5]");
    REFUSED(warp(g.out, F32(2, 3, 6, 0), g.theta), ASZ_ERR_SHAPE, "empty axis");
}

TEST(sample_refusals, dtypes) {
    kit_need_all_dtypes();
    const good g = good_tensors();
    REFUSED(sample(g.out, KIT_DENSE(ASZ_C64, 2, 3, 6, 7), g.grid), ASZ_ERR_DTYPE,
            "input has dtype c64 but must have one of f32, f64, f16, bf16, bool, u8, i8, u16, i16, "
            "i32");
    REFUSED(sample(g.out, KIT_DENSE(ASZ_F64, 2, 3, 6, 7), g.grid), ASZ_ERR_DTYPE,
            "out has dtype f32, which input of f64 does not give");
    REFUSED(sample(g.out, KIT_DENSE(ASZ_I32, 2, 3, 6, 7), g.grid), ASZ_ERR_DTYPE,
            "out has dtype f32, which input of i32 does not give");
    REFUSED(sample(KIT_DENSE(ASZ_I32, 2, 3, 4, 5), KIT_DENSE(ASZ_I32, 2, 3, 6, 7), g.grid),
            ASZ_ERR_DTYPE, "input of i32 holds labels, which take nearest");
    REFUSED(sample(KIT_DENSE(ASZ_F64, 2, 3, 4, 5), g.input, g.grid), ASZ_ERR_DTYPE,
            "out has dtype f64");
    REFUSED(sample(g.out, g.input, KIT_DENSE(ASZ_I16, 2, 4, 5, 2)), ASZ_ERR_DTYPE,
            "grid has dtype i16");
    const asz_tensor halves = KIT_DENSE(ASZ_F16, 3);
    REFUSED(sample_with(&g, (asz_sample_options){.scale = &halves}), ASZ_ERR_DTYPE,
            "scale has dtype f16");
}

TEST(sample_refusals, overlap) {
    const good g = good_tensors();
    const asz_tensor row = F32(1, 1, 1, 5), corner = ASZ_TENSOR(g.out.data, ASZ_F32, 3);
    REFUSED(sample(g.out, g.out, g.grid), ASZ_ERR_OVERLAP, "out overlaps input");
    REFUSED(sample(g.out, g.input, ASZ_TENSOR(g.out.data, ASZ_F32, 2, 4, 5, 2)), ASZ_ERR_OVERLAP,
            "out overlaps grid");
    REFUSED(sample(asz_expand(&row, 4, g.out.shape), g.input, g.grid), ASZ_ERR_OVERLAP,
            "out overlaps itself");
    REFUSED(sample_with(&g, (asz_sample_options){.bias = &corner}), ASZ_ERR_OVERLAP,
            "out overlaps bias");
}

TEST(sample_refusals, backward) {
    kit_need_all_dtypes();
    const good g = good_tensors();
    const asz_context *ctx = kit_listening();
    const asz_tensor grad_input = kit_like(&g.input), grad_grid = kit_like(&g.grid);
    const asz_tensor doubles = KIT_DENSE(ASZ_F64, 2, 4, 5, 2),
                     bytes = KIT_DENSE(ASZ_U8, 2, 3, 6, 7), small = F32(1, 3, 6, 7);
    REFUSED(asz_grid_sample_backward(ctx, &grad_input, &grad_grid, NULL, &g.input, &g.grid, NULL),
            ASZ_ERR_ARGUMENT, "grid_sample_backward: grad_out is NULL");
    REFUSED(asz_grid_sample_backward(ctx, &grad_input, &doubles, &g.out, &g.input, &g.grid, NULL),
            ASZ_ERR_DTYPE, "grad_grid has dtype f64 but input has f32");
    REFUSED(asz_grid_sample_backward(ctx, &grad_input, NULL, &g.out, &g.input, &doubles, NULL),
            ASZ_ERR_DTYPE, "grid has dtype f64");
    REFUSED(asz_grid_sample_backward(ctx, NULL, &grad_grid, &g.out, &bytes, &g.grid, NULL),
            ASZ_ERR_DTYPE, "input has dtype u8");
    REFUSED(asz_grid_sample_backward(ctx, &small, &grad_grid, &g.out, &g.input, &g.grid, NULL),
            ASZ_ERR_SHAPE, "grad_input has shape [1,3,6,7]");
    REFUSED(asz_grid_sample_backward(ctx, NULL, NULL, &small, &g.input, &g.grid, NULL),
            ASZ_ERR_SHAPE, "grad_out has shape [1,3,6,7]");
    REFUSED(asz_grid_sample_backward(ctx, &grad_input, &g.grid, &g.out, &g.input, &g.grid, NULL),
            ASZ_ERR_OVERLAP, "grad_grid overlaps grid");
    REFUSED(asz_grid_sample_backward(ctx, &grad_input, NULL, &g.out, &g.input, &g.grid,
                                     &(asz_sample_options){.padding = ASZ_PAD_TRANSPARENT}),
            ASZ_ERR_ARGUMENT, "transparent padding has no gradient");
}

TEST(sample_refusals, affine_grid) {
    kit_need_all_dtypes();
    const good g = good_tensors();
    const asz_context *ctx = kit_listening();
    const asz_tensor shared = F32(1, 2, 3), flat = F32(2, 20, 2), triples = F32(2, 4, 5, 3),
                     whole = KIT_DENSE(ASZ_I32, 2, 2, 3), doubles = KIT_DENSE(ASZ_F64, 2, 2, 3);
    REFUSED(asz_affine_grid(ctx, &g.grid, &shared, false), ASZ_ERR_SHAPE,
            "affine_grid: theta has shape [1,2,3] but must have [2,2,3]");
    REFUSED(asz_affine_grid(ctx, &flat, &g.theta, false), ASZ_ERR_SHAPE,
            "grid must have 4 to 5 dimensions");
    REFUSED(asz_affine_grid(ctx, &triples, &g.theta, false), ASZ_ERR_SHAPE,
            "a 2D grid has 2 coordinates");
    REFUSED(asz_affine_grid(ctx, &g.grid, &whole, false), ASZ_ERR_DTYPE, "theta has dtype i32");
    REFUSED(asz_affine_grid_backward(ctx, &doubles, &g.grid, false), ASZ_ERR_DTYPE,
            "grad_theta has dtype f64 but grad_grid has f32");
    REFUSED(asz_affine_grid_backward(ctx, &shared, &g.grid, false), ASZ_ERR_SHAPE,
            "grad_theta has shape [1,2,3]");
    CHECK(asz_affine_grid_backward(ctx, NULL, &g.grid, false) == ASZ_OK);
}
