/* The routes "centred" and "direct", on the wide tile. The first takes |x - y|^2 = |x|^2 + |y|^2 -
 * 2 x.y about a centre of x, and measures directly the pairs for which that cancels too much. Each
 * result depends on its own pair and the centre alone, so equal points get equal distances. */
#include "distance/entry.cuh"
#include "distance/kernels.cuh"
#include "distance/wide_tile.cuh"

namespace {

constexpr int ROWS = wide_tile::ROWS, COLUMNS = wide_tile::COLUMNS;

/* A Stage. Two threads share a point, and each has one of x and two of y. */
template <bool PACKETS> struct point_stage {
    static constexpr int UNROLLED_STEPS = 4;
    const asz_distance_plan &plan;
    const float *centre; /* NULL for the origin */
    const char *from[3];
    four_floats held[3], middle = {};
    float run[3] = {}, squares[3] = {};

    static DEVICE int point() { return own_thread() / 2; }
    static DEVICE int step() { return own_thread() % 2 * 4; }

    /* A point past the end repeats the last. */
    DEVICE point_stage(const distance_entry &entry, int64_t top, int64_t left, const float *about)
        : plan(entry.plan),
          centre(about), from{entry_of(entry.x, min64(top + point(), plan.rows - 1), 0),
                              entry_of(entry.y, min64(left + point(), plan.columns - 1), 0),
                              entry_of(entry.y, min64(left + ROWS + point(), plan.columns - 1),
                                       0)} {}

    DEVICE void fetch(int first) {
        const int k = first + step(), depth = (int)plan.metric.dimensions;
        middle = centre && k < depth ? load<four_floats>(centre + k) : four_floats{};
        if constexpr (PACKETS) {
            UNROLL
            for (int i = 0; i < 3; i++)
                held[i] =
                    k < depth ? load<four_floats>(from[i] + k * sizeof(float)) : four_floats{};
        } else {
            fetch_elements<0, 1>(plan.x, k, depth);
            fetch_elements<1, 3>(plan.y, k, depth);
        }
    }

    template <int FIRST, int END>
    DEVICE void fetch_elements(const asz_matrix &points, int k, int depth) {
        with_dtype(points.dtype, [&](asz_dtype dtype) {
            UNROLL
            for (int e = 4 * FIRST; e < 4 * END; e++)
                held[e / 4].at[e % 4] =
                    k + e % 4 < depth ? v_load_as(dtype, from[e / 4] + (k + e % 4) * points.column)
                                      : 0;
        });
    }

    DEVICE void put(wide_tile::slice &to) {
        UNROLL
        for (int e = 0; e < 12; e++) {
            const int i = e / 4, k = step() + e % 4;
            const float value = held[i].at[e % 4] - middle.at[e % 4];
            run[i] = v_fma(value, value, run[i]);
            (i == 0 ? to.a[k][point()] : to.b[k][(i - 1) * ROWS + point()]) = value;
        }
    }

    DEVICE void end_run() {
        UNROLL
        for (int i = 0; i < 3; i++) {
            squares[i] += run[i];
            run[i] = 0;
        }
    }
};

struct wide_memory {
    wide_tile tile;
    float squares[ROWS + COLUMNS]; /* of the points of x, then of y */
};

/* One block's work. A thread's 64 results are numbered, so that a word can hold a set of them. */
template <bool PACKETS> struct wide_block {
    using result_set = unsigned long long;
    const distance_entry entry;
    wide_memory &memory;
    int64_t top, left;

    DEVICE int depth() const { return (int)entry.plan.metric.dimensions; }

    template <class Term> DEVICE void sum_directly(Term term) const {
        point_stage<PACKETS> stage(entry, top, left, nullptr);
        memory.tile.sum(depth(), stage, term);
    }

    DEVICE void multiply(const float *centre) const {
        point_stage<PACKETS> stage(entry, top, left, centre);
        memory.tile.multiply(depth(), stage);
        UNROLL
        for (int i = 0; i < 3; i++) {
            const float squares = sum_lanes(stage.squares[i], 2);
            if (stage.step() == 0)
                memory.squares[i * ROWS + stage.point()] = squares;
        }
        __syncthreads();
    }

    /* Stores finish(total, x's squares, y's squares, &trusted), and returns those not trusted. */
    template <class Finish> DEVICE result_set store_all(Finish finish) const {
        static_assert(wide_tile::LANE_COLUMNS == lane_results::COUNT);
        const int first_row = own_warp() * wide_tile::WARP_ROWS,
                  rows = (int)min64(entry.plan.rows - top - first_row, wide_tile::WARP_ROWS);
        lane_results results(entry, top + first_row, rows, left + own_lane());
        result_set doubtful = 0;
        UNROLL_BY(2)
        for (int i = 0; i < rows; i++) {
            float distance[lane_results::COUNT];
            unsigned bits = 0;
            UNROLL
            for (int j = 0; j < lane_results::COUNT; j++) {
                const int row = first_row + i, column = own_lane() + j * WARP;
                bool trusted = true;
                distance[j] = finish(memory.tile.totals[row][column], memory.squares[row],
                                     memory.squares[ROWS + column], &trusted);
                bits |= results.exists(i, j) && !trusted ? 1U << j : 0;
            }
            results.store_row(i, distance);
            doubtful |= (result_set)bits << i * wide_tile::LANE_COLUMNS;
        }
        return doubtful;
    }

    /* Stores measure(row, column, total) for each of these results. */
    template <class Measure> DEVICE void store_again(result_set results, Measure measure) const {
        each_bit(results, [&](int bit) {
            const int row = own_warp() * wide_tile::WARP_ROWS + bit / wide_tile::LANE_COLUMNS,
                      column = own_lane() + bit % wide_tile::LANE_COLUMNS * WARP;
            *entry.result(top + row, left + column) =
                measure(top + row, left + column, memory.tile.totals[row][column]);
        });
    }

    /* In just the tile's order. */
    DEVICE float squares_of_pair(int64_t row, int64_t column) const {
        float total = 0;
        for (int start = 0; start < depth(); start += wide_tile::RUN) {
            float run = 0;
            UNROLL_BY((PACKETS ? 8 : 1))
            for (int k = start; k < min(start + wide_tile::RUN, depth()); k++)
                run = l2_term(v_load_as(entry.x.dtype, entry_of(entry.x, row, k)),
                              v_load_as(entry.y.dtype, entry_of(entry.y, column, k)), run);
            total += run;
        }
        return total;
    }

    /* With no centre, all pairs are measured directly. */
    DEVICE void find_euclidean(const float *centre) const {
        constexpr int MOST_SINGLE_PAIRS =
            4; /* of a thread's; for more, the whole tile is quicker */
        result_set doubtful = 0;
        bool summed = true;
        if (centre) {
            multiply(centre);
            doubtful =
                store_all([&](float product, float x_squares, float y_squares, bool *trusted) {
                    const float norms = x_squares + y_squares, squares = v_fma(-2, product, norms);
                    *trusted = is_product_trusted(squares, norms);
                    return entry.plan.metric.formula == FORMULA_L2 ? v_quick_sqrt(squares)
                                                                   : squares;
                });
            summed = __syncthreads_or(__popcll(doubtful) > MOST_SINGLE_PAIRS);
        }
        if (summed)
            sum_directly([](float a, float b, float sum) { return l2_term(a, b, sum); });
        if (!centre)
            doubtful = store_all([&](float sum, float, float, bool *trusted) {
                return entry.of_squares(sum, trusted);
            });
        store_again(doubtful, [&](int64_t row, int64_t column, float sum) {
            return entry.of_squares(summed ? sum : squares_of_pair(row, column), row, column);
        });
    }

    DEVICE void find_cosine() const {
        multiply(nullptr);
        store_again(store_all([](float product, float x_squares, float y_squares, bool *trusted) {
                        return cosine_distance(product, x_squares, y_squares, trusted);
                    }),
                    [&](int64_t row, int64_t column, float) {
                        return entry.rescued(FORMULA_COSINE, row, column);
                    });
    }

    DEVICE void find_negative_dot() const {
        sum_directly([](float a, float b, float sum) { return v_fma(a, b, sum); });
        store_all(
            [](float sum, float, float, bool *trusted) { return negative_dot(sum, trusted); });
    }

    DEVICE void find_manhattan() const {
        sum_directly([](float a, float b, float sum) { return l1_term(a, b, sum); });
        store_all([](float sum, float, float, bool *) { return sum; });
    }
};

/* FORMULA_L2 stands for its square too. */
template <asz_formula FORMULA, bool PACKETS> struct wide_job {
    static constexpr int THREADS = wide_tile::THREADS, BLOCKS = wide_tile::BLOCKS;
    using shared = wide_memory;
    asz_distance_plan plan;
    const float *centres; /* [entries, centre_pitch], or NULL */
    int64_t centre_pitch;
    bool rows_first; /* Blocks go along the shorter side first, so the longer is read only once. */

    DEVICE void operator()(block_place place, shared &memory) const {
        const wide_block<PACKETS> block = {{plan, place.z, PACKETS},
                                           memory,
                                           (rows_first ? place.x : place.y) * ROWS,
                                           (rows_first ? place.y : place.x) * COLUMNS};
        if (block.left + COLUMNS <= block.entry.first_column(block.top))
            return;
        if constexpr (FORMULA == FORMULA_L2)
            block.find_euclidean(centres ? centres + place.z * centre_pitch : nullptr);
        else if constexpr (FORMULA == FORMULA_COSINE)
            block.find_cosine();
        else if constexpr (FORMULA == FORMULA_NEGATIVE_DOT)
            block.find_negative_dot();
        else
            block.find_manhattan();
    }
};

/* Any centre is correct, so the mean of a few points of x will do. */
struct centre_job {
    static constexpr int POINTS = 16;
    asz_distance_plan plan;
    float *centres;
    int64_t pitch;

