/* asz_cdist and asz_pdist for any metric, dtype and size. */
#include "distance/kernels.cuh"
#include "distance/measure.cuh"

namespace {

template <class Tiling> struct matrix_job {
    static constexpr int THREADS = Tiling::THREADS, BLOCKS = 1;
    using shared = distance_tile<Tiling>;
    asz_distance_plan plan;

    DEVICE void operator()(block_place block, shared &tile) const {
        const int64_t left = block.x * Tiling::SIDE, top = block.y * Tiling::SIDE;
        if (plan.condensed && left < top)
            return;
        const distance_entry entry(plan, block.z);
        const tile_points points(entry, top, left, Tiling::SIDE);
        sum_tile(tile, plan.metric, points);
        each_pair<Tiling>(points, [&](int row, int column) {
            if (left + column >= entry.first_column(top + row))
                *entry.result(top + row, left + column) =
                    distance_at(tile, plan.metric, points, row, column);
        });
    }
};

} // namespace

void KERNEL(asz_distances_general)(asz_queue &queue, const asz_distance_plan &plan) {
    with_tiling(plan.rows, plan.columns, [&](auto tiles) {
        using Tiling = decltype(tiles);
        const int64_t down = ceil_div(plan.rows, Tiling::SIDE),
                      across = ceil_div(plan.columns, Tiling::SIDE);
        launch_blocks(queue, {across, down, loop_count(&plan.batch)}, matrix_job<Tiling>{plan});
    });
}
