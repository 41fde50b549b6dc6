/* knn's route "heaps": each row of a scan is screened against its query's farthest neighbour so
 * far. */
#include "distance/heap.h"
#include "distance/scan.h"

/* Twice the worst error of a sum of squares, as a share of itself or, if it is centred, of its
 * norms. */
#define SCREEN_MARGIN (2 * TWICE_THE_BOUND)

typedef struct {
    distance_scan scan;
    asz_matrix distances, indices;
} neighbour_scan;

INLINE heap heap_of(const neighbour_scan *search, int64_t query) {
    return (heap){submatrix(search->distances, 0, query, 0).data,
                  submatrix(search->indices, 0, query, 0).data, search->distances.column,
                  search->indices.column};
}

/* The first k points fill the heap from its leaves up, and the root stays clear until the last. */
static bool offer(const distance_scan *scan, const heap *h, real distance, int64_t index) {
    const neighbour candidate = neighbour_of(distance, index);
    if (!is_nearer(candidate, heap_at(h, 0)))
        return false;
    const int64_t k = scan->plan->neighbours;
    sink(h, k, max64(k - 1 - index, 0), candidate);
    return true;
}

/* Sums of squares above this are too far; it is NaN while the heap has room. Below LEAST_SQUARES
 * a sum may be all rounding, so none of those is too far. */
INLINE real limit_of(const distance_scan *scan, const heap *h) {
    const real farthest = *distance_at(h, 0);
    const real squared =
        scan->plan->metric.formula == FORMULA_L2_SQUARED ? farthest : farthest * farthest;
    return squared * (1 + SCREEN_MARGIN) + 2 * LEAST_SQUARES;
}

/* The least that the squared distances of vector i can be. */
INLINE vreal least_squares(const distance_scan *scan, const sum_row *row, int i, bool centred) {
    if (!centred)
        return v_load(row->sums + i);
    vreal norms;
    const vreal squares = centred_squares(scan, row, i, &norms);
    return v_fma(norms, v_set(-SCREEN_MARGIN), squares);
}

/* Under the matmul method every candidate is measured as a pair, even once the scan has gone
 * direct, so that equal points get equal distances. */
static NOINLINE void offer_vector(distance_scan *scan, const sum_row *row, const heap *h, int i) {
    const asz_metric_plan *metric = &scan->plan->metric;
    real least[LANES];
    v_store(least,
            scan->centred ? least_squares(scan, row, i, true) : least_squares(scan, row, i, false));
    unsigned lanes =
        m_bits(m_not(v_lt(v_set(limit_of(scan, h)), v_load(least)))) & lanes_within(row->count, i);
    for (; lanes; lanes &= lanes - 1) {
        const int lane = lowest_bit(lanes);
        const int64_t index = row->column + i + lane;
        const real sum = least[lane];
        if (sum > limit_of(scan, h))
            continue;
        real distance = metric->formula == FORMULA_L2_SQUARED ? sum : REAL_MATH(sqrt)(sum);
        if (scan->began_centred ||
            (metric->formula == FORMULA_L2 && !(sum >= LEAST_SQUARES && sum <= REAL_MAX)))
            distance =
                pair_distance(metric, point_of(&scan->x, row->row), point_of(&scan->y, index));
        scan->misses += !offer(scan, h, distance, index);
    }
}

/* What is_far compares with. For a centred row it is least_squares > limit, solved for the part
 * that varies along the row. */
INLINE vreal bar_of(const distance_scan *scan, const sum_row *row, const heap *h, bool centred) {
    const real limit = limit_of(scan, h);
    return v_set(centred ? (row->norm * (1 - SCREEN_MARGIN) - limit) / 2 : limit);
}

INLINE vmask is_far(const distance_scan *scan, const real *sums, int i, vreal bar, bool centred) {
    if (!centred)
        return v_lt(bar, v_load(sums + i));
    return v_lt(
        v_fma(v_load(scan->column_norm + i), v_set((SCREEN_MARGIN - 1) / 2), v_load(sums + i)),
        bar);
}

INLINE void screen_squares(distance_scan *scan, const sum_row *row, const heap *h, bool centred) {
    enum { VECTORS = IS_SCALAR ? 2 : 4 };
    const real *const sums = row->sums;
    const int count = row->count;
    vreal bar = bar_of(scan, row, h, centred);
    for (int i = 0; i < count; i += VECTORS * LANES) {
        if (i + VECTORS * LANES <= count) {
            vmask far = is_far(scan, sums, i, bar, centred);
            UNROLL
            for (int v = 1; v < VECTORS; v++)
                far = m_and(far, is_far(scan, sums, i + v * LANES, bar, centred));
            if (m_all(far))
                continue;
        }
        unsigned near = 0;
        for (int v = 0; v < VECTORS && i + v * LANES < count; v++)
            near |= (unsigned)!m_all(is_far(scan, sums, i + v * LANES, bar, centred)) << v;
        for (; near; near &= near - 1)
            offer_vector(scan, row, h, i + lowest_bit(near) * LANES);
        bar = bar_of(scan, row, h, centred);
    }
}

static void screen_row(distance_scan *scan, const sum_row *row) {
    const heap h = heap_of((neighbour_scan *)scan, row->row);
    if (!IS_SCALAR && scan->centred) {
        screen_squares(scan, row, &h, true);
        return;
    }
    if (sums_squares(&scan->plan->metric) && scan->loop.depth > 0) {
        screen_squares(scan, row, &h, false);
        return;
    }
    finish_distances(scan, row, row->sums);
    for (int i = 0; i < row->count; i += LANES) {
        const vmask far = is_no_farther(v_set(*distance_at(&h, 0)), v_load(row->sums + i));
        for (unsigned lanes = m_bits(m_not(far)) & lanes_within(row->count, i); lanes;
             lanes &= lanes - 1)
            offer(scan, &h, row->sums[i + lowest_bit(lanes)], row->column + i + lowest_bit(lanes));
    }
}

void KERNEL(asz_knn_heaps)(const void *job, int64_t begin, int64_t end) {
    const asz_distance_plan *plan = job;
    neighbour_scan search;
    search.scan.plan = plan;
    search.scan.take = screen_row;
    search.scan.row_bytes = 0;
    for (int64_t index = begin; index < end; index++) {
        const int64_t top = index % plan->items_down * plan->item_rows,
                      rows = min64(plan->rows - top, plan->item_rows);
        ptrdiff_t offset[LOOP_OPERANDS];
        choose_entry(&search.scan, index / plan->items_down, offset);
        search.distances = submatrix(plan->out, offset[DISTANCE_OUT], 0, 0);
        search.indices = submatrix(plan->indices, offset[DISTANCE_INDICES], 0, 0);
        for (int64_t query = top; query < top + rows; query++) {
            const heap h = heap_of(&search, query);
            clear_heap(&h, 1);
        }
        run_scan(&search.scan, top, rows, 0, plan->columns);
        for (int64_t query = top; query < top + rows; query++) {
            const heap h = heap_of(&search, query);
            sort_heap(&h, plan->neighbours);
        }
    }
}
