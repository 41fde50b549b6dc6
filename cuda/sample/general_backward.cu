/* The two gradients of asz_grid_sample in any layout, dtype and size, a pass for each. */
#include "sample/kernels.cuh"
#include "sample/points.cuh"
#include "vec/compensated.h"

namespace {

/* The tensors are f32 or f64; under f64 positions they may still be f32. */
DEVICE real load_float(const asz_sample_plan &plan, const char *from) {
    return REAL_IS_F64 && plan.f64 ? (real) * reinterpret_cast<const double *>(from)
                                   : (real) * reinterpret_cast<const float *>(from);
}

DEVICE real grad_out_of(const asz_sample_plan &plan, const char *point, int64_t channel) {
    return load_float(plan, point + channel * plan.samples.channel) *
           channel_value(&plan.scale, channel, 1);
}

template <int DIMS, int TAPS> struct grad_input_job {
    asz_sample_plan plan;
    int sharers;

    template <class Index> DEVICE void operator()(Index item) const {
        const Index first = take_digit(item, sharers);
        const output_point<Index> point(plan.points, item);
        const tap_set<Index, DIMS, TAPS> f(plan, point);
        for (int64_t c = first; c < plan.channels && f.somewhere; c += sharers) {
            char *const image = plan.image.data + (point.entry * (Index)plan.image.batch +
                                                   (Index)c * (Index)plan.image.channel);
            const real gradient = grad_out_of(plan, point.in(plan.samples), c);
            f.each_tap([&](const tap<Index> &t) {
                if (t.present)
                    add_atomically(plan.image.dtype, image + t.offset, gradient * t.weight);
            });
        }
    }
};

template <int DIMS, int TAPS> struct grad_grid_job {
    asz_sample_plan plan;
    asz_field grad_grid;
    int64_t repeats;

    /* Adds the slopes of one channel's sample, times its gradient. */
    template <class Index>
    DEVICE void add_channel(compensated *sum, const tap_set<Index, DIMS, TAPS> &f,
                            const real (*slope)[4], const char *image, real gradient) const {
        constexpr int Z = DIMS - 1;
        real own[DIMS] = {};
        f.each_tap([&](const tap<Index> &t) {
            real value = t.present ? load_float(plan, image + t.offset) : fill_of(plan);
            if (DIMS == 3) {
                own[Z] = v_fma(value * (f.weight[0][t.x] * f.weight[1][t.y]),
                               pick<TAPS>(slope[Z], t.z), own[Z]);
                value *= pick<TAPS>(f.weight[Z], t.z);
            }
            own[0] = v_fma(value * f.weight[1][t.y], slope[0][t.x], own[0]);
            own[1] = v_fma(value * f.weight[0][t.x], slope[1][t.y], own[1]);
        });
        UNROLL
        for (int a = 0; a < DIMS; a++)
            add_compensated(&sum[a], own[a] * gradient);
    }

    template <class Index> DEVICE void operator()(Index item) const {
        output_point<Index> point(plan.points, item);
        char *const out = point.in(grad_grid);
        const tap_set<Index, DIMS, TAPS> f(plan, point);
        compensated sum[DIMS] = {};
        real slope[DIMS][4];
        UNROLL
        for (int a = 0; a < DIMS; a++)
            tap_slopes(TAPS, f.axis[a].fraction, slope[a]);
        for (int64_t repeat = 0; repeat < repeats && f.somewhere; repeat++, point.entry++)
            for (int64_t c = 0; c < plan.channels; c++)
                add_channel(sum, f, slope,
                            plan.image.data + (point.entry * (Index)plan.image.batch +
                                               (Index)c * (Index)plan.image.channel),
                            grad_out_of(plan, point.in(plan.samples), c));
        UNROLL
        for (int a = 0; a < DIMS; a++)
            store_real(grad_grid.dtype, out + a * grad_grid.channel,
                       f.axis[a].moves ? compensated_value(sum[a]) * NUMBER(plan.axis[a].scale)
                                       : 0);
    }
};

} // namespace

void KERNEL(asz_sample_backward_general)(asz_queue &queue, const asz_sample_gradients &wanted) {
    const asz_points &points = any_plan_of(wanted).points;
    const int64_t count = points.batch * points_per_image(&points);
    if (const asz_grad_grid_plan *const plan = wanted.of_grid)
        launch_mode<grad_grid_job, 2, 4>(queue, *plan->sample, count / plan->repeats, *plan->sample,
                                         plan->grad_grid, plan->repeats);
    if (const asz_sample_plan *const plan = wanted.of_input)
        launch_mode<grad_input_job, 1, 2, 4>(queue, *plan, count * threads_per_point(*plan), *plan,
                                             threads_per_point(*plan));
}
