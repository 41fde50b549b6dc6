/* knn's route "sieve": a few Euclidean nearest in a few dimensions, as in a point cloud. Each lane
 * is a query, with a bar that a point's sum of squares must pass under. Nearly all points pass no
 * lane's, and so cost only their terms and one comparison. */
#include "distance/lane_lists.h"
#include "distance/screen.h"

enum {
    VECTORS = SIEVE_VECTORS,
    QUERIES = VECTORS * LANES,
    /* Between the points that set the first bars. It is prime, so as to meet no period of theirs.
     */
    SAMPLE_STEP = 13
};

typedef struct {
    const asz_metric_plan *metric;
    asz_matrix queries, points;
    int count; /* of the queries; the last fills the lanes after it */
    int64_t point_count;
    lane_lists lists;
    VEC_ALIGNED real own[SIEVE_DIMENSIONS][QUERIES];
    real bar[QUERIES];   /* NaN lets all pass */
    real least[QUERIES]; /* the distance that no point can beat */
} sieve;

INLINE void sum_squares(vreal sum[VECTORS], const sieve *s, const char *coordinates,
                        int dimensions) {
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        sum[v] = v_zero();
    UNROLL_FEW
    for (int d = 0; d < dimensions; d++) {
        const vreal other = v_set(*(const real *)(coordinates + d * s->points.column));
        UNROLL
        for (ptrdiff_t v = 0; v < VECTORS; v++) {
            const vreal difference = v_sub(v_load(s->own[d] + v * LANES), other);
            sum[v] = d == 0 ? v_mul(difference, difference) : v_fma(difference, difference, sum[v]);
        }
    }
}

/* Without a first bar, points that come ever nearer, as along a path, would all pass. So a sample
 * is dealt into k groups: the largest of their least sums has k points at or below it. */
INLINE void set_first_bars(sieve *s, int dimensions) {
    const int64_t k = s->lists.k;
    vreal most[VECTORS];
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        most[v] = v_zero();
    for (int64_t group = 0; group < k; group++) {
        vreal least[VECTORS], sum[VECTORS];
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            least[v] = v_set((real)INFINITY);
        for (int64_t at = group * SAMPLE_STEP; at < s->point_count; at += k * SAMPLE_STEP) {
            sum_squares(sum, s, s->points.data + at * s->points.row, dimensions);
            UNROLL
            for (int v = 0; v < VECTORS; v++)
                least[v] = v_select(v_lt(sum[v], least[v]), sum[v], least[v]);
        }
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            most[v] = v_max(least[v], most[v]);
    }
    UNROLL
    for (ptrdiff_t v = 0; v < VECTORS; v++)
        v_store(s->bar + v * LANES, v_surely_beyond(most[v]));
}

/* The first point from `at` on that passes a bar, with its sums; or the number of points. No bar
 * is NaN. */
INLINE int64_t next_to_pass(vreal sum[VECTORS], const sieve *s, int64_t at, int dimensions) {
    for (; at < s->point_count; at++) {
        sum_squares(sum, s, s->points.data + at * s->points.row, dimensions);
        vmask passes = v_lt(sum[0], v_load(s->bar));
        UNROLL
        for (ptrdiff_t v = 1; v < VECTORS; v++)
            passes = m_or(passes, v_lt(sum[v], v_load(s->bar + v * LANES)));
        if (m_any(passes))
            break;
    }
    return at;
}

static NOINLINE void measure_lanes(real *found, const sieve *s, ptrdiff_t first, unsigned lanes,
                                   int64_t at) {
    for (; lanes; lanes &= lanes - 1) {
        const int64_t query = min64(first + lowest_bit(lanes), s->count - 1);
        found[lowest_bit(lanes)] = pair_length(&(point_pair){
            point_of(&s->queries, query), point_of(&s->points, at), s->metric->dimensions});
    }
}

/* NaN in the lanes that are not wanted. */
INLINE vreal distances_of(const sieve *s, ptrdiff_t first, vreal sum, vmask wanted, int64_t at) {
    wanted = m_and(wanted, v_eq(sum, sum));
    const bool rooted = s->metric->formula == FORMULA_L2;
    const vreal found = v_select(wanted, rooted ? v_sqrt(sum) : sum, v_set((real)NAN));
    const vmask doubtful = m_and(wanted, m_not(are_roots_safe(sum, sum)));
    if (!rooted || !m_any(doubtful))
        return found;
    real lanes[LANES];
    v_store(lanes, found);
    measure_lanes(lanes, s, first, m_bits(doubtful), at);
    return v_load(lanes);
}

INLINE vreal lower_of(vreal bar, vreal other) {
    return v_select(m_and(v_eq(other, other), m_not(v_le(bar, other))), other, bar);
}

