#define FROM_FRAME true
#define THROUGH_LENS false
#include "sample/forward.h"

asz_status asz_grid_sample_yuv(const asz_context *ctx, const asz_tensor *out, const asz_yuv *frame,
                               const asz_tensor *grid, const asz_sample_options *options) {
    static const sampling_operator kind = {"grid_sample_yuv", "grid", asz_check_grid_call};
    return sample(&kind, ctx, &(sampling_arguments){out, .frame = frame, .map = grid}, options);
}

asz_status asz_warp_yuv(const asz_context *ctx, const asz_tensor *out, const asz_yuv *frame,
                        const asz_tensor *transform, const asz_sample_options *options) {
    static const sampling_operator kind = {"warp_yuv", "transform", asz_check_warp_call};
    return sample(&kind, ctx, &(sampling_arguments){out, .frame = frame, .map = transform},
                  options);
}