    DEVICE void operator()(int64_t item) const {
        int64_t number = item;
        const int64_t k = take_digit(number, pitch);
        const distance_entry entry(plan, number);
        float mean = 0;
        if (k < plan.metric.dimensions)
            with_dtype(plan.x.dtype, [&](asz_dtype dtype) {
                UNROLL
                for (int i = 0; i < POINTS; i++)
                    mean += v_load_as(dtype, entry_of(entry.x, plan.rows * i / POINTS, k)) / POINTS;
            });
        centres[item] = plan.metric.exact ? rintf(mean) : isfinite(mean) ? mean : 0;
    }
};

void launch_tiles(asz_queue &queue, const asz_distance_plan &plan, const float *centres,
                  int64_t pitch) {
    const int64_t down = ceil_div(plan.rows, ROWS), across = ceil_div(plan.columns, COLUMNS);
    const bool rows_first = plan.rows < plan.columns;
    with_constant<FORMULA_L1, FORMULA_COSINE, FORMULA_NEGATIVE_DOT, FORMULA_L2>(
        plan.metric.formula, [&](auto formula) {
            with_constant<false, true>(has_packets(plan), [&](auto packets) {
                launch_blocks(queue,
                              {rows_first ? down : across, rows_first ? across : down,
                               loop_count(&plan.batch)},
                              wide_job<decltype(formula)::value, decltype(packets)::value>{
                                  plan, centres, pitch, rows_first});
            });
        });
}

} // namespace

void asz_distances_centred(asz_queue &queue, const asz_distance_plan &plan) {
    const int64_t pitch = round_up(plan.metric.dimensions, 4),
                  count = loop_count(&plan.batch) * pitch;
    const scratch<float> centres(queue, count);
    launch_threads(queue, count, centre_job{plan, centres.data(), pitch});
    launch_tiles(queue, plan, centres.data(), pitch);
}

void asz_distances_direct(asz_queue &queue, const asz_distance_plan &plan) {
    launch_tiles(queue, plan, nullptr, 0);
}