/* Offers a point to the vector of queries at `first`, and lowers their bars. */
static NOINLINE void offer_point(sieve *s, ptrdiff_t first, const real *sums, int64_t at) {
    const lane_lists lists = s->lists;
    const vreal sum = v_load(sums);
    vreal bar = v_load(s->bar + first);
    const real *const last = lists.distance + (lists.k - 1) * lists.pitch + first;
    if (at < lists.k) {
        enlist(&lists, first, distances_of(s, first, sum, v_eq(sum, sum), at), at);
        if (at < lists.k - 1)
            return;
    } else {
        const vreal found = distances_of(s, first, sum, m_not(v_le(bar, sum)), at);
        /* Later points with such a sum lose too, as when many points are equal. */
        const vmask loses = m_and(is_no_farther(v_load(last), found), are_roots_safe(sum, sum));
        bar = v_select(loses, sum, bar);
        enlist(&lists, first, found, at);
    }
    const vreal farthest = v_load(last), least = v_load(s->least + first);
    bar = lower_of(bar, v_surely_beyond(s->metric->formula == FORMULA_L2 ? v_mul(farthest, farthest)
                                                                         : farthest));
    v_store(s->bar + first,
            v_keep(m_and(v_eq(least, least), m_not(is_no_farther(farthest, least))), bar));
}

INLINE void sift(sieve *s, int dimensions) {
    set_first_bars(s, dimensions);
    bool lets_all_pass = true;
    for (int64_t at = 0; at < s->point_count; at++) {
        vreal sum[VECTORS];
        if (lets_all_pass)
            sum_squares(sum, s, s->points.data + at * s->points.row, dimensions);
        else if ((at = next_to_pass(sum, s, at, dimensions)) == s->point_count)
            break;
        VEC_ALIGNED real sums[QUERIES];
        unsigned passing = at < s->lists.k ? (1U << VECTORS) - 1 : 0;
        lets_all_pass = at + 1 < s->lists.k;
        UNROLL
        for (ptrdiff_t v = 0; v < VECTORS; v++) {
            const vreal bar = v_load(s->bar + v * LANES);
            v_store(sums + v * LANES, sum[v]);
            passing |= (unsigned)!m_all(v_le(bar, sum[v])) << v;
            lets_all_pass |= !m_all(v_eq(bar, bar));
        }
        for (; passing; passing &= passing - 1) {
            const ptrdiff_t first = (ptrdiff_t)lowest_bit(passing) * LANES;
            offer_point(s, first, sums + first, at);
        }
    }
}

/* A query is at NaN from every point if it has a NaN, and else no nearer than infinity if it has
 * an infinity. */
static void load_queries(sieve *s) {
    const int dimensions = (int)s->metric->dimensions;
    for (int d = 0; d < dimensions; d++) {
        load_row(s->own[d], s->queries.dtype, s->queries.data + d * s->queries.column,
                 s->queries.row, s->count);
        for (int i = s->count; i < QUERIES; i++)
            s->own[d][i] = s->own[d][i - 1];
    }
    for (int i = 0; i < QUERIES; i += LANES) {
        vreal largest = v_zero();
        for (int d = 0; d < dimensions; d++)
            largest = v_max_magnitude(v_abs(v_load(s->own[d] + i)), largest);
        v_store(s->least + i, v_keep(m_not(v_le(largest, v_set(REAL_MAX))), largest));
    }
}

void KERNEL(asz_knn_sieve)(const void *job, int64_t begin, int64_t end) {
    const asz_distance_plan *plan = job;
    VEC_ALIGNED real distance[SIEVE_RANKS * QUERIES], index[SIEVE_RANKS * QUERIES];
    sieve s;
    s.metric = &plan->metric;
    s.point_count = plan->columns;
    s.lists = (lane_lists){distance, index, QUERIES, (ptrdiff_t)plan->wanted.width};
    for (int64_t item = begin; item < end; item++) {
        const int64_t first = item % plan->items_down * QUERIES;
        ptrdiff_t offset[LOOP_OPERANDS];
        asz_loop_offsets(&plan->batch, item / plan->items_down, offset);
        s.queries = submatrix(plan->x, offset[DISTANCE_X], first, 0);
        s.points = submatrix(plan->y, offset[DISTANCE_Y], 0, 0);
        s.count = (int)min64(plan->rows - first, QUERIES);
        load_queries(&s);
        if (plan->metric.dimensions == 3)
            sift(&s, 3);
        else
            sift(&s, (int)plan->metric.dimensions);
        write_lists(&s.lists, plan, offset, first, s.count);
    }
}
