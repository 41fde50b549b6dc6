/* What the gradient's kernels share: reading and weighing a pair, and writing a sum. */
#ifndef ASZ_CUDA_DISTANCE_PAIRS_CUH
#define ASZ_CUDA_DISTANCE_PAIRS_CUH

#include "elements.cuh"

#include "distance/pair_index.h"
#include "distance/slopes.h"
#include "distance/terms.h"

namespace {

/* Of grad_out or the distances. `condensed` is the plan's, which a caller may know as a constant.
 */
DEVICE real pair_value(const asz_gradient_plan &plan, bool condensed, const asz_matrix &pairs,
                       int64_t other, int64_t own) {
    if (!condensed)
        return real_at(pairs, other, own);
    return own == other ? 0
                        : real_at(pairs, 0,
                                  pair_index(plan.own_count, min64(own, other), max64(own, other)));
}

/* Whether the pairs of one own point with the others from `first` on are neighbours in memory. */
DEVICE bool runs_along_others(const asz_gradient_plan &plan, int64_t first, int64_t own) {
    return plan.condensed
               ? first >= own
               : is_nearer_in_memory(plan.first.distances.row, plan.first.distances.column);
}

/* Within an ulp, for a safe x. */
DEVICE float quick_inverse(float x) {
#ifdef __CUDA_ARCH__
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return 1 / x;
#endif
}

/* As weight_of, with no division and no branch. It is accurate unless the pair is extreme. */
struct weighed_pair {
    float weight;
    bool extreme;

    DEVICE weighed_pair(asz_formula formula, float gradient, float distance) {
        const float quotient =
            gradient * quick_inverse(weighing_of(formula) == WEIGH_BY_DISTANCE ? distance : 1);
        weight = v_keep(distance != 0, quotient);
        extreme = m_and(distance != 0,
                        m_not(m_and(is_safe(distance), is_safe_weight(quotient, gradient))));
    }
};

/* The sums of one entry and part go to the output if there is one part, and else to their place
 * among the partial sums, [parts, entries, own points, coordinates]. */
struct sum_target {
    asz_matrix to;
    real factor;

    DEVICE sum_target(const asz_gradient_plan &plan, const asz_gradient_entry &of, real *partials,
                      int64_t entry, int64_t part)
        : to(of.out), factor(partials ? 1 : gradient_factor(plan.metric.formula)) {
        const int64_t dimensions = plan.metric.dimensions;
        if (partials)
            to = {reinterpret_cast<char *>(partials + (part * plan.entries + entry) *
                                                          plan.own_count * dimensions),
                  REAL_DTYPE, dimensions * REAL_SIZE, REAL_SIZE};
    }

    DEVICE real &at(int64_t own, int64_t k) const {
        return *reinterpret_cast<real *>(entry_of(to, own, k));
    }
};

/* For partial_sums::merge. */
struct gradient_writer {
    asz_gradient_plan plan;

    DEVICE void operator()(int64_t number, real sum) const {
        const int64_t k = take_digit(number, plan.metric.dimensions),
                      own = take_digit(number, plan.own_count);
        asz_gradient_entry of;
        find_gradient_entry(&of, &plan, number);
        const sum_target target(plan, of, nullptr, number, 0);
        target.at(own, k) = target.factor * sum;
    }
};

} // namespace

#endif
