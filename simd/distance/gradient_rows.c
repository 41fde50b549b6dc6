/* The gradient route "rows": points with few coordinates, when each one's pairs are a contiguous
 * row. Vectors run along that row, so the pairs are read once, in long runs, and never transposed.
 */
#include "distance/gradient.h"
#include "vec/compensated.h"

enum {
    /* So many others at a time keep all their coordinates in the nearest cache. */
    SPAN = 2048 / (int)sizeof(real),
    /* Coordinates that share each load of the weights. */
    TOGETHER = 4,
    PREFETCH_ROWS = 2
};

/* A run of other points, and one own point's pairs with them. Both are filled up to whole pairs of
 * vectors, with weightless copies of the last. */
typedef struct {
    int count, filled;
    const real *coming[2]; /* a later row of gradients, and of distances */
    VEC_ALIGNED real coordinate[FEW_DIMENSIONS][SPAN], weight[SPAN], distance[SPAN];
} span;

static void read_others(span *s, asz_matrix others, int dimensions) {
    int j = 0;
    for (; dimensions >= 4 && others.column == REAL_SIZE && j + LANES <= s->count; j += LANES) {
        prefetch(others.data, (size_t)((j + SPAN) * others.row));
        for (int next = 0; next < dimensions; next += 4) {
            const int k = (int)min64(next, dimensions - 4);
            vreal four[4];
            v_gather4(opaque(submatrix(others, 0, j, k).data), offsets_every(others.row), four);
            UNROLL
            for (int i = 0; i < 4; i++)
                v_store(s->coordinate[k + i] + j, four[i]);
        }
    }
    for (int k = 0; k < dimensions; k++) {
        if (j < s->count)
            load_row(s->coordinate[k] + j, REAL_DTYPE, submatrix(others, 0, j, k).data, others.row,
                     s->count - j);
        for (int filler = s->count; filler < s->filled; filler++)
            s->coordinate[k][filler] = s->coordinate[k][s->count - 1];
    }
}

/* The quick way, for whole spans whose weights are all safe, which none is at distance 0. False for
 * any other. */
static bool weigh_by_distances(span *s, const real *gradient, const real *distance) {
    vmask safe = v_eq(v_zero(), v_zero());
    if (s->count < SPAN)
        return false;
    for (int j = 0; j < SPAN; j += LANES) {
        const vreal weight =
            weight_of(WEIGH_BY_DISTANCE, v_load(gradient + j), v_load(distance + j));
        safe = m_and(safe, is_safe_weight(weight, v_load(gradient + j)));
        v_store(s->weight + j, weight);
    }
    return m_all(safe);
}

/* False if a weight is not safe. */
static bool weigh(span *s, weighing how, const real *gradient, const real *distance) {
    vmask safe = v_eq(v_zero(), v_zero());
    for (int j = 0; j < s->count; j += LANES) {
        const int lanes = (int)min64(s->count - j, LANES);
        const vreal apart = v_load_n(distance + j, lanes);
        const vmask equal = v_eq(apart, v_zero());
        const vreal given = v_load_n(gradient + j, lanes), weight = weight_of(how, given, apart);
        safe = m_and(safe, m_or(m_or(equal, is_boundless(apart)), is_safe_weight(weight, given)));
        v_store(s->weight + j, v_keep(m_not(equal), weight));
        v_store(s->distance + j, divisor_of(apart));
    }
    for (int filler = s->count; filler < s->filled; filler++) {
        s->weight[filler] = 0;
        s->distance[filler] = s->distance[s->count - 1];
    }
    return m_all(safe);
}

