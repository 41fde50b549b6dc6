/* The route "elements": any strides, with a load for each tap of each channel. */
#include "sample/tap_by_tap.h"

static void blend(const channel_group *group, int begin, int end) {
    blend_points(group, begin, end, any_stencil(group->plan, false), group->plan->image.dtype,
                 READ_CHANNELS);
}

void KERNEL(asz_sample_elements)(const void *plan, int64_t begin, int64_t end) {
    blend_strips(plan, begin, end, blend);
}
