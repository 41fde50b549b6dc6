#define FROM_FRAME false
#define THROUGH_LENS true
#include "sample/forward.h"

asz_status asz_undistort(const asz_context *ctx, const asz_tensor *out, const asz_tensor *input,
                         const asz_lens *lens, const asz_sample_options *options) {
    static const sampling_operator kind = {"undistort", NULL, asz_check_lens_call};
    return sample(&kind, ctx, &(sampling_arguments){out, input, .lens = lens}, options);
}
