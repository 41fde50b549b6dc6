/* Resizing in any layout, dtype and size: a thread for each pixel and group of channels. */
#include "launch.cuh"
#include "resize/kernels.cuh"
#include "resize/place.cuh"

#include "camera/colour.h"
#include "resize/colour.h"
#include "resize/footprint.h"
#include "vec/compensated.h"

namespace {

constexpr int PLAIN_TAPS = 32;

struct resize_job {
    asz_resize_plan plan;
    asz_frame_plan frame; /* if the plan has one */
    output_order order;

    /* Each channel's weighted taps, and last the weights themselves. */
    using totals = compensated[RESIZE_GROUP + 1];

    /* load(k, c) is channel c of the row's tap k. A tap of weight 0 adds nothing, even if it is
     * NaN. */
    template <class Load>
    DEVICE void add_row(totals &total, int channels, const footprint &x, real of_row,
                        Load load) const {
        for (int64_t first = 0; first < x.count; first += PLAIN_TAPS) {
            real sums[RESIZE_GROUP + 1] = {};
            KEEP_LOOP
            for (int64_t k = first; k < min64(first + PLAIN_TAPS, x.count); k++) {
                const real weight = of_row * tap_weight(&plan.axis[0], &x, k);
                sums[RESIZE_GROUP] += weight;
                UNROLL
                for (int c = 0; c < RESIZE_GROUP; c++)
                    if (c < channels && weight != 0)
                        sums[c] = v_fma(weight, load(k, c), sums[c]);
            }
            UNROLL
            for (int c = 0; c <= RESIZE_GROUP; c++)
                add_compensated(&total[c], sums[c]);
        }
    }

    DEVICE void add_image(totals &total, const output_place &at, int channels, const footprint &x,
                          const footprint &y, const footprint &z) const {
        const asz_field &input = plan.input;
        with_dtype(input.dtype, [&](asz_dtype dtype) {
            for (int64_t k = 0; k < z.count; k++) {
                for (int64_t j = 0; j < y.count; j++) {
                    const char *const row =
                        pixel_of(&input, at.image, at.channel, x.first, y.first + j, z.first + k);
                    add_row(total, channels, x,
                            tap_weight(&plan.axis[2], &z, k) * tap_weight(&plan.axis[1], &y, j),
                            [&](int64_t i, int c) {
                                return load_real(dtype,
                                                 row + i * input.axis[0] + c * input.channel);
                            });
                }
            }
        });
    }

    template <class Index>
    DEVICE void add_frame(totals &total, const output_place &at, const footprint &x,
                          const footprint &y) const {
        for (int64_t j = 0; j < y.count; j++)
            add_row(total, PLANES, x, tap_weight(&plan.axis[1], &y, j), [&](int64_t i, int c) {
                return sample_at(frame.plane[c % PLANES], (Index)at.image, (Index)(x.first + i),
                                 (Index)(y.first + j));
            });
    }

    template <class Index> DEVICE void operator()(Index item) const {
        const output_place at = order[item];
        const footprint x = footprint_at(&plan.axis[0], position_of(&plan.axis[0], at.x)),
                        y = footprint_at(&plan.axis[1], position_of(&plan.axis[1], at.y)),
                        z = footprint_at(&plan.axis[2], position_of(&plan.axis[2], at.z));
        const int channels = (int)min64(plan.channels - at.channel, RESIZE_GROUP);
        totals total = {};
        if (plan.frame)
            add_frame<Index>(total, at, x, y);
        else
            add_image(total, at, channels, x, y, z);
        real results[RESIZE_GROUP];
        UNROLL
        for (int c = 0; c < RESIZE_GROUP; c++)
            results[c] = compensated_value(total[c]) / compensated_value(total[RESIZE_GROUP]);
        if (plan.frame)
            convert_pixel(&frame.colours, results);
        UNROLL
        for (int c = 0; c < RESIZE_GROUP; c++)
            if (c < channels)
                store_real(plan.out.dtype, at.in(plan.out) + c * plan.out.channel,
                           v_fma(results[c], channel_value(&plan.scale, at.channel + c, 1),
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
    launch_indexed(queue, order.items(),
                   resize_job{plan, plan.frame ? *plan.frame : asz_frame_plan{}, order});
}

void KERNEL(asz_paint_border)(asz_queue &queue, const asz_border_plan &plan) {
    output_order order = order_of(*plan.picture, 1);
    order.width = plan.width, order.height = plan.height;
    launch_indexed(queue, order.items(),
                   border_job{plan, plan.picture->scale, plan.picture->bias, order});
}
