#include "launch.cuh"
#include "resize/kernels.cuh"
#include "resize/place.cuh"

namespace {

struct move_job {
    asz_resize_plan plan;
    output_order order;
    element_mover move;

    template <class Index> DEVICE void operator()(Index item) const {
        const output_place at = order[item];
        move(at.in(plan.out),
             pixel_of(&plan.input, at.image, at.channel, position_of(&plan.axis[0], at.x).whole,
                      position_of(&plan.axis[1], at.y).whole,
                      position_of(&plan.axis[2], at.z).whole));
    }
};

bool moves(const asz_resize_plan &plan) { return only_moves(&plan); }
bool blends(const asz_resize_plan &plan) { return !only_moves(&plan); }

void move_elements(asz_queue &queue, const asz_resize_plan &plan) {
    const output_order order = order_of(plan, 1);
    const element_mover move(dtype_size(plan.out.dtype), plan.out.data, plan.input.data);
    launch_indexed(queue, order.items(), move_job{plan, order, move});
}

const asz_route routes[] = {
    resize_routes::route<moves, resize_routes::always, move_elements>("moves"),
    resize_routes::route<blends, resize_routes::always, BOTH(asz_resize_general)>("general"),
};

} // namespace

const asz_route_table asz_gpu_resize_routes = {"resize", routes, COUNT_OF(routes)};

asz_status asz_gpu_resize(const asz_call *call, const asz_resize_plan *plan) {
    return run_by_route(call, asz_gpu_resize_routes, plan, plan->f64);
}

asz_status asz_gpu_border(const asz_call *call, const asz_border_plan *plan) {
    asz_queue queue(call);
    (plan->picture->f64 ? asz_paint_border_cuda_f64 : asz_paint_border_cuda_f32)(queue, *plan);
    return queue.status();
}
