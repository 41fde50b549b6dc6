#include "detection/kernels.cuh"
#include "packets.cuh"

namespace {

bool has_packets(const asz_head_field &field) {
    const int size = dtype_size(field.dtype);
    return field.step == size &&
           is_aligned(HEAD_PACKET * size, field.data, field.batch, field.row, field.head);
}

bool packets_can_run(const asz_attention_plan &plan) {
    return !plan.f64_positions && plan.channels % HEAD_PACKET == 0 && has_packets(plan.value) &&
           has_packets(plan.out);
}

const asz_route routes[] = {
    attention_routes::route<packets_can_run, attention_routes::always, asz_attend_in_packets>(
        "packets"),
    attention_routes::last_route<BOTH(asz_attend_general)>("general"),
};

asz_status align(const asz_call *call, const asz_roi_plan &plan, bool backward) {
    asz_queue queue(call);
    if (!plan.f64_positions)
        asz_align_boxes_cuda_f32(queue, plan, backward);
    asz_align_boxes_cuda_f64(queue, plan, backward);
    return queue.status();
}

} // namespace

const asz_route_table asz_gpu_attention_routes = {"attention", routes, COUNT_OF(routes)};

asz_status asz_gpu_attention(const asz_call *call, const asz_attention_plan *plan) {
    return run_by_route(call, asz_gpu_attention_routes, plan, plan->f64_positions);
}

asz_status asz_gpu_roi_align(const asz_call *call, const asz_roi_plan *plan) {
    return align(call, *plan, false);
}

asz_status asz_gpu_roi_align_backward(const asz_call *call, const asz_roi_plan *plan) {
    return align(call, *plan, true);
}
