/* Sampling an image in any layout, dtype and size: a thread for each point. */
#include "sample/kernels.cuh"
#include "sample/points.cuh"

namespace {

template <int DIMS, int TAPS> struct sample_job {
    asz_sample_plan plan;
    job_lens lens;
    int sharers;
    element_mover move;

    /* A tap of weight 0 adds nothing, even if it is NaN. */
    template <class Index, class Load>
    DEVICE real blend(const tap_set<Index, DIMS, TAPS> &f, Load load) const {
        const real fill = fill_of(plan);
        real sum = (real)-0.0;
        f.each_tap([&](const tap<Index> &t) {
            const real with_tap = v_fma(t.present ? load(t.offset) : fill, t.weight, sum);
            sum = t.weight != 0 ? with_tap : sum;
        });
        return sum;
    }

    template <class Index>
    DEVICE real sample_of(const tap_set<Index, DIMS, TAPS> &f, const char *image) const {
        if (!f.somewhere)
            return fill_of(plan);
        if (plan.image.dtype == REAL_DTYPE)
            return blend(f, [&](Index offset) { return load_real(REAL_DTYPE, image + offset); });
        return blend(f, [&](Index offset) { return load_real(plan.image.dtype, image + offset); });
    }

    template <class Index>
    DEVICE void move_label(const tap_set<Index, DIMS, TAPS> &f, char *to, const char *image) const {
        f.each_tap([&](const tap<Index> &t) {
            move(to, t.present ? image + t.offset : reinterpret_cast<const char *>(&plan.label));
        });
    }

    template <class Index> DEVICE void operator()(Index item) const {
        const Index first = take_digit(item, sharers);
        const output_point<Index> point(plan.points, item);
        const tap_set<Index, DIMS, TAPS> f(plan, lens, point);
        const char *const image = plan.image.data + point.entry * (Index)plan.image.batch;
        char *const out = point.in(plan.samples);
        const real outside = plan.transparent ? f.outside_weight() : 0;
        for (int64_t c = first; c < plan.channels && outside != 1; c += sharers) {
            const char *const channel = image + (Index)c * (Index)plan.image.channel;
            char *const to = out + (Index)c * (Index)plan.samples.channel;
            if (TAPS == 1 && holds_labels(plan.image.dtype))
                move_label(f, to, channel);
            else
                store_sample(plan, to, c, sample_of(f, channel), outside);
        }
    }
};

} // namespace

void KERNEL(asz_sample_general)(asz_queue &queue, const asz_sample_plan &plan) {
    const int sharers = threads_per_point(plan);
    launch_mode<sample_job, 1, 2, 4>(
        queue, plan, plan.points.batch * points_per_image(&plan.points) * sharers, plan,
        job_lens(plan.points), sharers,
        element_mover(dtype_size(plan.image.dtype), plan.samples.data, plan.image.data));
}
