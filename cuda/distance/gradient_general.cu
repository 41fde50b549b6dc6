/* The gradient of any distances, as a reduction whose rows are the own points, whose columns are
 * their coordinates, and whose depth is the other points. Each slice of pairs takes the quickest
 * form that is accurate for all of them: for p = 2 that is a product of weights and centred points.
 */
#include "distance/kernels.cuh"
#include "distance/pairs.cuh"
#include "reduction.cuh"

#include "distance/rescue.h"

namespace {

template <class Tiling> struct pair_slices {
    typename Tiling::slice weight, distance; /* [other][own] */
    typename Tiling::slice other, centred;   /* [other][coordinate] */
    real centre[Tiling::SIDE];               /* the tile's first own point */
    real reach[Tiling::SIDE]; /* nearer than this, the product would lose an own point's pair */
};

struct gradient_sum {
    template <class Tiling> using shared = pair_slices<Tiling>;
    reduction_size size;
    asz_gradient_plan plan;
    /* Cosine: for each entry, the lengths of its own points, then of each segment's others. If
     * there is no room for them, each is measured whenever it is needed. */
    real *lengths;

    DEVICE bool is_cosine() const { return plan.metric.formula == FORMULA_COSINE; }

    DEVICE bool is_dot() const { return plan.metric.formula == FORMULA_NEGATIVE_DOT; }

    DEVICE bool is_centred() const {
        return sums_squares(&plan.metric) && plan.metric.method != ASZ_METHOD_DIRECT;
    }

    DEVICE asz_gradient_entry entry_at(int64_t entry, int64_t segment) const {
        asz_gradient_entry found;
        find_gradient_entry(&found, &plan, entry);
        const offsets<int64_t> at = offsets_at(plan.segments, segment);
        found.others.data += at.of[PAIRS_OTHERS];
        found.gradient.data += at.of[PAIRS_GRADIENT];
        found.distances.data += at.of[PAIRS_DISTANCES];
        return found;
    }

    __host__ __device__ int64_t points_in_entry() const {
        return size.rows + size.segments * size.depth;
    }

    OUT_OF_LINE real measure_length(int64_t entry, int64_t number) const {
        const bool is_own = number < size.rows;
        int64_t segment = is_own ? 0 : number - size.rows;
        number = is_own ? number : take_digit(segment, size.depth);
        const asz_gradient_entry of = entry_at(entry, segment);
        const point_pair from_origin = {point_with_data(is_own ? &of.own : &of.others, number),
                                        origin(), size.columns};
        return (real)rescue_minkowski(&from_origin, 2);
    }

    DEVICE real own_length(int64_t entry, int64_t own) const {
        return lengths ? lengths[entry * points_in_entry() + own] : measure_length(entry, own);
    }
    DEVICE real other_length(int64_t entry, int64_t segment, int64_t other) const {
        return own_length(entry, size.rows + segment * size.depth + other);
    }

    template <class Tiling> struct tile_sum;

    template <class Tiling>
    DEVICE void add(shared<Tiling> &slices, const tile_task &tile,
                    typename Tiling::sums &sums) const {
        tile_sum<Tiling>{*this, slices, tile, sums}.run();
    }

