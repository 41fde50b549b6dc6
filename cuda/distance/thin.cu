/* The route "thin": Euclidean distances in a few dimensions, where writing them is the work. A
 * thread keeps four points of y in its registers, and walks down the rows. */
#include "distance/entry.cuh"
#include "distance/kernels.cuh"
#include "warps.cuh"

namespace {

/* Points are padded with zeros to so many packets. */
template <int PACKETS> struct thin_job {
    static constexpr int THREADS = 128, BLOCKS = PACKETS < 4 ? 4 : 3, EACH = lane_results::COUNT,
                         COLUMNS = THREADS * EACH, WIDTH = 4 * PACKETS;
    static constexpr int MOST_ROWS = 64; /* a bit for each */
    struct shared {
        four_floats x[MOST_ROWS][PACKETS];
    };
    asz_distance_plan plan;
    int block_rows;

    DEVICE float coordinate(const asz_matrix &points, int64_t row, int k) const {
        return k < plan.metric.dimensions ? real_at(points, row, k) : 0;
    }

    DEVICE void operator()(block_place block, shared &memory) const {
        const distance_entry entry(plan, block.z, true);
        const int64_t top = block.y * block_rows, left = block.x * COLUMNS;
        if (left + COLUMNS <= entry.first_column(top))
            return;
        const int rows = (int)min64(plan.rows - top, block_rows),
                  columns = (int)min64(plan.columns - left, COLUMNS),
                  own = own_warp() * WARP * EACH + own_lane();
        float y[EACH][WIDTH];
        UNROLL
        for (int e = 0; e < EACH * WIDTH; e++)
            y[e / WIDTH][e % WIDTH] =
                coordinate(entry.y, left + min(own + e / WIDTH * WARP, columns - 1), e % WIDTH);
        for (int e = own_thread(); e < rows * WIDTH; e += THREADS)
            memory.x[e / WIDTH][e % WIDTH / 4].at[e % 4] =
                coordinate(entry.x, top + e / WIDTH, e % WIDTH);
        __syncthreads();

        lane_results results(entry, top, rows, left + own);
        /* A result that must be rescued is negative until then. */
        unsigned long long unfinished_rows = 0;
        UNROLL_BY(2)
        for (int row = 0; row < rows; row++) {
            float sum[EACH] = {};
            UNROLL
            for (int p = 0; p < PACKETS; p++) {
                const four_floats x = memory.x[row][p];
                UNROLL
                for (int e = 0; e < 4 * EACH; e++)
                    sum[e % EACH] =
                        l2_term(x.at[e / EACH], y[e % EACH][4 * p + e / EACH], sum[e % EACH]);
            }
            bool finished = true;
            UNROLL
            for (int j = 0; j < EACH; j++) {
                bool trusted;
                const float distance = entry.of_squares(sum[j], &trusted);
                sum[j] = trusted ? distance : -1;
                finished &= trusted;
            }
            results.store_row(row, sum);
            unfinished_rows |= (unsigned long long)!finished << row;
        }
        each_bit(unfinished_rows, [&](int row) {
            KEEP_LOOP
            for (int64_t column = left + own;
                 column < min64(left + (own + EACH * WARP), plan.columns); column += WARP)
                if (column >= entry.first_column(top + row) && *entry.result(top + row, column) < 0)
                    *entry.result(top + row, column) = entry.rescued(FORMULA_L2, top + row, column);
        });
    }
};

} // namespace

void asz_distances_thin(asz_queue &queue, const asz_distance_plan &plan) {
    with_constant<1, 2, 3, THIN_DIMENSIONS / 4>(
        (int)ceil_div(plan.metric.dimensions, 4), [&](auto packets) {
            using job = thin_job<decltype(packets)::value>;
            const int64_t down = ceil_div(plan.rows, job::MOST_ROWS);
            launch_blocks(queue,
                          {ceil_div(plan.columns, job::COLUMNS), down, loop_count(&plan.batch)},
                          job{plan, (int)ceil_div(plan.rows, down)});
        });
}
