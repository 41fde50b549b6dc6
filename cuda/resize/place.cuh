/* Which element of the output a thread has. */
#ifndef ASZ_CUDA_RESIZE_PLACE_CUH
#define ASZ_CUDA_RESIZE_PLACE_CUH

#include "elements.cuh"

namespace {

struct output_place {
    int64_t image, channel, x, y, z;

    DEVICE char *in(const asz_field &field) const {
        return pixel_of(&field, image, channel, x, y, z);
    }
};

/* Neighbouring threads take neighbours in memory. Each takes a group of channels. */
struct output_order {
    int64_t batch, groups, width, height, depth;
    int group;
    bool interleaved;

    int64_t items() const { return batch * groups * width * height * depth; }

    template <class Index> DEVICE output_place operator[](Index item) const {
        output_place at = {};
        if (interleaved)
            at.channel = take_digit(item, groups);
        at.x = take_digit(item, width);
        at.y = take_digit(item, height);
        at.z = take_digit(item, depth);
        if (!interleaved)
            at.channel = take_digit(item, groups);
        at.channel *= group;
        at.image = item;
        return at;
    }
};

inline output_order order_of(const asz_resize_plan &plan, int group) {
    return {plan.batch,
            ceil_div(plan.channels, group),
            plan.axis[0].outputs,
            plan.axis[1].outputs,
            plan.axis[2].outputs,
            group,
            is_interleaved(&plan.out)};
}

} // namespace

#endif
