/* asz_farthest_points. A step lowers every square by the last point chosen, and finds the largest.
 * A small cloud has one block for all its steps. A large one is cut into parts, and takes a launch
 * for each step, whose blocks first agree on the winner among the last step's. */
#include "elements.cuh"
#include "packets.cuh"
#include "warps.cuh"

#include "search/marks.h"
#include "vec/compensated.h"

namespace {

struct candidate {
    real square;
    int64_t index;

    DEVICE bool beats(const candidate &other) const {
        return square > other.square || (square == other.square && index < other.index);
    }
};

struct farthest_job {
    static constexpr int THREADS = 256, BLOCKS = 2;
    struct shared {
        block_fold<real, THREADS> squares;
        block_fold<long long, THREADS> indices;
    };
    asz_farthest_plan plan;
    int64_t parts, first_step,
        end_step;       /* Step 0 sets the squares, and step s chooses point s - 1. */
    candidate *winners; /* [2, clouds, parts], if there are parts */
    int64_t clouds;

    static DEVICE candidate best_of_block(candidate own, shared &fold) {
        const real largest = fold.squares(own.square, [](real a, real b) { return a > b ? a : b; });
        return {largest, fold.indices(own.square == largest ? own.index : INT64_MAX,
                                      [](long long a, long long b) { return a < b ? a : b; })};
    }

    DEVICE candidate *winners_of(int64_t step, int64_t cloud) const {
        return winners + (step % 2 * clouds + cloud) * parts;
    }

    DEVICE real squares_between(point a, point b) const {
        compensated total = {0, 0};
        for (int64_t first = 0; first < plan.dimensions; first += PLAIN_TERMS) {
            real sum = 0;
            for (int64_t d = first; d < min64(first + PLAIN_TERMS, plan.dimensions); d++)
                sum = l2_term(load<real>(a.data + d * a.stride), load<real>(b.data + d * b.stride),
                              sum);
            add_compensated(&total, sum);
        }
        return compensated_value(total);
    }

    DEVICE void operator()(block_place block, shared &fold) const {
        const offsets<int64_t> at = offsets_at(plan.batch, block.y);
        const asz_matrix points = submatrix(plan.points, at.of[CLOUD_POINTS], 0, 0),
                         squares = submatrix(plan.squares, at.of[CLOUD_SQUARES], 0, 0),
                         indices = submatrix(plan.indices, at.of[CLOUD_INDICES], 0, 0);
        const candidate none = {-(real)INFINITY, INT64_MAX};
        candidate best = none;
        if (first_step > 0) {
            for (int64_t part = own_thread(); part < parts; part += THREADS)
                if (const candidate other = winners_of(first_step - 1, block.y)[part];
                    other.beats(best))
                    best = other;
            best = best_of_block(best, fold);
        }
        for (int64_t step = first_step; step < end_step; step++) {
            const int64_t chosen = step <= 1 ? plan.first : best.index;
            if (step > 0 && block.x == 0 && own_thread() == 0)
                store_index(indices.dtype, entry_of(indices, step - 1, 0), chosen);
            best = none;
            for (int64_t i = part_start(plan.count, block.x, parts) + own_thread();
                 i < part_start(plan.count, block.x + 1, parts); i += THREADS) {
                real square = step == 0 ? first_square(point_of(&points, i), plan.dimensions)
                                        : real_at(squares, i, 0);
                /* From a point that is not finite it is NaN or infinite, and lowers nothing. */
                const real lower =
                    step == 0 ? square
                              : squares_between(point_of(&points, i), point_of(&points, chosen));
                square = step > 0 && i == chosen ? chosen_square(square)
                         : lower < square        ? lower
                                                 : square;
                if (square > best.square)
                    best = {square, i};
                store(entry_of(squares, i, 0), step == plan.wanted ? last_square(square) : square);
            }
            best = best_of_block(best, fold);
        }
        if (winners && own_thread() == 0)
            winners_of(first_step, block.y)[block.x] = best;
    }
};

} // namespace

asz_status KERNEL(asz_farthest)(const asz_call *call, const asz_farthest_plan *plan) {
    /* A launch takes about as long as one block's step over so many coordinates. */
    constexpr int64_t LAUNCH_COORDINATES = 16384, PART_COORDINATES = 2048;
    asz_queue queue(call);
    const int64_t clouds = loop_count(&plan->batch),
                  coordinates = mul_saturated(plan->count, plan->dimensions),
                  parts =
                      coordinates <= LAUNCH_COORDINATES
                          ? 1
                          : parts_for(clouds, min64(coordinates / PART_COORDINATES,
                                                    ceil_div(plan->count, farthest_job::THREADS))),
                  steps = parts > 1 ? 1 : plan->wanted + 1;
    const scratch<candidate> winners(queue, parts > 1 ? 2 * clouds * parts : 0);
    for (int64_t step = 0; step <= plan->wanted && queue.ok(); step += steps)
        launch_blocks(queue, {parts, clouds},
                      farthest_job{*plan, parts, step, step + steps, winners.data(), clouds});
    return queue.status();
}
