/* knn's route "heaps": each row of a scan is screened against its query's farthest neighbour so
 * far. */
#include "distance/counting_sort.h"
#include "distance/scan.h"
#include "distance/screen.h"

typedef struct {
    distance_scan scan;
    asz_matrix distances, indices, counts;
} neighbour_scan;

INLINE heap heap_of(const neighbour_scan *search, int64_t query) {
    return heap_in_row(&search->distances, &search->indices, query);
}

/* One row's way into its heap. */
typedef struct {
    distance_scan *scan;
    const sum_row *row;
    heap h;
    bool squares; /* else its sums are distances */
    real ceiling; /* the row itself shows that no square or distance from here on can stay */
} screening;

/* Squares or distances from this on are too far. It is NaN while any point would do. */
INLINE real limit_of(const screening *s) {
    real limit = *distance_at(&s->h, 0);
    if (s->squares) {
        limit = surely_beyond(s->scan->plan->metric.formula, limit);
        limit = limit <= REAL_MAX ? limit : (real)NAN;
    }
    return limit < s->ceiling || isnan(s->ceiling) ? limit : s->ceiling;
}

/* The squares or distances of vector i; if they are centred, the least (-1) or the most (1) that
 * they can be. */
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

/* Whether a NaN from column i on would lose to each of the k points before it. */
INLINE bool is_late(const distance_scan *scan, const sum_row *row, int i) {
    return !IS_SCALAR && !scan->centred && row->column + i >= scan->plan->wanted.kept;
}

/* Adds such NaNs of vector i to the lanes that are `far`. */
INLINE vmask with_late_nans(vmask far, const real *sums, ptrdiff_t i, bool late) {
    return late ? m_or(far, m_not(v_eq(v_load(sums + i), v_load(sums + i)))) : far;
}

static NOINLINE void offer_vector(screening *s, int i) {
    distance_scan *scan = s->scan;
    const sum_row *row = s->row;
    real least[LANES], limit = limit_of(s);
    v_store(least, squares_at(scan, row, i, -1));
    const vmask far = with_late_nans(is_no_farther(v_set(limit), v_load(least)), row->sums, i,
                                     is_late(scan, row, i));
    for (unsigned lanes = m_bits(m_not(far)) & lanes_within(row->count, i); lanes;
         lanes &= lanes - 1) {
        const int at = i + lowest_bit(lanes);
        const real sum = least[at - i];
        if (sum >= limit)
            continue;
        if (!offer(&s->h, &scan->plan->wanted,
                   s->squares ? distance_of_squares(scan, row, at) : sum, row->column + at)) {
            scan->misses++;
            /* Later points with such a sum lose too, as when many points are equal. */
            if (!scan->began_centred && sum >= LEAST_SQUARES && sum <= REAL_MAX)
                s->ceiling = sum;
        }
        if (lanes & (lanes - 1))
            limit = limit_of(s);
    }
}

/* Where points come ever nearer, as along a path, each would take the last one's place. So the row
 * is cut into k groups or more: the largest of their least sums has k points at or below it. */
INLINE void lower_ceiling(screening *s, bool centred) {
    const int64_t groups = ceil_div(s->scan->plan->wanted.kept, LANES);
    const int vectors = s->row->count / LANES;
    if (2 * groups > vectors)
        return;
    vreal largest = v_set(-(real)INFINITY);
    for (int group = 0; group < groups; group++) {
        vreal negated = v_set(-(real)INFINITY); /* v_max passes over NaN */
        for (int i = group * LANES; i < vectors * LANES; i += (int)groups * LANES) {
            const vreal most =
                centred ? squares_at(s->scan, s->row, i, 1) : v_load(s->row->sums + i);
            negated = v_max(v_sub(v_zero(), most), negated);
        }
        largest = v_max(v_sub(v_zero(), negated), largest);
    }
    const real most = first_lane(v_largest(largest)),
               ceiling = most + REAL_MATH(fabs)(most) * SCREEN_MARGIN + 2 * LEAST_SQUARES;
    if (ceiling <= REAL_MAX && !(s->ceiling < ceiling))
        s->ceiling = ceiling;
}

