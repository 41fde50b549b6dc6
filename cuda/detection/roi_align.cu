/* RoI align both ways. A thread walks the samples of one bin, for a few channels. Neighbouring
 * threads have neighbouring channels of an interleaved image, and else neighbouring bins. */
#include "detection/kernels.cuh"
#include "elements.cuh"
#include "warps.cuh"

#include "detection/box.h"
#include "vec/compensated.h"

namespace {

constexpr int CHANNELS = 4;

/* visit(pixel, weight) for the taps of a bin on one axis. No weight is 0. */
struct bin_samples {
    box_axis axis;
    box_index bin, first, end;

    DEVICE bin_samples(const box_axis &of, int64_t number)
        : axis(of), bin((box_index)number), first(samples_before(&axis, bin, false)),
          end(samples_before(&axis, bin, true)) {}

    template <class Visit> DEVICE void each_tap(Visit visit) const {
        const real share = 1 / (real)axis.samples;
        KEEP_LOOP
        for (box_index sample = first; sample < end; sample++) {
            const sample_taps taps = taps_of_sample(&axis, bin, sample);
            visit(taps.pixel, (1 - taps.fraction) * share);
            if (taps.fraction > 0)
                visit(taps.pixel + 1, taps.fraction * share);
        }
    }
};

template <bool BACKWARD> struct roi_job {
    static constexpr int THREADS = 128, BLOCKS = REAL_IS_F64 ? 2 : 4;
    using shared = no_shared_memory;
    asz_roi_plan plan;
    int64_t groups, items, blocks; /* of one box. A group's channels are `groups` apart. */
    bool interleaved;

    struct place {
        const bin_samples &x, &y;
        char *pixels, *bin;
        int channels;
    };

    DEVICE char *tap_of(const place &at, int64_t column, int64_t row, int c) const {
        const asz_field &image = plan.image;
        return at.pixels +
               (column * image.axis[0] + row * image.axis[1] + c * groups * image.channel);
    }

    DEVICE void gather(const place &at) const {
        compensated total[CHANNELS] = {};
        at.y.each_tap([&](box_index row, real of_row) {
            compensated sum[CHANNELS] = {};
            at.x.each_tap([&](box_index column, real weight) {
                UNROLL
                for (int c = 0; c < CHANNELS; c++)
                    if (c < at.channels)
                        add_compensated(&sum[c], weight * load_real(plan.image.dtype,
                                                                    tap_of(at, column, row, c)));
            });
            UNROLL
            for (int c = 0; c < CHANNELS; c++)
                add_compensated(&total[c], of_row * compensated_value(sum[c]));
        });
        UNROLL
        for (int c = 0; c < CHANNELS; c++)
            if (c < at.channels)
                store_real(plan.bins.dtype, at.bin + c * groups * plan.bins.channel,
                           compensated_value(total[c]));
    }

    DEVICE void spread(const place &at) const {
        const asz_dtype dtype = REAL_IS_F64 ? plan.image.dtype : ASZ_F32;
        real gradient[CHANNELS] = {};
        UNROLL
        for (int c = 0; c < CHANNELS; c++)
            if (c < at.channels)
                gradient[c] = load_real(dtype, at.bin + c * groups * plan.bins.channel);
        at.y.each_tap([&](box_index row, real of_row) {
            at.x.each_tap([&](box_index column, real weight) {
                UNROLL
                for (int c = 0; c < CHANNELS; c++)
                    if (c < at.channels)
                        add_atomically(dtype, tap_of(at, column, row, c),
                                       of_row * weight * gradient[c]);
            });
        });
    }

    DEVICE void operator()(block_place block, shared &) const {
        const int64_t box = block.x / blocks, image = image_of(&plan, box);
        if (needs_f64(&plan, box) != REAL_IS_F64)
            return;
        box_axis across = axis_of(&plan, box, 0), down = axis_of(&plan, box, 1);
        if (image < 0)
            down.samples = 0;
        for (int64_t item = block.x % blocks * THREADS + own_thread(); item < items;
             item += blocks * THREADS) {
            int64_t rest = item;
            const int64_t inner = interleaved ? take_digit(rest, groups) : 0,
                          column = take_digit(rest, plan.bin_count[0]),
                          row = take_digit(rest, plan.bin_count[1]), group = inner + rest;
            const bin_samples x(across, column), y(down, row);
            const asz_field &bins = plan.bins;
            const place at = {x, y,
                              plan.image.data +
                                  (max64(image, 0) * plan.image.batch + group * plan.image.channel),
                              bins.data + (box * bins.batch + group * bins.channel +
                                           row * bins.axis[1] + column * bins.axis[0]),
                              (int)ceil_div(plan.channels - group, groups)};
            if constexpr (BACKWARD)
                spread(at);
            else
                gather(at);
        }
    }
};

} // namespace

void KERNEL(asz_align_boxes)(asz_queue &queue, const asz_roi_plan &plan, bool backward) {
    const int64_t groups = ceil_div(plan.channels, CHANNELS),
                  items = groups * plan.bin_count[0] * plan.bin_count[1];
    /* The boxes that need f64 on their own account are rare, so each gets a single block. */
    const bool is_rare = REAL_IS_F64 && !plan.f64_positions;
    with_constant<false, true>(backward, [&](auto way) {
        using job = roi_job<decltype(way)::value>;
        const int64_t blocks = is_rare ? 1 : ceil_div(items, job::THREADS);
        launch_blocks(queue, {plan.box_count * blocks},
                      job{plan, groups, items, blocks, is_interleaved(&plan.image)});
    });
}
