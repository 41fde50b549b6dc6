/* The gradient route "thin", where reading the pairs is most of the work. A lane keeps up to 16
 * coordinates of one own point, and their sums. Its warp reads a square of pairs along whichever
 * side is dense, and passes their weights through shared memory. Warps work alone. */
#include "distance/kernels.cuh"
#include "distance/pairs.cuh"
#include "distance/walk.cuh"
#include "packets.cuh"
#include "partial_sums.cuh"
#include "warps.cuh"

namespace {

template <int PACKETS> struct pair_square {
    four_floats others[WARP][PACKETS];
    float weights[WARP][WARP + 1]; /* [other][own] */
};

/* FORM is that of pairs that are not extreme. */
template <int PACKETS, gradient_form FORM> struct thin_warp {
    static constexpr int WIDTH = 4 * PACKETS, BATCH = 16;
    const asz_gradient_plan &plan;
    const asz_gradient_entry &of;
    pair_square<PACKETS> &square;
    int64_t top, left;
    int owns, width;
    float own[WIDTH] = {}, run[WIDTH] = {}, total[WIDTH] = {};

    DEVICE void read_point(float *to, const asz_matrix &points, int64_t row, bool exists) const {
        UNROLL
        for (int k = 0; k < WIDTH; k++)
            to[k] = exists && k < width ? real_at(points, row, left + k) : 0;
    }

    DEVICE void stage_others(int64_t first, int others) {
        float point[WIDTH];
        read_point(point, of.others, first + own_lane(), own_lane() < others);
        UNROLL
        for (int k = 0; k < WIDTH; k += 4)
            square.others[own_lane()][k / 4] = {
                {point[k], point[k + 1], point[k + 2], point[k + 3]}};
    }

    /* Of a square that is not on pdist's diagonal. A WHOLE one is of cdist, and needs no bounds.
     * Returns whether any of this lane's pairs is extreme. */
    template <bool WHOLE> DEVICE bool stage_weights(int64_t first, int others) {
        const bool along_others = runs_along_others(plan, first, top);
        const int steps = along_others ? owns : others,
                  own_steps = own_lane() < (along_others ? others : owns) ? steps : 0;
        const auto walk_in = [&](const asz_matrix &pairs) {
            const bool condensed = !WHOLE && plan.condensed;
            return column_walk(along_others && !condensed ? transposed(pairs) : pairs,
                               condensed ? plan.own_count : 0, along_others ? top : first,
                               (along_others ? first : top) + own_lane());
        };
        const auto next = [&](column_walk &walk, int step) {
            const float value = WHOLE || step < own_steps ? load<float>(walk.at) : 0;
            walk.advance();
            return value;
        };
        column_walk gradients = walk_in(of.gradient), distances = walk_in(of.distances);
        float *to = &square.weights[0][0] + (along_others ? own_lane() * (WARP + 1) : own_lane());
        int extremes = 0;
        KEEP_LOOP
        for (int done = 0; done < steps; done += BATCH) {
            float gradient[BATCH], distance[BATCH];
            UNROLL
            for (int i = 0; i < BATCH; i++) {
                gradient[i] = next(gradients, done + i);
                distance[i] = next(distances, done + i);
            }
            UNROLL
            for (int i = 0; i < BATCH; i++, to += along_others ? 1 : WARP + 1) {
                const weighed_pair pair(FORM == FORM_SIGN ? FORMULA_L1 : plan.metric.formula,
                                        gradient[i], distance[i]);
                *to = pair.weight;
                extremes += pair.extreme;
            }
        }
        return extremes > 0 && FORM == FORM_LINEAR && plan.metric.formula == FORMULA_L2;
    }

    DEVICE void add_pair_of(gradient_form form, int other, float weight, float distance) {
        UNROLL
        for (int p = 0; p < PACKETS; p++) {
            const four_floats point = square.others[other][p];
            UNROLL
            for (int k = 4 * p; k < 4 * p + 4; k++)
                run[k] = add_pair(form, run[k], weight, own[k] - point.at[k % 4], distance, 0);
        }
    }

    /* With no weights between, which is right for any pair. */
    DEVICE void add_singly(int64_t first, int others) {
        KEEP_LOOP
        for (int j = 0; j < (own_lane() < owns ? others : 0); j++) {
            const float gradient = pair_value(plan, plan.condensed, of.gradient, first + j,
                                              top + own_lane()),
                        distance = pair_value(plan, plan.condensed, of.distances, first + j,
                                              top + own_lane());
            if (distance != 0 && FORM == FORM_LINEAR && plan.metric.formula == FORMULA_L2)
                add_pair_of(FORM_RATIO, j, gradient, distance);
            else if (distance != 0)
                add_pair_of(FORM, j, gradient, distance);
        }
    }

    DEVICE void add_square(int64_t first) {
        const int others = (int)min64(plan.other_count - first, WARP);
        stage_others(first, others);
        const bool whole = !plan.condensed && owns == WARP && others == WARP,
                   singly = (plan.condensed && first == top) ||
                            __any_sync(ALL_LANES, whole ? stage_weights<true>(first, others)
                                                        : stage_weights<false>(first, others));
        __syncwarp();
        if (singly) {
            add_singly(first, others);
        } else {
            UNROLL_BY(4)
            for (int j = 0; j < others; j++)
                add_pair_of(FORM, j, square.weights[j][own_lane()], 0);
        }
        __syncwarp();
    }

    DEVICE void end_run() {
        UNROLL
        for (int k = 0; k < WIDTH; k++)
            run[k] = carry_into(&total[k], run[k]);
    }
};

template <int PACKETS, gradient_form FORM> struct thin_job {
    static constexpr int WARPS = 4, THREADS = WARPS * WARP, BLOCKS = 3, WIDTH = 4 * PACKETS,
                         RUN_SQUARES = 8;
    struct shared {
        pair_square<PACKETS> of_warp[WARPS];
    };
    asz_gradient_plan plan;
    int64_t parts;
    float *partials;

    DEVICE void operator()(block_place block, shared &memory) const {
        int64_t number = block.x * WARPS + own_warp();
        const int64_t part = take_digit(number, parts), top = number * WARP, left = block.y * WIDTH;
        if (top >= plan.own_count)
            return;
        asz_gradient_entry of;
        find_gradient_entry(&of, &plan, block.z);
        thin_warp<PACKETS, FORM> warp = {plan,
                                         of,
                                         memory.of_warp[own_warp()],
                                         top,
                                         left,
                                         (int)min64(plan.own_count - top, WARP),
                                         (int)min64(plan.metric.dimensions - left, WIDTH)};
        const bool has_point = own_lane() < warp.owns;
        warp.read_point(warp.own, of.own, top + own_lane(), has_point);
        const int64_t squares = ceil_div(plan.other_count, WARP),
                      end = part_start(squares, part + 1, parts);
        KEEP_LOOP
        for (int64_t square = part_start(squares, part, parts); square < end; square++) {
            warp.add_square(square * WARP);
            if (square % RUN_SQUARES == RUN_SQUARES - 1)
                warp.end_run();
        }
        const sum_target target(plan, of, partials, block.z, part);
        UNROLL
        for (int k = 0; k < WIDTH; k++)
            if (has_point && k < warp.width)
                target.at(top + own_lane(), left + k) =
                    target.factor * (warp.total[k] + warp.run[k]);
    }
};

} // namespace

void asz_gradient_thin(asz_queue &queue, const asz_gradient_plan &plan) {
    constexpr int64_t ENOUGH_WARPS = 8192, SHORTEST_PART = 128;
    const int64_t dimensions = plan.metric.dimensions, down = ceil_div(plan.own_count, WARP),
                  across = ceil_div(dimensions, THIN_DIMENSIONS),
                  parts = parts_for(plan.entries * down * across, plan.other_count / SHORTEST_PART,
                                    ENOUGH_WARPS);
    const partial_sums partials(queue, parts, plan.entries * plan.own_count * dimensions);
    with_constant<1, 2, 3, THIN_DIMENSIONS / 4>(
        (int)ceil_div(ceil_div(dimensions, across), 4), [&](auto packets) {
            with_constant<FORM_SIGN, FORM_LINEAR>(form_of(plan.metric.formula), [&](auto form) {
                using job = thin_job<decltype(packets)::value, decltype(form)::value>;
                launch_blocks(queue,
                              {ceil_div(down * parts, job::WARPS), ceil_div(dimensions, job::WIDTH),
                               plan.entries},
                              job{plan, parts, partials.data()});
            });
        });
    partials.merge(gradient_writer{plan});
}
