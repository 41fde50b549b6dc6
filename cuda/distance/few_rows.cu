/* The route "few_rows", where reading y is the work. Eight lanes share a point of y, and each takes
 * a packet of it at a time. */
#include "distance/entry.cuh"
#include "distance/kernels.cuh"
#include "warps.cuh"

namespace {

/* FORMULA_L2 stands for its square too. */
template <asz_formula FORMULA> struct few_rows_job {
    static constexpr bool COSINE = FORMULA == FORMULA_COSINE;
    static constexpr int THREADS = 256, BLOCKS = COSINE ? 3 : 4, SHARERS = 8,
                         COLUMNS = THREADS / SHARERS, ROWS = 4, BATCH = 4;
    using shared = no_shared_memory;
    asz_distance_plan plan;

    struct batch {
        four_floats of[BATCH];

        DEVICE batch(const asz_matrix &points, int64_t row, int first, int packets) {
            const auto *const from =
                reinterpret_cast<const four_floats *>(entry_of(points, row, 0)) + first;
            UNROLL
            for (int i = 0; i < BATCH; i++)
                of[i] =
                    first + i * SHARERS < packets ? from[(ptrdiff_t)i * SHARERS] : four_floats{};
        }

        DEVICE float sum_with(const batch &other) const {
            float sum = 0;
            UNROLL
            for (int e = 0; e < 4 * BATCH; e++) {
                const float a = of[e / 4].at[e % 4], b = other.of[e / 4].at[e % 4];
                sum = FORMULA == FORMULA_L2 ? l2_term(a, b, sum) : v_fma(a, b, sum);
            }
            return sum;
        }
    };

    DEVICE void operator()(block_place block, shared &) const {
        const distance_entry entry(plan, block.z, true);
        const int64_t top = block.y * ROWS, column = block.x * COLUMNS + own_thread() / SHARERS;
        const int rows = (int)min64(plan.rows - top, ROWS), share = own_thread() % SHARERS,
                  packets = column < plan.columns ? (int)plan.metric.dimensions / 4 : 0;
        float sum[ROWS] = {}, x_squares[ROWS] = {}, y_squares = 0;
        KEEP_LOOP
        for (int first = share; first < packets; first += BATCH * SHARERS) {
            const batch y(entry.y, column, first, packets);
            y_squares += COSINE ? y.sum_with(y) : 0;
            UNROLL
            for (int row = 0; row < ROWS; row++) {
                if (row >= rows)
                    break;
                const batch x(entry.x, top + row, first, packets);
                sum[row] += x.sum_with(y);
                x_squares[row] += COSINE ? x.sum_with(x) : 0;
            }
        }

        /* Lane r of the eight finishes row r. */
        const auto own_total = [&](const float *of_row) {
            float own = 0;
            UNROLL
            for (int row = 0; row < ROWS; row++) {
                const float total = row < rows ? sum_lanes(of_row[row], SHARERS) : 0;
                own = row == share ? total : own;
            }
            return own;
        };
        bool trusted;
        float distance = own_total(sum);
        if constexpr (COSINE) {
            const float of_x = own_total(x_squares);
            distance = cosine_distance(distance, of_x, sum_lanes(y_squares, SHARERS), &trusted);
        } else if constexpr (FORMULA == FORMULA_NEGATIVE_DOT) {
            distance = negative_dot(distance, &trusted);
        } else {
            distance = entry.of_squares(distance, &trusted);
        }
        if (share < rows && column < plan.columns)
            *entry.result(top + share, column) =
                trusted ? distance : entry.rescued(FORMULA, top + share, column);
    }
};

} // namespace

void asz_distances_few_rows(asz_queue &queue, const asz_distance_plan &plan) {
    with_constant<FORMULA_COSINE, FORMULA_NEGATIVE_DOT, FORMULA_L2>(
        plan.metric.formula, [&](auto formula) {
            using job = few_rows_job<decltype(formula)::value>;
            launch_blocks(queue,
                          {ceil_div(plan.columns, job::COLUMNS), ceil_div(plan.rows, job::ROWS),
                           loop_count(&plan.batch)},
                          job{plan});
        });
}
