/* asz_yuv_to_rgb: a thread for each pixel. */
#include "elements.cuh"
#include "launch.cuh"

#include "camera/colour.h"

namespace {

struct convert_job {
    asz_convert_plan plan;

    template <class Index> DEVICE void operator()(Index image) const {
        const Index x = take_digit(image, plan.frame.size[0]),
                    y = take_digit(image, plan.frame.size[1]);
        real pixel[3];
        UNROLL
        for (int p = 0; p < PLANES; p++)
            pixel[p] = sample_at(plan.frame.plane[p], image, x, y);
        convert_pixel(&plan.frame.colours, pixel);
        const asz_field &out = plan.out;
        char *const to =
            out.data + (image * (Index)out.batch + y * (Index)out.axis[1] + x * (Index)out.axis[0]);
        UNROLL
        for (int c = 0; c < 3; c++)
            store_real(out.dtype, to + c * out.channel, pixel[c]);
    }
};

} // namespace

asz_status asz_gpu_convert(const asz_call *call, const asz_convert_plan *plan) {
    asz_queue queue(call);
    launch_indexed(queue, plan->batch * plan->frame.size[1] * plan->frame.size[0],
                   convert_job{*plan});
    return queue.status();
}
