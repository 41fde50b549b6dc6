/* Sampling a frame: a thread for each point. */
#include "sample/kernels.cuh"
#include "sample/points.cuh"

#include "camera/colour.h"

namespace {

template <int TAPS> struct frame_job {
    asz_sample_plan plan;
    job_lens lens;
    asz_frame_plan frame;

    template <class Index> DEVICE void operator()(Index item) const {
        const output_point<Index> point(plan.points, item);
        const tap_set<Index, 2, TAPS> f(plan, lens, point);
        const real outside = f.outside_weight();
        if (plan.transparent && outside == 1)
            return;
        real pixel[3] = {};
        f.each_tap([&](const tap<Index> &t) {
            UNROLL
            for (int p = 0; p < PLANES; p++)
                if (t.present)
                    pixel[p] = v_fma(
                        sample_at(frame.plane[p], point.entry, f.offset[0][t.x], f.offset[1][t.y]),
                        t.weight, pixel[p]);
        });
        convert_edge(&plan, &frame.colours, outside, pixel);
        UNROLL
        for (int c = 0; c < 3; c++)
            store_sample(plan, point.in(plan.samples) + c * plan.samples.channel, c, pixel[c],
                         plan.transparent ? outside : 0);
    }
};

} // namespace

void KERNEL(asz_sample_frame)(asz_queue &queue, const asz_sample_plan &plan) {
    with_constant<1, 2, 4>(plan.taps, [&](auto taps) {
        launch_indexed(queue, plan.points.batch * points_per_image(&plan.points),
                       frame_job<decltype(taps)::value>{plan, job_lens(plan.points), *plan.frame},
                       plan.wide);
    });
}
