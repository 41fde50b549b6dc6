/* asz_cdist and asz_pdist. */
#include "distance/measure.cuh"

#include "distance/pair_index.h"

namespace {

template <class Tiling> struct matrix_job {
    static constexpr int THREADS = Tiling::THREADS, BLOCKS = 1;
    using shared = distance_tile<Tiling>;
    asz_distance_plan plan;

    DEVICE void operator()(block_place block, shared &tile) const {
        const int64_t left = block.x * Tiling::SIDE, top = block.y * Tiling::SIDE;
        if (plan.condensed && left < top)
            return;
        const offsets<int64_t> entry = offsets_at(plan.batch, block.z);
        const tile_points points(plan, entry, top, left, Tiling::SIDE);
        sum_tile(tile, plan.metric, points);
        each_pair<Tiling>(points, [&](int row, int column) {
            const int64_t i = top + row, j = left + column;
            if (plan.condensed && i >= j)
                return;
            char *to = plan.condensed ? entry_of(plan.out, 0, pair_index(plan.rows, i, j))
                                      : entry_of(plan.out, i, j);
            *reinterpret_cast<real *>(to + entry.of[DISTANCE_OUT]) =
                distance_at(tile, plan.metric, points, row, column);
        });
    }
};

} // namespace

asz_status KERNEL(asz_distances)(const asz_call *call, const asz_distance_plan *plan) {
    asz_queue queue(call);
    with_tiling(plan->rows, plan->columns, [&](auto tiles) {
        using Tiling = decltype(tiles);
        const int64_t down = ceil_div(plan->rows, Tiling::SIDE),
                      across = ceil_div(plan->columns, Tiling::SIDE);
        launch_blocks(queue, {across, down, loop_count(&plan->batch)}, matrix_job<Tiling>{*plan});
    });
    return queue.status();
}
