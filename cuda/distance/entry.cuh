/* One entry of a batch of distances: where its points and results are, and how a sum becomes one.
 */
#ifndef ASZ_CUDA_DISTANCE_ENTRY_CUH
#define ASZ_CUDA_DISTANCE_ENTRY_CUH

#include "elements.cuh"

#include "distance/pair_index.h"
#include "distance/rescue.h"

namespace {

struct distance_entry {
    const asz_distance_plan &plan;
    asz_matrix x, y, out, indices;

    DEVICE distance_entry(const asz_distance_plan &of, int64_t entry) : plan(of) {
        const offsets<int64_t> at = offsets_at(plan.batch, entry);
        x = submatrix(plan.x, at.of[DISTANCE_X], 0, 0);
        y = submatrix(plan.y, at.of[DISTANCE_Y], 0, 0);
        out = submatrix(plan.out, at.of[DISTANCE_OUT], 0, 0);
        indices = submatrix(plan.indices, at.of[DISTANCE_INDICES], 0, 0);
    }

    /* pdist keeps only the pairs above the diagonal. */
    DEVICE int64_t first_column(int64_t row) const { return plan.condensed ? row + 1 : 0; }

    DEVICE real *result(int64_t row, int64_t column) const {
        return reinterpret_cast<real *>(plan.condensed
                                            ? entry_of(out, 0, pair_index(plan.rows, row, column))
                                            : entry_of(out, row, column));
    }

    /* A caller that knows the formula as a constant is spared the code of the others. */
    DEVICE real rescued(asz_formula formula, int64_t row, int64_t column) const {
        const point_pair pair = {x.dtype, point_of(&x, row), point_of(&y, column),
                                 plan.metric.dimensions};
        return (real)(formula == FORMULA_COSINE
                          ? rescue_cosine(&pair)
                          : rescue_minkowski(&pair, formula == FORMULA_L2 ? 2 : plan.metric.p));
    }

    /* From a sum of squares, for the two Euclidean metrics. */
    DEVICE real of_squares(real sum, bool *trusted) const {
        const real root = root_of_squares(sum, trusted);
        *trusted = *trusted || plan.metric.formula != FORMULA_L2;
        return plan.metric.formula == FORMULA_L2 ? root : sum;
    }

    DEVICE real of_squares(real sum, int64_t row, int64_t column) const {
        bool trusted;
        const real distance = of_squares(sum, &trusted);
        return trusted ? distance : rescued(FORMULA_L2, row, column);
    }
};

} // namespace

#endif
