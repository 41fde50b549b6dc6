#define FROM_FRAME true
#define THROUGH_LENS true
#include "sample/forward.h"

asz_status asz_undistort_yuv(const asz_context *ctx, const asz_tensor *out, const asz_yuv *frame,
                             const asz_lens *lens, const asz_sample_options *options) {
    static const sampling_operator kind = {"undistort_yuv", NULL, asz_check_lens_call};
    return sample(&kind, ctx, &(sampling_arguments){out, .frame = frame, .lens = lens}, options);
}
