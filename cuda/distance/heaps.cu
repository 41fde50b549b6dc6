/* The knn route "heaps". A block takes a tile's worth of queries past the points, and one thread
 * for each query keeps its heap, in the outputs as on the CPU. With few queries the points are cut
 * into parts, each with heaps of its own, which a second kernel merges. */
#include "distance/counts.cuh"
#include "distance/kernels.cuh"
#include "distance/measure.cuh"

#include "distance/heap.h"

namespace {

struct search {
    asz_distance_plan plan;
    int64_t parts;
    neighbour *candidates; /* [entries, queries, parts, kept], if there are parts */
    neighbour_counts counts;

    DEVICE heap output_heap(int64_t entry, int64_t query) const {
        const distance_entry of(plan, entry);
        return heap_in_row(&of.out, &of.indices, query);
    }

    DEVICE neighbour *candidates_of(int64_t entry, int64_t query, int64_t part) const {
        return candidates + ((entry * plan.rows + query) * parts + part) * plan.wanted.kept;
    }

    DEVICE heap heap_of(int64_t entry, int64_t query, int64_t part) const {
        if (!candidates)
            return output_heap(entry, query);
        neighbour *first = candidates_of(entry, query, part);
        return {reinterpret_cast<char *>(&first->distance), reinterpret_cast<char *>(&first->index),
                sizeof *first, sizeof *first, ASZ_I64};
    }

    /* Offers each candidate(i) below `count` that is a point. */
    template <class Candidate>
    DEVICE void offer_all(const heap &h, int64_t count, Candidate candidate) const {
        neighbour farthest = heap_at(&h, 0);
        for (int64_t i = 0; i < count; i++) {
            const neighbour n = candidate(i);
            if (n.index != NO_POINT && is_nearer(n, farthest)) {
                offer(&h, &plan.wanted, n.distance, n.index);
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
            open_heap(&h, &plan.wanted);
        int64_t count = 0;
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
            for (int i = 0; has_query && s.counts.view.data && i < points.count[1]; i++)
                count += counts_as_found(&plan.wanted, tile.at[own][i]);
            if (has_query && plan.wanted.kept > 0)
                s.offer_all(h, points.count[1],
                            [&](int64_t i) { return neighbour_of(tile.at[own][i], left + i); });
            __syncthreads();
        }
        if (has_query)
            close_heap(&h, &plan.wanted);
        if (count > 0)
            s.counts.add(block.z * plan.rows + top + own, count);
    }
};

struct merge_job {
    search s;

    DEVICE void operator()(int64_t entry) const {
        const int64_t query = take_digit(entry, s.plan.rows), k = s.plan.wanted.kept;
        const neighbour *candidates = s.candidates_of(entry, query, 0);
        const heap h = s.output_heap(entry, query);
        open_heap(&h, &s.plan.wanted);
        s.offer_all(h, s.parts * k, [&](int64_t i) { return candidates[i]; });
        close_heap(&h, &s.plan.wanted);
    }
};

} // namespace

void KERNEL(asz_knn_in_heaps)(asz_queue &queue, const asz_distance_plan &plan) {
    with_tiling(plan.rows, plan.columns, [&](auto tiles) {
        using Tiling = decltype(tiles);
        const int64_t entries = loop_count(&plan.batch), down = ceil_div(plan.rows, Tiling::SIDE);
        /* A part is worth its heaps if it has many more points than they have places. */
        const int64_t places = entries * plan.rows * plan.wanted.kept,
                      worthwhile = plan.columns / 8 / max64(plan.wanted.kept, Tiling::SIDE),
                      parts =
                          parts_for(entries * down, min64(worthwhile, room_for<neighbour>(queue) /
                                                                          max64(places, 1)));
        const bool merges = parts > 1 && places > 0;
        const scratch<neighbour> candidates(queue, merges ? parts * places : 0);
        const search s = {plan, parts, candidates.data(), neighbour_counts(plan.wanted)};
        launch_blocks(queue, {down, parts, entries},
                      search_job<Tiling>{s, ceil_div(plan.columns, Tiling::SIDE)});
        if (merges)
            launch_threads(queue, entries * plan.rows, merge_job{s});
    });
}
