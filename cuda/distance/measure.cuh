/* One tile of distances, always by the direct method. cdist, pdist and knn share it. */
#ifndef ASZ_CUDA_DISTANCE_MEASURE_CUH
#define ASZ_CUDA_DISTANCE_MEASURE_CUH

#include "distance/entry.cuh"
#include "tiles.cuh"

namespace {

template <class Tiling> struct distance_tile {
    union {
        typename Tiling::slice points[2];
        real at[Tiling::SIDE][Tiling::SIDE + 1];
    };
    real squares[2][Tiling::SIDE]; /* cosine: of each point */
};

/* The points of one tile. */
struct tile_points {
    const distance_entry &entry;
    int64_t top, left;
    asz_matrix of[2];
    int count[2];

    DEVICE tile_points(const distance_entry &in, int64_t first_row, int64_t first_column, int side)
        : entry(in), top(first_row),
          left(first_column), of{submatrix(in.x, 0, top, 0), submatrix(in.y, 0, left, 0)},
          count{(int)min64(in.plan.rows - top, side), (int)min64(in.plan.columns - left, side)} {}
};

DEVICE bool counts_bits(const asz_metric_plan &metric) {
    return !REAL_IS_F64 && metric.formula == FORMULA_HAMMING;
}

/* For Hamming a step is a word of four bytes, in the place of a real. */
template <class Tiling>
DEVICE void stage_points(typename Tiling::slice &to, const asz_metric_plan &metric,
                         const asz_matrix &m, int count, int64_t first, int steps) {
    Tiling::each_place(is_nearer_in_memory(m.column, m.row), [&](int k, int row) {
        to.at[k][row] =
            row >= count || k >= steps ? 0
            : counts_bits(metric)
                ? (real)float_of_bits(word_of(point_of(&m, row), first + k, metric.dimensions))
                : load_real(m.dtype, entry_of(m, row, first + k));
    });
}

template <class Tiling>
DEVICE void add_terms(typename Tiling::sums &sums, const asz_metric_plan &metric,
                      const typename Tiling::slice *points, int steps) {
    const auto add = [&](auto term) { sums.add(points[0], points[1], steps, term); };
    switch (metric.formula) {
    case FORMULA_L2:
    case FORMULA_L2_SQUARED:
        return add([](real a, real b, real sum) { return l2_term(a, b, sum); });
    case FORMULA_COSINE:
    case FORMULA_NEGATIVE_DOT:
        return add([](real a, real b, real sum) { return v_fma(a, b, sum); });
    case FORMULA_L0:
        return add([](real a, real b, real sum) { return l0_term(a, b, sum); });
    case FORMULA_L1:
        return add([](real a, real b, real sum) { return l1_term(a, b, sum); });
    case FORMULA_L3:
        return add([](real a, real b, real sum) { return l3_term(a, b, sum); });
    case FORMULA_LINF:
        return add([](real a, real b, real sum) { return linf_term(a, b, sum); });
    case FORMULA_LP_HALVES:
    case FORMULA_LP:
        return add([&](real a, real b, real sum) {
            return sum + v_power(v_abs(a - b), NUMBER(metric.power));
        });
    case FORMULA_HAMMING:
        return add([](real a, real b, real sum) {
            return sum + (real)__popc(bits_of_float((float)a) ^ bits_of_float((float)b));
        });
    }
}

/* Leaves the tile's sums in its shared memory, for all threads to see. */
template <class Tiling>
DEVICE void sum_tile(distance_tile<Tiling> &tile, const asz_metric_plan &metric,
                     const tile_points &points) {
    const int64_t depth = counts_bits(metric) ? ceil_div(metric.dimensions, 4) : metric.dimensions;
    const int side = (int)threadIdx.x / Tiling::SIDE, own = (int)threadIdx.x % Tiling::SIDE;
    const bool keeps_squares = metric.formula == FORMULA_COSINE && side < 2;
    typename Tiling::sums sums = {};
    compensated squares = {0, 0};
    for (int64_t first = 0; first < depth; first += Tiling::SLICE) {
        const int steps = (int)min64(depth - first, Tiling::SLICE);
        stage_points<Tiling>(tile.points[0], metric, points.of[0], points.count[0], first, steps);
        stage_points<Tiling>(tile.points[1], metric, points.of[1], points.count[1], first, steps);
        __syncthreads();
        add_terms<Tiling>(sums, metric, tile.points, steps);
        if (metric.formula != FORMULA_LINF && (first + Tiling::SLICE) % PLAIN_TERMS == 0)
            sums.end_run();
        real sum = 0;
        for (int k = 0; keeps_squares && k < steps; k++)
            sum = l2_term(tile.points[side].at[k][own], 0, sum);
        add_compensated(&squares, sum);
        __syncthreads();
    }
    sums.end_run();
    Tiling::each_sum(
        [&](int i, int j) { tile.at[Tiling::row() + i][Tiling::column() + j] = sums.value(i, j); });
    if (keeps_squares)
        tile.squares[side][own] = compensated_value(squares);
    __syncthreads();
}

template <class Tiling>
DEVICE real distance_at(const distance_tile<Tiling> &tile, const asz_metric_plan &metric,
                        const tile_points &points, int row, int column) {
    const real sum = tile.at[row][column];
    if (!needs_finish(metric.formula))
        return sum;
    bool trusted;
    const real distance = distance_of_sum(metric.formula, &metric, sum, tile.squares[0][row],
                                          tile.squares[1][column], &trusted);
    return trusted ? distance
                   : points.entry.rescued(metric.formula, points.top + row, points.left + column);
}

/* Shares the tile's pairs out, with neighbouring threads along its rows: visit(row, column). */
template <class Tiling, class Visit> DEVICE void each_pair(const tile_points &points, Visit visit) {
    const int column = (int)threadIdx.x % Tiling::SIDE;
    for (int row = (int)threadIdx.x / Tiling::SIDE;
         row < points.count[0] && column < points.count[1]; row += Tiling::THREADS / Tiling::SIDE)
        visit(row, column);
}

} // namespace

#endif
