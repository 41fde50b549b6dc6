/* The gradient route "pairs", when one of the two sets has few points. Vectors run along the
 * coordinates, which are read and written where they lie, and each pair is weighed as it comes. */
#include "distance/gradient.h"
#include "vec/compensated.h"

enum { MOST_VECTORS = 4, MOST_LISTED = 32 };

static_assert((int)MOST_LISTED <= PLAIN_TERMS, "a plain sum can take a list");

/* One point's pairs, weighed once for all its coordinates. Those at distance 0 are left out. */
typedef struct {
    int count;
    const real *other[MOST_LISTED];
    real weight[MOST_LISTED];
} pair_list;

typedef struct {
    real gradient, distance;
    const real *other;
} point_and_other;

INLINE point_and_other pair_of(const asz_gradient_entry *of, int64_t own, int64_t j) {
    return (point_and_other){*(const real *)submatrix(of->gradient, 0, j, own).data,
                             *(const real *)submatrix(of->distances, 0, j, own).data,
                             (const real *)(of->others.data + j * of->others.row)};
}

INLINE bool has_safe_quotient(point_and_other pair) {
    return m_all(is_safe_weight(v_set(pair.gradient / pair.distance), v_set(pair.gradient)));
}

/* False if a weight is not safe. */
static bool list_pairs(pair_list *list, const gradient_item *item, int64_t own) {
    list->count = 0;
    for (int64_t j = 0; j < item->plan->other_count; j++) {
        const point_and_other pair = pair_of(&item->of, own, j);
        if (pair.distance == 0)
            continue;
        if (!has_safe_quotient(pair))
            return false;
        list->other[list->count] = pair.other;
        list->weight[list->count++] = pair.gradient / pair.distance;
    }
    return true;
}

typedef struct {
    const gradient_item *item;
    int64_t own, first; /* the point, and the first of its coordinates in hand */
    int lanes;          /* of the last vector */
} coordinate_run;

INLINE vreal load_vector(const real *p, ptrdiff_t v, int vectors, int lanes) {
    return v + 1 < vectors ? v_load(p + v * LANES) : v_load_n(p + v * LANES, lanes);
}

INLINE void add_other(vreal *sum, const vreal *own, const real *other, int vectors, int lanes,
                      gradient_form form, vreal weight, real distance, vreal power) {
    UNROLL
    for (int v = 0; v < vectors; v++)
        sum[v] =
            add_pair(form, sum[v], weight, v_sub(own[v], load_vector(other, v, vectors, lanes)),
                     v_set(distance), power);
}

/* Adds the pairs with others [first, end), which a plain sum can take. `of` has this segment. */
INLINE void add_others(vreal *sum, const vreal *own, const asz_gradient_entry *of, int64_t first,
                       int64_t end, coordinate_run run, int vectors, gradient_form form) {
    const asz_metric_plan *metric = &run.item->plan->metric;
    const weighing how = form == FORM_LINEAR ? weighing_of(metric->formula) : WEIGH_PLAIN;
    const vreal power = v_set(NUMBER(metric->power) - 1);
    for (int64_t j = first; j < end; j++) {
        const point_and_other pair = pair_of(of, run.own, j);
        const real gradient = pair.gradient, distance = pair.distance;
        const real *const other = pair.other + run.first;
        if (how == WEIGH_BY_DISTANCE && has_safe_quotient(pair))
            add_other(sum, own, other, vectors, run.lanes, FORM_LINEAR, v_set(gradient / distance),
                      distance, power);
        else if (how == WEIGH_BY_DISTANCE && distance != 0)
            add_other(sum, own, other, vectors, run.lanes, FORM_RATIO, v_set(gradient), distance,
                      power);
        else if (distance != 0)
            add_other(sum, own, other, vectors, run.lanes, form, v_set(gradient), distance, power);
    }
}

INLINE void carry_all(vreal *total, vreal *sum, int vectors) {
    UNROLL
    for (int v = 0; v < vectors; v++)
        sum[v] = v_carry(&total[v], sum[v]);
}

