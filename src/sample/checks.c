/* What the sampling operators refuse. */
#include "sample/planner.h"

/* `sizes` are those that the output's spatial axes must have. */
static asz_status check_shapes(const asz_call *call, const asz_operand *operands,
                               const int64_t *sizes) {
    const asz_operand *out = &operands[SAMPLE_OUT], *map = &operands[SAMPLE_MAP];
    const asz_tensor *input = operands[SAMPLE_INPUT].view;
    const int64_t images = input->shape[0], maps = map->view ? map->view->shape[0] : 1;
    if (images != maps && images != 1 && maps != 1)
        return REFUSE(call, ASZ_ERR_SHAPE, "input has batch %jd but %s has %jd", images, map->name,
                      maps);

    int64_t shape[5] = {images == 1 ? maps : images, input->shape[1]};
    for (int d = 2; d < input->ndim; d++)
        shape[d] = sizes[d - 2];
    TRY(asz_check_shape(call, out, input->ndim, shape));
    if (out->extent.count > 0 && operands[SAMPLE_INPUT].extent.count == 0)
        return REFUSE(call, ASZ_ERR_SHAPE,
                      "input %p has an empty axis, so there is nothing to sample", SHAPE(input));
    TRY(asz_check_shape(call, &operands[SAMPLE_SCALE], 1, &input->shape[1]));
    return asz_check_shape(call, &operands[SAMPLE_BIAS], 1, &input->shape[1]);
}

static asz_status check_input(const asz_call *call, const asz_operand *operands,
                              const asz_sample_options *options) {
    TRY(check_option(call, "interpolation", (int)options->interpolation, ASZ_INTERP_CUBIC));
    TRY(check_option(call, "padding", (int)options->padding, ASZ_PAD_TRANSPARENT));
    if (operands[SAMPLE_MAP].view)
        TRY(check_option(call, "coordinates", (int)options->coordinates, ASZ_COORDS_FLOW));
    TRY(check_image_dtypes(
        call, operands[SAMPLE_INPUT].view->dtype, operands[SAMPLE_OUT].view->dtype,
        options->interpolation == ASZ_INTERP_NEAREST && !options->scale && !options->bias));
    return asz_check_rank(call, &operands[SAMPLE_INPUT], 4, 5);
}

asz_status asz_check_grid_call(const asz_call *call, const asz_operand *operands,
                               const asz_sample_options *options) {
    TRY(check_input(call, operands, options));
    const int ndim = operands[SAMPLE_INPUT].view->ndim;
    const asz_tensor *grid = operands[SAMPLE_MAP].view;
    TRY(asz_check_rank(call, &operands[SAMPLE_MAP], ndim, ndim));
    if (grid->shape[ndim - 1] != ndim - 2)
        return REFUSE(call, ASZ_ERR_SHAPE,
                      "grid %p has %jd coordinates a point, but a %dD input needs %d", SHAPE(grid),
                      grid->shape[ndim - 1], ndim - 2, ndim - 2);
    return check_shapes(call, operands, &grid->shape[1]);
}

asz_status asz_check_warp_call(const asz_call *call, const asz_operand *operands,
                               const asz_sample_options *options) {
    TRY(check_input(call, operands, options));
    if (options->coordinates == ASZ_COORDS_FLOW)
        return REFUSE(
            call, ASZ_ERR_ARGUMENT,
            "flow coordinates need a grid; a transform takes normalized or pixel coordinates");
    const int ndim = operands[SAMPLE_INPUT].view->ndim;
    const asz_tensor *transform = operands[SAMPLE_MAP].view;
    TRY(asz_check_rank(call, &operands[SAMPLE_OUT], ndim, ndim));
    TRY(asz_check_rank(call, &operands[SAMPLE_MAP], 3, 3));
    if (transform->shape[2] != ndim - 1 ||
        (transform->shape[1] != 3 && transform->shape[1] != ndim - 2))
        return REFUSE(call, ASZ_ERR_SHAPE, "transform has shape %p, but a %dD input needs %s",
                      SHAPE(transform), ndim - 2, ndim == 4 ? "[N,2,3] or [N,3,3]" : "[N,3,4]");
    return check_shapes(call, operands, &operands[SAMPLE_OUT].view->shape[2]);
}

asz_status asz_check_lens_call(const asz_call *call, const asz_operand *operands,
                               const asz_sample_options *options) {
    TRY(asz_check_rank(call, &operands[SAMPLE_INPUT], 4, 4));
    TRY(asz_check_rank(call, &operands[SAMPLE_OUT], 4, 4));
    TRY(check_input(call, operands, options));
    return check_shapes(call, operands, &operands[SAMPLE_OUT].view->shape[2]);
}
