#define FROM_FRAME false
#define THROUGH_LENS false
#include "sample/forward.h"

asz_status asz_grid_sample(const asz_context *ctx, const asz_tensor *out, const asz_tensor *input,
                           const asz_tensor *grid, const asz_sample_options *options) {
    static const sampling_operator kind = {"grid_sample", "grid", asz_check_grid_call};
    return sample(&kind, ctx, &(sampling_arguments){out, input, .map = grid}, options);
}

asz_status asz_warp(const asz_context *ctx, const asz_tensor *out, const asz_tensor *input,
                    const asz_tensor *transform, const asz_sample_options *options) {
    static const sampling_operator kind = {"warp", "transform", asz_check_warp_call};
    return sample(&kind, ctx, &(sampling_arguments){out, input, .map = transform}, options);
}
