/* A batch of matrices of long sums, tile by tile. When there are few tiles their depth is cut into
 * parts, which a second kernel adds in order. A Sum has:
 *
 *   size                                   its reduction_size
 *   shared<Tiling>                         its shared memory
 *   add<Tiling>(shared, tile, sums)        adds the tile's slices, and ends its last run
 *   writer(entry)                          gives a function (row, column, sum) that stores a result
 */
#ifndef ASZ_CUDA_REDUCTION_CUH
#define ASZ_CUDA_REDUCTION_CUH

#include "partial_sums.cuh"
#include "tiles.cuh"

namespace {

/* Each sum runs over `depth` terms in each of the `segments`. */
struct reduction_size {
    int64_t entries, rows, columns, segments, depth;
};

struct tile_task {
    int64_t entry, top, left;
    int rows, columns;
    int64_t first_slice, end_slice, slices_in_segment, depth;

    /* visit(segment, first step, steps, whether a run ends with it), with barriers around what it
     * may stage. */
    template <class Tiling, class Visit> DEVICE void each_slice(Visit visit) const {
        int64_t segment = first_slice,
                first = take_digit(segment, slices_in_segment) * Tiling::SLICE;
        for (int64_t slice = first_slice; slice < end_slice; slice++) {
            visit(segment, first, (int)min64(depth - first, Tiling::SLICE),
                  (slice + 1) % Tiling::RUN == 0 || slice + 1 == end_slice);
            __syncthreads();
            first += Tiling::SLICE;
            if (first >= depth) {
                first = 0;
                segment++;
            }
        }
    }
};

template <class Sum, class Tiling> struct tile_job {
    static constexpr int THREADS = Tiling::THREADS, BLOCKS = 1;
    using shared = typename Sum::template shared<Tiling>;
    Sum sum;
    int64_t across, parts, slices_in_segment;
    real *partials; /* [parts, entries, rows, columns], if there are parts */

    DEVICE void operator()(block_place block, shared &memory) const {
        const reduction_size &size = sum.size;
        const int64_t part = block.y, left = take_digit(block.x, across) * Tiling::SIDE,
                      top = block.x * Tiling::SIDE, slices = size.segments * slices_in_segment;
        const tile_task tile = {block.z,
                                top,
                                left,
                                (int)min64(size.rows - top, Tiling::SIDE),
                                (int)min64(size.columns - left, Tiling::SIDE),
                                part_start(slices, part, parts),
                                part_start(slices, part + 1, parts),
                                slices_in_segment,
                                size.depth};
        typename Tiling::sums sums = {};
        sum.template add<Tiling>(memory, tile, sums);
        const auto write = sum.writer(tile.entry);
        Tiling::each_sum([&](int i, int j) {
            const int64_t row = top + Tiling::row() + i, column = left + Tiling::column() + j;
            if (row >= size.rows || column >= size.columns)
                return;
            if (parts == 1)
                write(row, column, sums.value(i, j));
            else
                partials[((part * size.entries + tile.entry) * size.rows + row) * size.columns +
                         column] = sums.value(i, j);
        });
    }
};

template <class Sum> struct numbered_writer {
    Sum sum;

    DEVICE void operator()(int64_t number, real total) const {
        const int64_t column = take_digit(number, sum.size.columns),
                      row = take_digit(number, sum.size.rows);
        sum.writer(number)(row, column, total);
    }
};

template <class Tiling, class Sum> void reduce_with(asz_queue &queue, const Sum &sum) {
    constexpr int64_t SHORTEST_PART = 512;
    const reduction_size &size = sum.size;
    const int64_t down = ceil_div(size.rows, Tiling::SIDE),
                  across = ceil_div(size.columns, Tiling::SIDE),
                  tiles = size.entries * down * across,
                  results = size.entries * size.rows * size.columns;
    const int64_t parts =
        parts_for(tiles, mul_saturated(size.segments, size.depth) / SHORTEST_PART);
    const partial_sums partials(queue, parts, results);
    launch_blocks(queue, {down * across, parts, size.entries},
                  tile_job<Sum, Tiling>{sum, across, parts, ceil_div(size.depth, Tiling::SLICE),
                                        partials.data()});
    partials.merge(numbered_writer<Sum>{sum});
}

template <class Sum> void reduce(asz_queue &queue, const Sum &sum) {
    with_tiling(sum.size.rows, sum.size.columns,
                [&](auto tiles) { reduce_with<decltype(tiles)>(queue, sum); });
}

/* The shared memory and the last step of a Sum that multiplies two slices. */
template <class Tiling> struct factor_slices {
    typename Tiling::slice a, b;

    DEVICE void multiply(typename Tiling::sums &sums, int steps, bool ends_run) const {
        __syncthreads();
        sums.add(a, b, steps, [](real x, real y, real sum) { return v_fma(x, y, sum); });
        if (ends_run)
            sums.end_run();
    }
};

} // namespace

#endif
