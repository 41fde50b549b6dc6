/* The knn route "heaps". A block takes a tile's worth of queries past the points, and one thread
 * for each query keeps its heap, in the outputs as on the CPU. With few queries the points are cut
 * into parts, each with heaps of its own, which a second kernel merges. */
#include "distance/kernels.cuh"
#include "distance/measure.cuh"

#include "distance/heap.h"

namespace {

struct search {
    asz_distance_plan plan;
    int64_t parts;
    neighbour *candidates; /* [entries, queries, parts, k], if there are parts */

    DEVICE heap output_heap(int64_t entry, int64_t query) const {
        const offsets<int64_t> at = offsets_at(plan.batch, entry);
        return {entry_of(plan.out, query, 0) + at.of[DISTANCE_OUT],
                entry_of(plan.indices, query, 0) + at.of[DISTANCE_INDICES], plan.out.column,
                plan.indices.column};
    }

    DEVICE neighbour *candidates_of(int64_t entry, int64_t query, int64_t part) const {
        return candidates + ((entry * plan.rows + query) * parts + part) * plan.neighbours;
    }

    DEVICE heap heap_of(int64_t entry, int64_t query, int64_t part) const {
        if (parts == 1)
            return output_heap(entry, query);
        neighbour *first = candidates_of(entry, query, part);
        return {reinterpret_cast<char *>(&first->distance), reinterpret_cast<char *>(&first->index),
                sizeof *first, sizeof *first};
    }

    /* Offers candidate(i) for each i below `count`. */
    template <class Candidate>
    DEVICE void offer(const heap &h, int64_t count, Candidate candidate) const {
        neighbour farthest = heap_at(&h, 0);
        for (int64_t i = 0; i < count; i++) {
            if (is_nearer(candidate(i), farthest)) {
                replace_farthest(&h, plan.neighbours, candidate(i));
                farthest = heap_at(&h, 0);
            }
        }
    }
};

template <class Tiling> struct search_job {
    static constexpr int THREADS = Tiling::THREADS, BLOCKS = 1;
    using shared = distance_tile<Tiling>;
    search s;
    int64_t across;

    DEVICE void operator()(block_place block, shared &tile) const {
        const asz_distance_plan &plan = s.plan;
        const int64_t top = block.x * Tiling::SIDE, part = block.y;
        const int own = (int)threadIdx.x;
        const bool has_query = own < min64(plan.rows - top, Tiling::SIDE);
        const heap h = s.heap_of(block.z, has_query ? top + own : top, part);
        if (has_query)
            clear_heap(&h, plan.neighbours);
        const distance_entry entry(plan, block.z);
        const int64_t end = part_start(across, part + 1, s.parts) * Tiling::SIDE;
        for (int64_t left = part_start(across, part, s.parts) * Tiling::SIDE; left < end;
             left += Tiling::SIDE) {
            const tile_points points(entry, top, left, Tiling::SIDE);
            sum_tile(tile, plan.metric, points);
            each_pair<Tiling>(points, [&](int row, int column) {
                tile.at[row][column] = distance_at(tile, plan.metric, points, row, column);
            });
            __syncthreads();
            if (has_query)
                s.offer(h, points.count[1],
                        [&](int64_t i) { return neighbour_of(tile.at[own][i], left + i); });
            __syncthreads();
        }
        if (has_query && s.parts == 1)
            sort_heap(&h, plan.neighbours);
    }
};

struct merge_job {
    search s;

    DEVICE void operator()(int64_t entry) const {
        const int64_t query = take_digit(entry, s.plan.rows), k = s.plan.neighbours;
        const neighbour *candidates = s.candidates_of(entry, query, 0);
        const heap h = s.output_heap(entry, query);
        clear_heap(&h, k);
        s.offer(h, s.parts * k, [&](int64_t i) { return candidates[i]; });
        sort_heap(&h, k);
    }
};

} // namespace

void KERNEL(asz_knn_in_heaps)(asz_queue &queue, const asz_distance_plan &plan) {
    with_tiling(plan.rows, plan.columns, [&](auto tiles) {
        using Tiling = decltype(tiles);
        const int64_t entries = loop_count(&plan.batch), down = ceil_div(plan.rows, Tiling::SIDE);
        /* A part is worth its heaps if it has many more points than they have places. */
        const int64_t places = entries * plan.rows * plan.neighbours,
                      worthwhile = plan.columns / 8 / max64(plan.neighbours, Tiling::SIDE),
                      parts = parts_for(entries * down,
                                        min64(worthwhile, room_for<neighbour>(queue) / places));
        const scratch<neighbour> candidates(queue, parts > 1 ? parts * places : 0);
        const search s = {plan, parts, candidates.data()};
        launch_blocks(queue, {down, parts, entries},
                      search_job<Tiling>{s, ceil_div(plan.columns, Tiling::SIDE)});
        if (parts > 1)
            launch_threads(queue, entries * plan.rows, merge_job{s});
    });
}
