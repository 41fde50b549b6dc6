#include <numeric>

#include "elements.cuh"
#include "mask/kernels.cuh"
#include "packets.cuh"

namespace {

/* An empty tensor counts, since nothing is moved to or from it. */
bool is_dense_and_aligned(const asz_sequence &sequence, int bytes) {
    return !sequence.data || (is_dense(sequence) && is_aligned(bytes, sequence.data));
}

bool has_dense_sides(const asz_move_plan &plan) {
    const asz_sequence &spread = plan.mask.spread;
    return is_dense_and_aligned(spread, spread.size) &&
           is_dense_and_aligned(plan.mask.other, spread.size);
}

bool has_packets(const asz_mask_plan &plan) {
    return is_dense_and_aligned(plan.spread, PACKET_BYTES) &&
           is_dense_and_aligned(plan.other, PACKET_BYTES);
}

const asz_route moves[] = {
    move_routes::route<has_dense_sides, move_routes::always, asz_move_dense>("dense"),
    move_routes::last_route<asz_move_general>("general"),
};

const asz_route blends[] = {
    blend_routes::route<has_packets, blend_routes::always, asz_blend_packets>("packets"),
    blend_routes::last_route<asz_blend_general>("general"),
};

void move(asz_queue &queue, const asz_move_plan &plan) {
    queue.route(asz_gpu_move_routes, &plan).kernel.gpu[0](&queue, &plan);
}

} // namespace

const asz_route_table asz_gpu_move_routes = {"move", moves, COUNT_OF(moves)},
                      asz_gpu_blend_routes = {"blend", blends, COUNT_OF(blends)};

/* The host waits for the counts alone, while the move already follows them. */
asz_status asz_gpu_move(const asz_call *call, const asz_mask_plan *plan, int64_t room,
                        int64_t *trues) {
    asz_queue queue(call);
    if (!queue.may_wait())
        return queue.status();
    const asz_device_state &device = queue.device();
    asz_move_plan cut = asz_plan_move(*plan, room);
    const scratch<int64_t> counts(queue, cut.mask.parts);
    cut.mask.counts = counts.data();
    asz_count_spans(queue, cut, reinterpret_cast<int64_t *>(device.staging_on_gpu));
    const bool marked = queue.ok() && queue.check(cudaEventRecord(device.event, device.stream),
                                                  "marking the stream");
    if (room > 0)
        move(queue, cut);
    if (marked && queue.check(cudaEventSynchronize(device.event), "waiting for the count")) {
        const auto *const copy = reinterpret_cast<const int64_t *>(device.staging);
        *trues = std::accumulate(copy, copy + cut.mask.parts, int64_t{0});
    }
    return queue.status();
}

asz_status asz_gpu_move_async(const asz_call *call, const asz_mask_plan *plan, int64_t room,
                              int64_t *trues) {
    asz_queue queue(call);
    asz_move_plan cut = asz_plan_move(*plan, room);
    const scratch<int64_t> counts(queue, cut.mask.parts);
    cut.mask.counts = counts.data();
    cut.total = trues;
    asz_count_spans(queue, cut, nullptr);
    move(queue, cut);
    return queue.status();
}

asz_status asz_gpu_blend(const asz_call *call, const asz_mask_plan *plan) {
    return run_by_route(call, asz_gpu_blend_routes, plan);
}
