/* The masked operators. Each block counts its true positions; a scan of those counts says where its
 * share of the compact side starts; and ballots place each element within the block. */
#include <cub/device/device_scan.cuh>

#include "elements.cuh"
#include "launch.cuh"

namespace {

constexpr int ROUNDS = 16, WARPS = 8, BLOCK_POSITIONS = ROUNDS * WARPS * WARP;

/* A block's mask. Each warp has consecutive positions, and takes a round of them at a time. */
struct block_mask {
    unsigned bits[WARPS][ROUNDS];
    int count[WARPS];

    static DEVICE int warp() { return (int)threadIdx.x / WARP; }
    static DEVICE int lane() { return (int)threadIdx.x % WARP; }
    static DEVICE int64_t position(int64_t block, int round) {
        return block * BLOCK_POSITIONS + ((warp() * ROUNDS + round) * WARP + lane());
    }

    template <class Index> DEVICE void read(const asz_mask_plan &plan, int64_t block) {
        int trues = 0;
        for (int r = 0; r < ROUNDS; r++) {
            const int64_t at = position(block, r);
            const unsigned ballot =
                at - lane() >= plan.positions
                    ? 0
                    : __ballot_sync(~0U, at < plan.positions && *element_at(plan.mask, (Index)at));
            trues += __popc(ballot);
            if (lane() == 0)
                bits[warp()][r] = ballot;
        }
        if (lane() == 0)
            count[warp()] = trues;
        __syncthreads();
    }

    DEVICE int count_before(int later_warp) const {
        int trues = 0;
        for (int w = 0; w < later_warp; w++)
            trues += count[w];
        return trues;
    }
};

/* One block more than the positions need writes 0, where the scan will put the total. */
template <class Index> struct count_job {
    static constexpr int THREADS = WARPS * WARP, BLOCKS = 1;
    using shared = block_mask;
    asz_mask_plan plan;

    DEVICE void operator()(block_place place, shared &mask) const {
        const int64_t block = place.x;
        mask.read<Index>(plan, block);
        if (threadIdx.x == 0)
            plan.counts[block] = mask.count_before(WARPS);
    }
};

template <class Index> struct move_job {
    static constexpr int THREADS = WARPS * WARP, BLOCKS = 1;
    using shared = block_mask;
    asz_mask_plan plan;
    element_mover move;

    DEVICE void operator()(block_place place, shared &mask) const {
        const int64_t block = place.x;
        mask.read<Index>(plan, block);
        const unsigned own_bit = 1U << shared::lane();
        const bool selects = plan.move == MOVE_SELECT;
        Index next = (Index)plan.counts[block] + mask.count_before(shared::warp());
        KEEP_LOOP
        for (int r = 0; r < ROUNDS; r++) {
            const unsigned bits = mask.bits[shared::warp()][r];
            if (bits & own_bit) {
                char *spread = element_at(plan.spread, (Index)shared::position(block, r));
                char *compact = element_at(plan.other, next + __popc(bits & (own_bit - 1)));
                move(selects ? compact : spread, selects ? spread : compact);
            }
            next += __popc(bits);
        }
    }
};

struct blend_job {
    asz_mask_plan plan;
    element_mover move;

    template <class Index> DEVICE void operator()(Index position) const {
        const bool chosen = *element_at(plan.mask, position), copies = plan.move == MOVE_COPY;
        if (chosen && !copies)
            move(element_at(plan.spread, position), plan.value);
        else if (chosen == copies && plan.other.data)
            move(element_at(plan.spread, position), element_at(plan.other, position));
    }
};

/* In place. CUB sums in the type of its input, which is why the counts are 64-bit already. */
void scan_counts(asz_queue &queue, int64_t *counts, int64_t length) {
    const auto scan = [&](void *room, size_t &bytes) {
        return queue.ok() &&
               queue.check(cub::DeviceScan::ExclusiveSum(room, bytes, counts, counts, length,
                                                         queue.device().stream),
                           "the scan");
    };
    size_t bytes = 0;
    if (scan(nullptr, bytes))
        scan(scratch<char>(queue, (int64_t)bytes).data(), bytes);
}

template <class Index>
void count_and_move(asz_queue &queue, asz_mask_plan plan, int64_t room, int64_t *trues) {
    const int64_t blocks = ceil_div(plan.positions, BLOCK_POSITIONS);
    if (!queue.may_wait())
        return;
    const scratch<int64_t> counts(queue, blocks + 1);
    plan.counts = counts.data();
    launch_blocks(queue, {blocks + 1}, count_job<Index>{plan});
    scan_counts(queue, plan.counts, blocks + 1);
    char *const total = queue.device().staging;
    if (!queue.ok() ||
        !queue.copy(total, plan.counts + blocks, sizeof *trues, cudaMemcpyDeviceToHost) ||
        !queue.wait())
        return;
    memcpy(trues, total, sizeof *trues);
    if (*trues > 0 && *trues <= room)
        launch_blocks(queue, {blocks},
                      move_job<Index>{plan, element_mover(plan.spread.size, plan.spread.data,
                                                          plan.other.data)});
}

} // namespace

asz_status asz_gpu_move(const asz_call *call, const asz_mask_plan *plan, int64_t room,
                        int64_t *trues) {
    asz_queue queue(call);
    if (queue.is_narrow(plan->positions))
        count_and_move<int32_t>(queue, *plan, room, trues);
    else
        count_and_move<int64_t>(queue, *plan, room, trues);
    return queue.status();
}

asz_status asz_gpu_blend(const asz_call *call, const asz_mask_plan *plan) {
    static_assert(offsetof(asz_mask_plan, value) % 8 == 0, "the value is moved in wide units");
    asz_queue queue(call);
    launch_indexed(
        queue, plan->positions,
        blend_job{*plan, element_mover(plan->spread.size, plan->spread.data, plan->other.data)});
    return queue.status();
}
