/* The gradient route "centred", on the wide tile, whose rows are own points and whose columns are
 * coordinates. With c the tile's first point, the sum of w (own - other) is (own - c) times the sum
 * of w, plus the product of w and (c - other). Weights are made as they are staged, so they take no
 * memory. An awkward pair, one too near or too extreme for the product, is left out of it and added
 * directly. */
#include "distance/kernels.cuh"
#include "distance/pairs.cuh"
#include "distance/wide_tile.cuh"
#include "partial_sums.cuh"

namespace {

constexpr int ROWS = wide_tile::ROWS, COLUMNS = wide_tile::COLUMNS, SLICE = wide_tile::SLICE,
              LANE_COLUMNS = wide_tile::LANE_COLUMNS;

/* Other points that the tile sums at a time. The product's terms may be 7 times the pairs' own, so
 * its sums must be short. */
constexpr int STRETCH = 1024;

struct centred_memory {
    wide_tile tile;
    float centre[COLUMNS], reach[ROWS];
    asz_gradient_entry entry; /* The tile leaves no registers for it. */
};

/* The part of the work that a block has. */
struct block_task {
    const asz_gradient_plan &plan;
    const asz_gradient_entry &of;
    int64_t top, left;
    int rows, columns;

    DEVICE float coordinate(const asz_matrix &points, int64_t point, int k) const {
        return k < columns ? real_at(points, point, left + k) : 0;
    }
};

DEVICE bool is_awkward(const weighed_pair &pair, float distance, float reach) {
    return m_or(pair.extreme, m_and(distance != 0, !(distance >= reach)));
}

/* A Stage. In each slice a thread has one coordinate of all the other points, and the pairs of one
 * of those with four own points. */
template <bool CONDENSED> struct pair_stage {
    static constexpr int EACH = ROWS * SLICE / wide_tile::THREADS, APART = ROWS / EACH,
                         UNROLLED_STEPS = 2;
    const block_task &task;
    const centred_memory &memory;
    int64_t start;
    int count, step, row;
    const char *gradients, *distances, *coordinates; /* this thread's first, in the next slice */
    float gradient[EACH], distance[EACH], coordinate[SLICE];
    float weight_sum[EACH] = {};
    unsigned awkward = 0; /* a bit for each own point */

    DEVICE pair_stage(const block_task &of, const centred_memory &in, int64_t first_other,
                      int others)
        : task(of), memory(in), start(first_other), count(others) {
        const bool along_others = runs_along_others(task.plan, start, task.top);
        step = along_others ? own_thread() % SLICE : own_thread() / APART;
        row = along_others ? own_thread() / SLICE : own_thread() % APART;
        gradients = entry_of(task.of.gradient, start + step, task.top + row);
        distances = entry_of(task.of.distances, start + step, task.top + row);
        coordinates = entry_of(task.of.others, start, task.left + own_thread());
    }

    /* cdist takes only the strides of `pairs`, which the plan has as constants. */
    DEVICE void fetch_pairs(float *to, const char *&from, const asz_matrix &pairs,
                            int first) const {
        const int rows = first + step < count ? task.rows - row : 0;
        const char *at = from;
        UNROLL
        for (int i = 0; i < EACH; i++, at += pairs.column * APART)
            to[i] = i * APART >= rows ? 0
                    : CONDENSED       ? pair_value(task.plan, true, pairs, start + (first + step),
                                                   task.top + (row + i * APART))
                                      : load<float>(at);
        from += pairs.row * SLICE;
    }

    DEVICE void fetch(int first) {
        fetch_pairs(gradient, gradients, CONDENSED ? task.of.gradient : task.plan.first.gradient,
                    first);
        fetch_pairs(distance, distances, CONDENSED ? task.of.distances : task.plan.first.distances,
                    first);
        const int steps = own_thread() < task.columns ? count - first : 0;
        UNROLL
        for (int k = 0; k < SLICE; k++, coordinates += task.plan.first.others.row)
            coordinate[k] = k < steps ? load<float>(coordinates) : 0;
    }

    DEVICE void put(wide_tile::slice &to) {
        UNROLL
        for (int i = 0; i < EACH; i++) {
            const weighed_pair pair(task.plan.metric.formula, gradient[i], distance[i]);
            const bool left_out = is_awkward(pair, distance[i], memory.reach[row + i * APART]);
            const float weight = to.a[step][row + i * APART] = left_out ? 0 : pair.weight;
            weight_sum[i] += weight;
            awkward |= left_out ? 1U << i : 0;
        }
        /* A point that is not finite has only awkward pairs, and must not spoil their weights of 0.
         */
        const float centre = memory.centre[own_thread()];
        UNROLL
        for (int k = 0; k < SLICE; k++)
            to.b[k][own_thread()] = fminf(fmaxf(centre - coordinate[k], -REAL_MAX), REAL_MAX);
    }

    DEVICE void end_run() {}

    /* Once the slices are free, they take each thread's sums and flags, by step and row. */
    DEVICE void share(wide_tile &tile) const {
        UNROLL
        for (int i = 0; i < EACH; i++) {
            tile.slices[0].a[step][row + i * APART] = weight_sum[i];
            tile.slices[1].a[step][row + i * APART] = (float)(awkward >> i & 1);
        }
        __syncthreads();
    }

    static DEVICE float shared_sum(const wide_tile::slice &of, int own) {
        float sum = 0;
        UNROLL
        for (int k = 0; k < SLICE; k++)
            sum += of.a[k][own];
        return sum;
    }
};

template <bool CONDENSED> struct centred_job {
    static constexpr int THREADS = wide_tile::THREADS, BLOCKS = wide_tile::BLOCKS;
    using shared = centred_memory;
    asz_gradient_plan plan;
    int64_t across, others_in_part;
    float *partials;

    /* visit(row, its coordinates in this lane's columns) for each of this warp's rows. */
    template <class Visit> static DEVICE void each_row(const block_task &task, Visit visit) {
        KEEP_LOOP
        for (int row = own_warp(); row < task.rows; row += THREADS / WARP) {
            float own[LANE_COLUMNS];
            UNROLL
            for (int j = 0; j < LANE_COLUMNS; j++)
                own[j] = task.coordinate(task.of.own, task.top + row, own_lane() + j * WARP);
            visit(row, own);
        }
    }

    DEVICE void find_centre(const block_task &task, shared &memory) const {
        const float first = task.coordinate(task.of.own, task.top, own_thread());
        memory.centre[own_thread()] = v_abs(first) <= SAFE_HIGH ? first : 0;
        __syncthreads();
        each_row(task, [&](int row, const float *own) {
            float radius = 0;
            UNROLL
            for (int j = 0; j < LANE_COLUMNS; j++)
                radius =
                    v_max_magnitude(v_abs(own[j] - memory.centre[own_lane() + j * WARP]), radius);
            radius =
                fold_lanes(radius, WARP, [](float a, float b) { return v_max_magnitude(a, b); });
            if (own_lane() == 0)
                memory.reach[row] =
                    product_reach(radius, plan.metric.formula == FORMULA_L2_SQUARED);
        });
        __syncthreads();
    }

    /* The warp looks for one row's awkward pairs, 32 at a time, and adds each in turn. */
    DEVICE void add_awkward(float *sum, const block_task &task, int row, const float *own,
                            float reach, int64_t start, int count) const {
        KEEP_LOOP
        for (int first = 0; first < count; first += WARP) {
            const auto value_in = [&](const asz_matrix &pairs) {
                return first + own_lane() < count
                           ? pair_value(plan, CONDENSED, pairs, start + (first + own_lane()),
                                        task.top + row)
                           : 0;
            };
            const float gradients = value_in(task.of.gradient),
                        distances = value_in(task.of.distances);
            const bool found =
                is_awkward({plan.metric.formula, gradients, distances}, distances, reach);
            each_bit(__ballot_sync(ALL_LANES, found), [&](int lane) {
                const float gradient = __shfl_sync(ALL_LANES, gradients, lane),
                            distance = __shfl_sync(ALL_LANES, distances, lane);
                UNROLL
                for (int j = 0; j < LANE_COLUMNS; j++)
                    sum[j] =
                        add_pair(plan.metric.formula == FORMULA_L2 ? FORM_RATIO : FORM_LINEAR,
                                 sum[j], gradient,
                                 own[j] - task.coordinate(task.of.others, start + (first + lane),
                                                          own_lane() + j * WARP),
                                 distance, 0);
            });
        }
    }

    DEVICE void operator()(block_place block, shared &memory) const {
        const int64_t left = take_digit(block.x, across) * COLUMNS, top = block.x * ROWS;
        const block_task task = {plan,
                                 memory.entry,
                                 top,
                                 left,
                                 (int)min64(plan.own_count - top, ROWS),
                                 (int)min64(plan.metric.dimensions - left, COLUMNS)};
        if (own_thread() == 0)
            find_gradient_entry(&memory.entry, &plan, block.z);
        __syncthreads();
        find_centre(task, memory);
        const int64_t begin = block.y * others_in_part,
                      end = min64(begin + others_in_part, plan.other_count);
        KEEP_LOOP
        for (int64_t start = begin; start < end; start += STRETCH) {
            const int count = (int)min64(end - start, STRETCH);
            pair_stage<CONDENSED> stage(task, memory, start, count);
            memory.tile.multiply(count, stage);
            stage.share(memory.tile);
            const sum_target target(plan, task.of, partials, block.z, block.y);
            each_row(task, [&](int row, const float *own) {
                const float weight_sum = stage.shared_sum(memory.tile.slices[0], row);
                float direct[LANE_COLUMNS] = {};
                if (stage.shared_sum(memory.tile.slices[1], row) > 0)
                    add_awkward(direct, task, row, own, memory.reach[row], start, count);
                UNROLL
                for (int j = 0; j < LANE_COLUMNS; j++) {
                    const int k = own_lane() + j * WARP;
                    if (k >= task.columns)
                        break;
                    const float offset = weight_sum != 0 ? own[j] - memory.centre[k] : 0,
                                sum = target.factor *
                                      (v_fma(offset, weight_sum, memory.tile.totals[row][k]) +
                                       direct[j]);
                    float &total = target.at(top + row, left + k);
                    total = start == begin ? sum : total + sum;
                }
            });
            __syncthreads();
        }
    }
};

} // namespace

int64_t asz_others_in_centred_part(const asz_gradient_plan &plan) {
    constexpr int64_t ENOUGH_BLOCKS = 2048, SHORTEST_PART = 256;
    const int64_t tiles =
        plan.entries * ceil_div(plan.own_count, ROWS) * ceil_div(plan.metric.dimensions, COLUMNS);
    return round_up(ceil_div(plan.other_count,
                             parts_for(tiles, plan.other_count / SHORTEST_PART, ENOUGH_BLOCKS)),
                    SLICE);
}

void asz_gradient_centred(asz_queue &queue, const asz_gradient_plan &plan) {
    const int64_t others_in_part = asz_others_in_centred_part(plan),
                  parts = ceil_div(plan.other_count, others_in_part),
                  across = ceil_div(plan.metric.dimensions, COLUMNS);
    const partial_sums partials(queue, parts,
                                plan.entries * plan.own_count * plan.metric.dimensions);
    with_constant<false, true>(plan.condensed, [&](auto condensed) {
        launch_blocks(
            queue, {across * ceil_div(plan.own_count, ROWS), parts, plan.entries},
            centred_job<decltype(condensed)::value>{plan, across, others_in_part, partials.data()});
    });
    partials.merge(gradient_writer{plan});
}
