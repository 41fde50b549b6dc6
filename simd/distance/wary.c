#include "distance/wary.h"

#if !IS_SCALAR
/* Two numbers that differ do so by at least half an ulp of the smaller. */
void KERNEL(asz_survey_step)(distance_scan *scan, const block_step *step) {
    const asz_metric_plan *metric = &scan->plan->metric;
    const int64_t column = scan->left + step->column;
    if (scan->surveyed_column != column) {
        scan->of_columns = (magnitudes){REAL_MAX, 0};
        KERNEL(asz_survey_points)
        (&scan->of_columns, &scan->y, column, step->columns, metric->dimensions);
        scan->surveyed_column = column;
    }
    magnitudes all = scan->of_columns;
    KERNEL(asz_survey_points)
    (&all, &scan->x, scan->top + step->row, step->rows, metric->dimensions);
    const real scale = 1 / (real)metric->unit, least = all.least * scale * (REAL_EPSILON / 2);
    const vreal power = v_set(metric->formula == FORMULA_COSINE ? 2 : NUMBER(metric->power));
    const bool keeps_least =
                   least >= 1 || (least >= REAL_MIN && all.least * REAL_EPSILON >= 2 * REAL_MIN &&
                                  first_lane(v_power(v_set(least), power)) > 4 * REAL_MIN),
               holds_most = first_lane(v_power(v_set(2 * all.most * scale), power)) *
                                (real)metric->dimensions <
                            REAL_MAX / 4;
    scan->true_zero = keeps_least ? 0 : (real)NAN;
    scan->true_infinity = holds_most ? (real)INFINITY : (real)NAN;
}

unsigned KERNEL(asz_settle_vector)(distance_scan *scan, const sum_row *row, int i, unsigned lanes,
                                   real *to) {
    /* A pair on its own costs as much as so many coordinates of a vector. */
    enum { COORDINATES_PER_PAIR = 32 };
    const int depth = (int)scan->loop.depth, count = (int)min64(row->count - i, LANES);
    if (count_bits(lanes) * COORDINATES_PER_PAIR < depth)
        return lanes;
    const real *const others = row->panel + panel_offset(depth, i);
    vreal largest = v_zero();
    for (ptrdiff_t k = 0; k < depth; k++)
        largest = linf_term(v_set(row->point[k]), v_load(others + k * NR), largest);

    const bool is_cosine = scan->plan->metric.formula == FORMULA_COSINE;
    vmask settled = m_not(is_cosine ? v_eq(largest, largest) : v_le(largest, v_set(REAL_MAX)));
    if (!ISA_HAS(FEATURE_FLUSHES) && (!is_cosine || m_all(is_safe_norm(v_set(row->norm)))))
        settled = m_or(settled, v_eq(largest, v_zero()));
    v_store_n(to + i, v_select(settled, with_plain_nan(largest), v_load_n(to + i, count)), count);
    scan->misses += count_bits(lanes & m_bits(settled));
    return lanes & ~m_bits(settled);
}

/* As distances_at. A point is at 1 from one that is zero, and at NaN from one that is not
 * finite. */
INLINE vreal wary_distances_at(const distance_scan *scan, const sum_row *row, int i,
                               asz_formula formula, vmask *trusted) {
    const bool is_hopeless = formula == FORMULA_COSINE && !m_all(is_safe_norm(v_set(row->norm)));
    *trusted = v_lt(v_zero(), v_zero());
    const vreal found =
        is_hopeless ? v_zero() : distances_at(scan, row, i, formula, false, trusted);
    vreal plain = v_load(row->sums + i);
    vmask is_plain;
    if (formula == FORMULA_COSINE) {
        const vreal x = v_set(row->norm), y = v_load(scan->column_norm + i), both = v_add(x, y),
                    zero = v_set(scan->true_zero), infinity = v_set(scan->true_infinity);
        const vmask is_one = m_and(m_or(v_eq(x, zero), v_eq(y, zero)), v_le(both, v_set(REAL_MAX)));
        is_plain =
            m_or(m_or(is_one, m_not(v_eq(both, both))), m_or(v_eq(x, infinity), v_eq(y, infinity)));
        plain = v_select(is_one, v_set(1), v_set((real)NAN));
    } else {
        is_plain = is_own_root(scan, plain, formula);
    }
    *trusted = m_or(*trusted, is_plain);
    return v_select(is_plain, with_plain_nan(plain), found);
}

INLINE void finish_as(distance_scan *scan, const sum_row *original, real *to, asz_formula formula) {
    const sum_row row = *original;
    for (int i = 0; i < row.count; i += LANES) {
        vmask trusted;
        const vreal distances = wary_distances_at(scan, &row, i, formula, &trusted);
        if (i + LANES <= row.count)
            v_store(to + i, distances);
        else
            v_store_n(to + i, distances, row.count - i);
        if (!m_all(trusted))
            measure_again(scan, original, i, m_bits(m_not(trusted)) & lanes_within(row.count, i),
                          to);
    }
}

void KERNEL(asz_finish_warily)(distance_scan *scan, const sum_row *row, real *to) {
    const asz_formula formula = scan->plan->metric.formula;
    if (formula == FORMULA_L2)
        finish_as(scan, row, to, FORMULA_L2);
    else if (formula == FORMULA_COSINE)
        finish_as(scan, row, to, FORMULA_COSINE);
    else
        finish_as(scan, row, to, formula);
}
#endif
