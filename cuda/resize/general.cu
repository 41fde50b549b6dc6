/* asz_resize in any layout, dtype and size: a thread for each pixel and group of channels. */
#include "launch.cuh"
#include "resize/kernels.cuh"
#include "resize/place.cuh"

#include "resize/colour.h"
#include "resize/footprint.h"
#include "vec/compensated.h"

namespace {

constexpr int PLAIN_TAPS = 32;

struct resize_job {
    asz_resize_plan plan;
    output_order order;

    /* Each channel's weighted taps, and last the weights themselves. */
    using totals = compensated[RESIZE_GROUP + 1];

    /* A tap of weight 0 adds nothing, even if it is NaN. */
    DEVICE void add_row(totals &total, asz_dtype dtype, const char *row, int channels,
                        const footprint &x, real of_row) const {
        for (int64_t first = 0; first < x.count; first += PLAIN_TAPS) {
            real sums[RESIZE_GROUP + 1] = {};
            KEEP_LOOP
            for (int64_t k = first; k < min64(first + PLAIN_TAPS, x.count); k++) {
                const real weight = of_row * tap_weight(&plan.axis[0], &x, k);
                const char *const pixel = row + k * plan.input.axis[0];
                sums[RESIZE_GROUP] += weight;
                UNROLL
                for (int c = 0; c < RESIZE_GROUP; c++)
                    if (c < channels && weight != 0)
                        sums[c] = v_fma(weight, load_real(dtype, pixel + c * plan.input.channel),
                                        sums[c]);
            }
            UNROLL
            for (int c = 0; c <= RESIZE_GROUP; c++)
                add_compensated(&total[c], sums[c]);
        }
    }

    template <class Index> DEVICE void operator()(Index item) const {
        const output_place at = order[item];
        const footprint x = footprint_at(&plan.axis[0], position_of(&plan.axis[0], at.x)),
                        y = footprint_at(&plan.axis[1], position_of(&plan.axis[1], at.y)),
                        z = footprint_at(&plan.axis[2], position_of(&plan.axis[2], at.z));
        const int channels = (int)min64(plan.channels - at.channel, RESIZE_GROUP);
        totals total = {};
        with_dtype(plan.input.dtype, [&](asz_dtype dtype) {
            for (int64_t k = 0; k < z.count; k++)
                for (int64_t j = 0; j < y.count; j++)
                    add_row(total, dtype,
                            pixel_of(&plan.input, at.image, at.channel, x.first, y.first + j,
                                     z.first + k),
                            channels, x,
                            tap_weight(&plan.axis[2], &z, k) * tap_weight(&plan.axis[1], &y, j));
        });
        const real weights = compensated_value(total[RESIZE_GROUP]);
        UNROLL
        for (int c = 0; c < RESIZE_GROUP; c++)
            if (c < channels)
                store_real(plan.out.dtype, at.in(plan.out) + c * plan.out.channel,
                           v_fma(compensated_value(total[c]) / weights,
                                 channel_value(&plan.scale, at.channel + c, 1),
                                 channel_value(&plan.bias, at.channel + c, 0)));
    }
};

struct border_job {
    asz_border_plan plan;
    asz_field scale, bias;
    output_order order;

    template <class Index> DEVICE void operator()(Index item) const {
        const output_place at = order[item];
        const asz_box &box = plan.box;
        if (at.y < box.top || at.y >= box.top + box.height || at.x < box.left ||
            at.x >= box.left + box.width)
            set_colour(plan.out.dtype, at.in(plan.out), &plan.colour, &scale, &bias, at.channel);
    }
};

} // namespace

void KERNEL(asz_resize_general)(asz_queue &queue, const asz_resize_plan &plan) {
    const output_order order = order_of(plan, RESIZE_GROUP);
    launch_indexed(queue, order.items(), resize_job{plan, order});
}

void KERNEL(asz_paint_border)(asz_queue &queue, const asz_border_plan &plan) {
    output_order order = order_of(*plan.picture, 1);
    order.width = plan.width, order.height = plan.height;
    launch_indexed(queue, order.items(),
                   border_job{plan, plan.picture->scale, plan.picture->bias, order});
}
