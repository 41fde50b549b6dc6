/* The route "pixels": an interleaved image, where one load a lane takes four channels of a tap. */
#include "sample/tap_by_tap.h"

INLINE void blend_pixels(const channel_group *group, int begin, int end, asz_dtype dtype) {
    if (is_linear(group->plan, 2))
        blend_points(group, begin, end, linear_stencil(2, false), dtype, READ_PIXEL);
    else if (group->plan->taps == 1)
        blend_points(group, begin, end, (stencil){2, 1, 1, 1, false}, dtype, READ_PIXEL);
    else
        blend_points(group, begin, end, any_stencil(group->plan, false), dtype, READ_PIXEL);
}

static void blend(const channel_group *group, int begin, int end) {
    const asz_dtype dtype = group->plan->image.dtype;
    if (REAL_IS_F64 || dtype == ASZ_F32)
        blend_pixels(group, begin, end, REAL_DTYPE);
    else if (dtype_is(dtype, ASZ_U8))
        blend_pixels(group, begin, end, ASZ_U8);
    else if (!IS_SCALAR && dtype_is(dtype, ASZ_U16))
        blend_pixels(group, begin, end, ASZ_U16);
    else
        blend_pixels(group, begin, end, dtype);
}

void KERNEL(asz_sample_pixels)(const void *plan, int64_t begin, int64_t end) {
    blend_strips(plan, begin, end, blend);
}