    DEVICE auto writer(int64_t entry) const {
        return [this, entry, out = entry_at(entry, 0).out](int64_t own, int64_t k, real sum) {
            const real length = is_cosine() ? own_length(entry, own) : 1;
            *reinterpret_cast<real *>(entry_of(out, own, k)) =
                length == 0 ? 0 : gradient_factor(plan.metric.formula) * sum / length;
        };
    }
};

/* Cosine takes unit vectors u and v, of which a pair adds cos u - v; a zero row stays zero. */
DEVICE real unit_coordinate(real x, real length) { return length == 0 ? 0 : x / length; }

template <class Tiling> struct gradient_sum::tile_sum {
    static constexpr int M = Tiling::MICRO;
    const gradient_sum &g;
    pair_slices<Tiling> &s;
    const tile_task &tile;
    typename Tiling::sums &sums;
    real own[M][M] = {};
    real weight_sum[M] = {}; /* of the products in this run, whose own term is still due */

    DEVICE void read_own() {
        const asz_matrix points = submatrix(g.entry_at(tile.entry, 0).own, 0, tile.top, tile.left);
        Tiling::each_sum([&](int i, int j) {
            const int row = Tiling::row() + i, k = Tiling::column() + j;
            if (row < tile.rows && k < tile.columns)
                own[i][j] = g.is_cosine()
                                ? unit_coordinate(real_at(points, row, k),
                                                  g.own_length(tile.entry, tile.top + row))
                                : real_at(points, row, k);
        });
        const int t = (int)threadIdx.x;
        if (t < Tiling::SIDE) {
            real radius = 0;
            for (int k = 0; g.is_centred() && t < tile.rows && k < tile.columns; k++)
                radius =
                    v_max_magnitude(v_abs(real_at(points, t, k) - real_at(points, 0, k)), radius);
            s.reach[t] = product_reach(radius, g.plan.metric.formula == FORMULA_L2_SQUARED);
            s.centre[t] = t < tile.columns ? real_at(points, 0, t) : 0;
        }
        __syncthreads();
    }

    DEVICE void stage_others(const asz_gradient_entry &of, int64_t segment, int64_t first,
                             int steps) {
        Tiling::each_place(is_nearer_in_memory(of.others.row, of.others.column), [&](int j, int k) {
            real x =
                j < steps && k < tile.columns ? real_at(of.others, first + j, tile.left + k) : 0;
            if (g.is_cosine() && j < steps)
                x = unit_coordinate(x, g.other_length(tile.entry, segment, first + j));
            s.other.at[j][k] = x;
            s.centred.at[j][k] = s.centre[k] - x;
        });
    }

    struct verdict {
        bool extreme, near; /* some pair is */
    };

    /* Returns once the whole slice is staged. */
    DEVICE verdict stage_pairs(const asz_gradient_entry &of, int64_t segment, int64_t first,
                               int steps, weighing how) {
        bool extreme = false, near = false;
        Tiling::each_place(is_nearer_in_memory(of.gradient.row, of.gradient.column), [&](int j,
                                                                                         int row) {
            const bool exists = j < steps && row < tile.rows;
            const real distance = exists ? pair_value(g.plan, g.plan.condensed, of.distances,
                                                      first + j, tile.top + row)
                                         : 0;
            const bool counts =
                exists &&
                (g.is_dot() ||
                 (g.is_cosine() ? g.other_length(tile.entry, segment, first + j) : distance) != 0);
            const real gradient = counts ? pair_value(g.plan, g.plan.condensed, of.gradient,
                                                      first + j, tile.top + row)
                                         : 0;
            const real weight = s.weight.at[j][row] =
                counts ? weight_of(how, gradient, distance) : 0;
            s.distance.at[j][row] = g.is_cosine() ? distance : divisor_of(distance);
            extreme =
                extreme || (counts && !(is_safe(distance) && is_safe_weight(weight, gradient)));
            near = near || (counts && !(distance >= s.reach[row]));
        });
        return {__syncthreads_or(extreme) != 0, __syncthreads_or(near) != 0};
    }

    /* term(weight, distance, own coordinate, other's coordinate, sum). */
    template <class Term> DEVICE void add_pairs(int steps, Term term) {
        for (int k = 0; k < steps; k++)
            Tiling::each_sum([&](int i, int j) {
                sums.run[i][j] =
                    term(s.weight.at[k][Tiling::row() + i], s.distance.at[k][Tiling::row() + i],
                         own[i][j], s.other.at[k][Tiling::column() + j], sums.run[i][j]);
            });
    }

    template <gradient_form FORM> DEVICE void add_directly(int steps) {
        add_pairs(steps, [&](real weight, real distance, real x, real y, real sum) {
            return add_pair(FORM, sum, weight, x - y, distance, NUMBER(g.plan.metric.power) - 1);
        });
    }

    DEVICE void add_product(int steps) {
        sums.add(s.weight, s.centred, steps,
                 [](real weight, real x, real sum) { return v_fma(weight, x, sum); });
        for (int k = 0; k < steps; k++) {
            UNROLL
            for (int i = 0; i < M; i++)
                weight_sum[i] += s.weight.at[k][Tiling::row() + i];
        }
    }

    DEVICE void end_run() {
        Tiling::each_sum([&](int i, int j) {
            if (weight_sum[i] != 0)
                sums.run[i][j] = v_fma(own[i][j] - s.centre[Tiling::column() + j], weight_sum[i],
                                       sums.run[i][j]);
        });
        UNROLL
        for (int i = 0; i < M; i++)
            weight_sum[i] = 0;
        sums.end_run();
    }

    DEVICE void add_slice(int64_t segment, int64_t first, int steps) {
        const asz_metric_plan &metric = g.plan.metric;
        const asz_gradient_entry of = g.entry_at(tile.entry, segment);
        stage_others(of, segment, first, steps);
        const verdict found = stage_pairs(of, segment, first, steps, weighing_of(metric.formula));
        const gradient_form form = form_of(metric.formula);
        if (g.is_cosine()) {
            add_pairs(steps, [](real weight, real distance, real u, real v, real sum) {
                return v_fma(weight, v_fma(1 - distance, u, -v), sum);
            });
        } else if (g.is_dot()) {
            sums.add(s.weight, s.other, steps,
                     [](real weight, real y, real sum) { return v_fma(-weight, y, sum); });
        } else if (metric.formula == FORMULA_L2 && found.extreme) {
            stage_pairs(of, segment, first, steps, WEIGH_PLAIN);
            add_directly<FORM_RATIO>(steps);
        } else if (g.is_centred() && !found.extreme && !found.near) {
            add_product(steps);
        } else if (form == FORM_LINEAR) {
            add_directly<FORM_LINEAR>(steps);
        } else if (form == FORM_SIGN) {
            add_directly<FORM_SIGN>(steps);
        } else if (form == FORM_LINF) {
            add_directly<FORM_LINF>(steps);
        } else {
            add_directly<FORM_POWER>(steps);
        }
    }

    DEVICE void run() {
        read_own();
        tile.each_slice<Tiling>([&](int64_t segment, int64_t first, int steps, bool ends_run) {
            add_slice(segment, first, steps);
            if (ends_run)
                end_run();
        });
    }
};

struct length_job {
    gradient_sum g;

    DEVICE void operator()(int64_t item) const {
        int64_t entry = item;
        const int64_t number = take_digit(entry, g.points_in_entry());
        g.lengths[item] = g.measure_length(entry, number);
    }
};

} // namespace

void KERNEL(asz_gradient_general)(asz_queue &queue, const asz_gradient_plan &plan) {
    gradient_sum sum = {{plan.entries, plan.own_count, plan.metric.dimensions,
                         loop_count(&plan.segments), plan.other_count},
                        plan,
                        nullptr};
    const int64_t points = mul_saturated(plan.entries, sum.points_in_entry());
    const bool keeps_lengths =
        plan.metric.formula == FORMULA_COSINE && points <= room_for<real>(queue) / 2;
    const scratch<real> lengths(queue, keeps_lengths ? points : 0);
    sum.lengths = lengths.data();
    if (keeps_lengths)
        launch_threads(queue, points, length_job{sum});
    reduce(queue, sum);
}