/* What is_far compares with. For a centred row it is "the least squares >= limit", solved for the
 * part that varies along the row. */
INLINE vreal bar_of(const screening *s, bool centred) {
    return v_set(centred ? (s->row->norm * (1 - SCREEN_MARGIN) - limit_of(s)) / 2 : limit_of(s));
}

INLINE vmask is_far(const distance_scan *scan, const real *sums, ptrdiff_t i, vreal bar,
                    bool centred) {
    if (centred)
        return v_lt(
            v_fma(v_load(scan->column_norm + i), v_set((SCREEN_MARGIN - 1) / 2), v_load(sums + i)),
            bar);
    return is_no_farther(bar, v_load(sums + i));
}

static NOINLINE bool is_lost(const screening *s, real farthest) {
    const point_pair own = {point_of(&s->scan->x, s->row->row), origin(),
                            s->scan->plan->metric.dimensions};
    if (isnan(farthest))
        return isnan(pair_squares(&own));
    /* Only an infinity or a NaN makes a NaN of its difference from itself. */
    return isnan(pair_squares(&(point_pair){own.x, own.x, own.dimensions}));
}

/* Whether no point from column i on can be nearer, though the screen would pass them: the farthest
 * is at 0, or is no farther than a query that is not finite is from everything. Only a finite one
 * has a ceiling. */
INLINE bool is_settled(const screening *s, int i) {
    const real farthest = *distance_at(&s->h, 0);
    if (!s->squares || farthest <= REAL_MAX)
        return s->squares && farthest <= 0;
    return !IS_SCALAR && isnan(s->ceiling) && s->row->column + i >= s->scan->plan->wanted.kept &&
           is_lost(s, farthest);
}

INLINE void screen(screening *s, bool centred) {
    enum { VECTORS = IS_SCALAR ? 2 : 4 };
    const distance_scan *scan = s->scan;
    const real *const sums = s->row->sums;
    const int count = s->row->count;
    bool is_lowered = IS_SCALAR; /* Its rows are too short. */
    vreal bar = bar_of(s, centred);
    for (int i = 0; i < count; i += VECTORS * LANES) {
        if (i + VECTORS * LANES <= count) {
            vmask far = is_far(scan, sums, i, bar, centred);
            UNROLL
            for (ptrdiff_t v = 1; v < VECTORS; v++)
                far = m_and(far, is_far(scan, sums, i + v * LANES, bar, centred));
            if (m_all(far))
                continue;
        }
        unsigned near = 0;
        const bool late = is_late(scan, s->row, i);
        for (ptrdiff_t v = 0, at = i; v < VECTORS && at < count; v++, at += LANES)
            near |= (unsigned)!m_all(
                        with_late_nans(is_far(scan, sums, at, bar, centred), sums, at, late))
                    << v;
        if (!near)
            continue;
        if (!is_lowered && near == (1U << VECTORS) - 1) {
            lower_ceiling(s, centred);
            is_lowered = true;
        }
        for (; near; near &= near - 1) {
            if (is_settled(s, i + lowest_bit(near) * LANES))
                return;
            offer_vector(s, i + lowest_bit(near) * LANES);
        }
        bar = bar_of(s, centred);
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
    screening s = {scan, row, heap_of((neighbour_scan *)scan, row->row), squares, (real)NAN};
    if (!IS_SCALAR && scan->centred)
        screen(&s, true);
    else
        screen(&s, false);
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
    const asz_selection *wanted = &search->scan.plan->wanted;
    for (int64_t query = top; query < top + rows; query++) {
        const heap h = heap_of(search, query);
        if (repays_counting(&h, wanted) && sort_by_counting(&h, (int)wanted->kept))
            pad_sorted(&h, wanted, wanted->kept);
        else
            close_heap(&h, wanted);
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
