/* One entry of a batch of distances: where its points and results are, and how a sum becomes one.
 */
#ifndef ASZ_CUDA_DISTANCE_ENTRY_CUH
#define ASZ_CUDA_DISTANCE_ENTRY_CUH

#include "distance/walk.cuh"

#include "distance/rescue.h"

namespace {

struct distance_entry {
    const asz_distance_plan &plan;
    asz_matrix x, y, out, indices;

    /* A kernel that takes only f32 says so, and is spared the code of the other dtypes. */
    DEVICE distance_entry(const asz_distance_plan &of, int64_t entry, bool f32 = false) : plan(of) {
        const offsets<int64_t> at = offsets_at(plan.batch, entry);
        x = submatrix(plan.x, at.of[DISTANCE_X], 0, 0);
        y = submatrix(plan.y, at.of[DISTANCE_Y], 0, 0);
        if (f32)
            x.dtype = y.dtype = ASZ_F32;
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
        const point_pair pair = {point_of(&x, row), point_of(&y, column), plan.metric.dimensions};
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

/* A lane's four results in each of some rows, a warp's width apart. */
struct lane_results {
    static constexpr int COUNT = 4;
    column_walk walk;
    ptrdiff_t apart;
    int rows_in[COUNT]; /* In how many of the rows each column has a result. */

    DEVICE lane_results(const distance_entry &entry, int64_t top, int rows, int64_t first_column)
        : walk(entry.out, entry.plan.condensed ? entry.plan.rows : 0, top, first_column),
          apart(entry.out.column * WARP) {
        UNROLL
        for (int j = 0; j < COUNT; j++) {
            const int64_t column = first_column + int64_t{WARP} * j;
            rows_in[j] = column >= entry.plan.columns ? 0
                         : entry.plan.condensed       ? (int)max64(min64(column - top, rows), 0)
                                                      : rows;
        }
    }

    DEVICE bool exists(int row, int j) const { return row < rows_in[j]; }

    /* Rows must come in order, from 0. */
    DEVICE void store_row(int row, const float *values) {
        UNROLL
        for (int j = 0; j < COUNT; j++)
            if (exists(row, j))
                *reinterpret_cast<float *>(walk.at + j * apart) = values[j];
        walk.advance();
    }
};

} // namespace

#endif