INLINE void add_span(compensated *total, const span *s, point own, const asz_metric_plan *metric,
                     gradient_form form, int chains) {
    const int dimensions = (int)metric->dimensions;
    const vreal power = v_set(NUMBER(metric->power) - 1);
    for (int first = 0; first < dimensions; first += TOGETHER) {
        const real *other[TOGETHER];
        vreal centre[TOGETHER], sum[2][TOGETHER];
        UNROLL
        for (int i = 0; i < TOGETHER; i++) {
            const ptrdiff_t k = (ptrdiff_t)min64(first + i, dimensions - 1);
            other[i] = s->coordinate[k];
            centre[i] = v_set(*(const real *)(own.data + k * own.stride));
            sum[0][i] = sum[1][i] = v_zero();
        }
        for (int j = 0; j < s->filled; j += chains * LANES) {
            /* Spread over the arithmetic, so that the two overlap. */
            UNROLL
            for (int at = j; at < j + chains * LANES; at += LINE_REALS) {
                if (first == 0)
                    prefetch(s->coming[0], (size_t)at * sizeof(real));
                if (first + TOGETHER >= dimensions)
                    prefetch(s->coming[1], (size_t)at * sizeof(real));
            }
            UNROLL
            for (int term = 0; term < chains * TOGETHER; term++) {
                const int chain = term / TOGETHER, i = term % TOGETHER, at = j + chain * LANES;
                sum[chain][i] =
                    add_pair(form, sum[chain][i], v_load(s->weight + at),
                             v_sub(centre[i], v_load(other[i] + at)),
                             form >= FORM_RATIO ? v_load(s->distance + at) : power, power);
            }
        }
        real sums[TOGETHER] = {0};
        UNROLL
        for (int i = 0; i < TOGETHER; i++)
            sum[0][i] = v_add(sum[0][i], sum[1][i]);
        v_add_sums(sums, sum[0]);
        for (int i = 0; i < TOGETHER; i++)
            add_compensated(&total[first + i], sums[i]);
    }
}

static void add_row(compensated *total, span *s, const asz_metric_plan *metric, point own,
                    const real *gradient, const real *distance) {
    const weighing how = weighing_of(metric->formula);
    gradient_form form = form_of(metric->formula);
    if (how != WEIGH_BY_DISTANCE) {
        weigh(s, how, gradient, distance);
    } else if (!weigh_by_distances(s, gradient, distance) && !weigh(s, how, gradient, distance)) {
        weigh(s, WEIGH_PLAIN, gradient, distance);
        form = FORM_RATIO;
    }
    if (form == FORM_LINEAR)
        add_span(total, s, own, metric, FORM_LINEAR, 2);
    else if (form == FORM_SIGN)
        add_span(total, s, own, metric, FORM_SIGN, 1);
    else
        add_span(total, s, own, metric, form, 1);
}

INLINE const real *pairs_at(asz_matrix pairs, int64_t other, int64_t own) {
    return (const real *)submatrix(pairs, 0, other, own).data;
}

static void sum_item(gradient_item *item) {
    const int points = item->points;
    const asz_gradient_plan *plan = item->plan;
    const int dimensions = (int)plan->metric.dimensions;
    compensated total[MOST_ROW_POINTS][FEW_DIMENSIONS];
    span s;
    memset(total, 0, (size_t)points * sizeof *total);
    for (int64_t segment = 0; segment < loop_count(&plan->segments); segment++) {
        ptrdiff_t offset[LOOP_OPERANDS];
        asz_loop_offsets(&plan->segments, segment, offset);
        const asz_matrix gradient = submatrix(item->of.gradient, offset[PAIRS_GRADIENT], 0, 0),
                         distances = submatrix(item->of.distances, offset[PAIRS_DISTANCES], 0, 0);
        for (int64_t first = 0; first < plan->other_count; first += s.count) {
            s.count = (int)min64(plan->other_count - first, SPAN);
            s.filled = (s.count + 2 * LANES - 1) / (2 * LANES) * (2 * LANES);
            read_others(&s, submatrix(item->of.others, offset[PAIRS_OTHERS], first, 0), dimensions);
            for (int r = 0; r < points; r++) {
                const int64_t own = item->first_own + r,
                              later = item->first_own + (r + PREFETCH_ROWS) % points;
                const int64_t then = min64(first + (int64_t)((r + PREFETCH_ROWS) / points) * SPAN,
                                           plan->other_count - 1);
                s.coming[0] = pairs_at(gradient, then, later);
                s.coming[1] = pairs_at(distances, then, later);
                add_row(total[r], &s, &plan->metric, point_of(&item->of.own, own),
                        pairs_at(gradient, first, own), pairs_at(distances, first, own));
            }
        }
    }
    for (int r = 0; r < points; r++)
        for (int k = 0; k < dimensions; k++)
            *(real *)submatrix(item->of.out, 0, item->first_own + r, k).data =
                gradient_factor(plan->metric.formula) * compensated_value(total[r][k]);
}

void KERNEL(asz_gradient_rows)(const void *plan, int64_t begin, int64_t end) {
    gradient_items(plan, begin, end, sum_item);
}
