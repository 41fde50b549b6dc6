/* knn's route "heaps": each row of a scan is screened against its query's farthest neighbour so
 * far. */
#include "distance/heap.h"
#include "distance/scan.h"
#include "distance/screen.h"

typedef struct {
    distance_scan scan;
    asz_matrix distances, indices, counts;
} neighbour_scan;

INLINE heap heap_of(const neighbour_scan *search, int64_t query) {
    return heap_in_row(&search->distances, &search->indices, query);
}

/* Sums of squares above this are too far; it is NaN while any point would do. */
INLINE real limit_of(const distance_scan *scan, const heap *h) {
    return surely_beyond(scan->plan->metric.formula, *distance_at(h, 0));
}

/* The squared distances of vector i; if they are centred, the least (-1) or the most (1) that they
 * can be. */
INLINE vreal squares_at(const distance_scan *scan, const sum_row *row, int i, real side) {
    if (IS_SCALAR || !scan->centred)
        return v_load(row->sums + i);
    vreal norms;
    const vreal squares = centred_squares(scan, row, i, &norms);
    return v_fma(norms, v_set(side * SCREEN_MARGIN), squares);
}

static NOINLINE real measure_pair(const distance_scan *scan, const sum_row *row, int at) {
    const point_pair pair = pair_at(scan, row, at);
    return pair_distance(&scan->plan->metric, &pair);
}

/* Under the matmul method every candidate is measured as a pair, even once the scan has gone
 * direct, so that equal points get equal distances. */
INLINE real distance_of_squares(const distance_scan *scan, const sum_row *row, int at) {
    const asz_metric_plan *metric = &scan->plan->metric;
    const real sum = row->sums[at];
    if (scan->began_centred ||
        (metric->formula == FORMULA_L2 && !(sum >= LEAST_SQUARES && sum <= REAL_MAX)))
        return measure_pair(scan, row, at);
    return metric->formula == FORMULA_L2_SQUARED ? sum : REAL_MATH(sqrt)(sum);
}

static NOINLINE void offer_vector(distance_scan *scan, const sum_row *row, const heap *h, int i) {
    real least[LANES];
    v_store(least, squares_at(scan, row, i, -1));
    unsigned lanes =
        m_bits(m_not(v_lt(v_set(limit_of(scan, h)), v_load(least)))) & lanes_within(row->count, i);
    for (; lanes; lanes &= lanes - 1) {
        const int at = i + lowest_bit(lanes);
        if (!(least[at - i] > limit_of(scan, h)))
            scan->misses += !offer(h, &scan->plan->wanted, distance_of_squares(scan, row, at),
                                   row->column + at);
    }
}

/* What is_far compares with. For a centred row it is "the least squares > limit", solved for the
 * part that varies along the row. */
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

static void screen_distances(const distance_scan *scan, const sum_row *row, const heap *h) {
    for (int i = 0; i < row->count; i += LANES) {
        const vmask far = is_no_farther(v_set(*distance_at(h, 0)), v_load(row->sums + i));
        for (unsigned lanes = m_bits(m_not(far)) & lanes_within(row->count, i); lanes;
             lanes &= lanes - 1)
            offer(h, &scan->plan->wanted, row->sums[i + lowest_bit(lanes)],
                  row->column + i + lowest_bit(lanes));
    }
}

/* Only the sums too near the radius to tell are turned into distances. */
static int count_squares(distance_scan *scan, const sum_row *row) {
    const asz_formula formula = scan->plan->metric.formula;
    const real radius = NUMBER(scan->plan->wanted.radius);
    const vreal inner = v_set(surely_within(formula, radius)),
                outer = v_set(surely_beyond(formula, radius));
    int count = 0;
    for (int i = 0; i < row->count; i += LANES) {
        const unsigned near = m_bits(m_not(v_lt(outer, squares_at(scan, row, i, -1)))) &
                              lanes_within(row->count, i),
                       inside = near & m_bits(v_lt(squares_at(scan, row, i, 1), inner));
        count += count_bits(inside);
        for (unsigned lanes = near & ~inside; lanes; lanes &= lanes - 1, scan->misses++)
            count += distance_of_squares(scan, row, i + lowest_bit(lanes)) <= radius;
    }
    return count;
}

static int count_distances(const distance_scan *scan, const sum_row *row) {
    const vreal radius = v_set(NUMBER(scan->plan->wanted.radius));
    int count = 0;
    for (int i = 0; i < row->count; i += LANES)
        count += count_bits(m_bits(is_no_farther(v_load(row->sums + i), radius)) &
                            lanes_within(row->count, i));
    return count;
}

static NOINLINE void count_row(distance_scan *scan, const sum_row *row, bool squares) {
    const asz_matrix *counts = &((neighbour_scan *)scan)->counts;
    const int more = squares ? count_squares(scan, row) : count_distances(scan, row);
    char *const count = counts->data + row->row * counts->row;
    store_index(counts->dtype, count, load_index(counts->dtype, count) + more);
}

static NOINLINE void offer_row(distance_scan *scan, const sum_row *row, bool squares) {
    const heap h = heap_of((neighbour_scan *)scan, row->row);
    if (!IS_SCALAR && scan->centred)
        screen_squares(scan, row, &h, true);
    else if (squares)
        screen_squares(scan, row, &h, false);
    else
        screen_distances(scan, row, &h);
}

/* Each step is out of line, so that their frames do not add up. */
static void screen_row(distance_scan *scan, const sum_row *row) {
    const bool squares = sums_squares(&scan->plan->metric) && scan->loop.depth > 0;
    if (!squares)
        finish_distances(scan, row, row->sums);
    if (scan->plan->wanted.counts)
        count_row(scan, row, squares);
    if (scan->plan->wanted.kept > 0)
        offer_row(scan, row, squares);
}

/* One column, with a row for each query of the entry. */
INLINE asz_matrix counts_of_entry(const asz_distance_plan *plan, int64_t entry) {
    const asz_tensor *counts = plan->wanted.counts;
    if (!counts)
        return (asz_matrix){0};
    return (asz_matrix){count_of(counts, entry * plan->rows), counts->dtype,
                        byte_stride(counts, counts->ndim - 1), 0};
}

static NOINLINE void open_item(neighbour_scan *search, int64_t entry, int64_t top, int64_t rows) {
    const asz_distance_plan *plan = search->scan.plan;
    ptrdiff_t offset[LOOP_OPERANDS];
    choose_entry(&search->scan, entry, offset);
    search->distances = submatrix(plan->out, offset[DISTANCE_OUT], 0, 0);
    search->indices = submatrix(plan->indices, offset[DISTANCE_INDICES], 0, 0);
    search->counts = counts_of_entry(plan, entry);
    for (int64_t query = top; query < top + rows; query++) {
        const heap h = heap_of(search, query);
        open_heap(&h, &plan->wanted);
        if (search->counts.data)
            store_index(search->counts.dtype, search->counts.data + query * search->counts.row, 0);
    }
}

static NOINLINE void close_item(const neighbour_scan *search, int64_t top, int64_t rows) {
    for (int64_t query = top; query < top + rows; query++) {
        const heap h = heap_of(search, query);
        close_heap(&h, &search->scan.plan->wanted);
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
        open_item(&search, index / plan->items_down, top, rows);
        run_scan(&search.scan, top, rows, 0, plan->columns);
        close_item(&search, top, rows);
    }
}