INLINE void add_segments(vreal *sum, const vreal *own, coordinate_run run, int vectors,
                         gradient_form form) {
    const asz_gradient_plan *plan = run.item->plan;
    asz_gradient_entry of = run.item->of;
    vreal total[MOST_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++)
        total[v] = v_zero();
    const int64_t segments = loop_count(&plan->segments), count = plan->other_count;
    const bool is_long = segments > 1 || count > PLAIN_TERMS;
    for (int64_t segment = 0; segment < segments; segment++) {
        if (segment > 0) {
            ptrdiff_t offset[LOOP_OPERANDS];
            asz_loop_offsets(&plan->segments, segment, offset);
            of.gradient.data = run.item->of.gradient.data + offset[PAIRS_GRADIENT];
            of.distances.data = run.item->of.distances.data + offset[PAIRS_DISTANCES];
            of.others.data = run.item->of.others.data + offset[PAIRS_OTHERS];
        }
        for (int64_t j = 0; j < count; j += PLAIN_TERMS) {
            add_others(sum, own, &of, j, min64(j + PLAIN_TERMS, count), run, vectors, form);
            if (is_long)
                carry_all(total, sum, vectors);
        }
    }
    UNROLL
    for (int v = 0; v < vectors; v++)
        sum[v] = is_long ? total[v] : sum[v];
}

/* A list gives the same bits as none. */
INLINE void sum_run(coordinate_run run, int vectors, gradient_form form, const pair_list *list) {
    const asz_gradient_entry *of = &run.item->of;
    const real *const coordinates = (const real *)submatrix(of->own, 0, run.own, run.first).data;
    vreal own[MOST_VECTORS], sum[MOST_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++)
        own[v] = load_vector(coordinates, v, vectors, run.lanes), sum[v] = v_zero();
    for (int j = 0; list && j < list->count; j++)
        add_other(sum, own, list->other[j] + run.first, vectors, run.lanes, form,
                  v_set(list->weight[j]), 1, v_zero());
    if (!list)
        add_segments(sum, own, run, vectors, form);
    real *const out = (real *)submatrix(of->out, 0, run.own, run.first).data;
    const vreal factor = v_set(gradient_factor(run.item->plan->metric.formula));
    UNROLL
    for (ptrdiff_t v = 0; v < vectors; v++)
        v_store_n(out + v * LANES, v_mul(sum[v], factor), v + 1 < vectors ? LANES : run.lanes);
}

/* Whole runs of a long point with few Euclidean pairs. Returns where it stopped. */
static NOINLINE int64_t sum_listed(const gradient_item *item, int64_t own, int64_t first,
                                   int64_t end) {
    enum { RUN = MOST_VECTORS * LANES };
    pair_list list;
    if (item->plan->other_count > MOST_LISTED || loop_count(&item->plan->segments) > 1 ||
        !list_pairs(&list, item, own))
        return first;
    for (; first + RUN <= end; first += RUN)
        sum_run((coordinate_run){item, own, first, LANES}, MOST_VECTORS, FORM_LINEAR, &list);
    return first;
}

INLINE void sum_point(const gradient_item *item, int64_t own, gradient_form form) {
    int64_t first = first_coordinate_of(item);
    const int64_t end = first + coordinates_of(item);
    if (form == FORM_LINEAR && end - first >= INT64_C(2) * MOST_VECTORS * LANES &&
        weighing_of(item->plan->metric.formula) == WEIGH_BY_DISTANCE)
        first = sum_listed(item, own, first, end);
    for (; form < FORM_RATIO && end - first > (int64_t)(MOST_VECTORS - 1) * LANES;
         first += (int64_t)MOST_VECTORS * LANES)
        sum_run(
            (coordinate_run){item, own, first,
                             (int)min64(end - first - (int64_t)(MOST_VECTORS - 1) * LANES, LANES)},
            MOST_VECTORS, form, NULL);
    for (; first < end; first += LANES)
        sum_run((coordinate_run){item, own, first, (int)min64(end - first, LANES)}, 1, form, NULL);
}

static void sum_item(gradient_item *item) {
    const gradient_form form = form_of(item->plan->metric.formula);
    for (int64_t own = item->first_own; own < item->first_own + item->points; own++) {
        if (form == FORM_LINEAR)
            sum_point(item, own, FORM_LINEAR);
        else if (form == FORM_SIGN)
            sum_point(item, own, FORM_SIGN);
        else if (form == FORM_LINF)
            sum_point(item, own, FORM_LINF);
        else
            sum_point(item, own, FORM_POWER);
    }
}

void KERNEL(asz_gradient_pairs)(const void *plan, int64_t begin, int64_t end) {
    gradient_items(plan, begin, end, sum_item);
}
