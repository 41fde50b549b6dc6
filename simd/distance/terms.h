/* What each pair of coordinates adds to a distance's sum, and how the sum becomes the distance. The
 * GPU shares this. */
#ifndef ASZ_SIMD_DISTANCE_TERMS_H
#define ASZ_SIMD_DISTANCE_TERMS_H

#include "distance/plan.h"
#include "vec/math.h"

/* A sum of squares or powers within these has lost nothing to overflow or underflow, and is near
 * enough to 1 for v_power to take its root accurately. A square root needs less: any finite sum
 * from LEAST_SQUARES up. */
#if REAL_IS_F64
#define SAFE_LOW 0x1p-400
#define SAFE_HIGH 0x1p400
#define LEAST_SQUARES 0x1p-900
#else
#define SAFE_LOW 0x1p-60F
#define SAFE_HIGH 0x1p60F
#define LEAST_SQUARES 0x1p-90F
#endif

/* The promised error of a distance, doubled. */
#define TWICE_THE_BOUND ((real)(REAL_IS_F64 ? 2e-12 : 2e-5))

/* A longer plain sum could, if all its roundings leaned one way, break the bound of 1e-5. */
enum { PLAIN_TERMS = 128 };

/* The coordinates of a point, `stride` bytes apart. */
typedef struct {
    const char *data;
    ptrdiff_t stride;
    asz_dtype dtype;
} point;

/* A point without coordinates has no data. */
INLINE point point_of(const asz_matrix *points, int64_t row) {
    return (point){submatrix(*points, 0, row, 0).data, points->column, points->dtype};
}

/* As point_of, for points that have coordinates. It spares the test, and its registers. */
INLINE point point_with_data(const asz_matrix *points, int64_t row) {
    return (point){points->data + row * points->row, points->column, points->dtype};
}

/* It has no data. */
INLINE point origin(void) { return (point){NULL, 0, REAL_DTYPE}; }

typedef struct {
    point x, y; /* y may be the origin */
    int64_t dimensions;
} point_pair;

/* Word `word` of a point; bytes past its last are 0. */
INLINE uint32_t word_of(point p, int64_t word, int64_t bytes) {
    uint8_t four[4] = {0};
    if (p.stride == 1 && 4 * word + 4 <= bytes)
        memcpy(four, p.data + 4 * word, 4);
    else
        for (int64_t i = 4 * word; i < min64(4 * word + 4, bytes); i++)
            four[i % 4] = (uint8_t)p.data[i * p.stride];
    uint32_t whole;
    memcpy(&whole, four, sizeof whole);
    return whole;
}

INLINE vmask is_safe(vreal x) { return m_and(v_le(v_set(SAFE_LOW), x), v_le(x, v_set(SAFE_HIGH))); }

INLINE vreal l2_term(vreal a, vreal b, vreal sum) {
    const vreal difference = v_sub(a, b);
    return v_add_product(difference, difference, sum);
}

INLINE vreal l3_term(vreal a, vreal b, vreal sum) {
    const vreal size = v_abs(v_sub(a, b));
    return v_add_product(v_mul(size, size), size, sum);
}

/* A difference of 0 or NaN is added as it is. */
INLINE vreal l0_term(vreal a, vreal b, vreal sum) {
    const vreal size = v_abs(v_sub(a, b));
    return v_add(v_select(v_lt(v_zero(), size), v_set(1), size), sum);
}

/* Many x86 cores add and multiply in different units, and the difference keeps the adders busy. */
INLINE vreal l1_term(vreal a, vreal b, vreal sum) {
    const vreal size = v_abs(v_sub(a, b));
    return ISA_IS(avx2) || ISA_IS(avx512) ? v_add_product(size, v_set(1), sum) : v_add(size, sum);
}

INLINE vreal linf_term(vreal a, vreal b, vreal sum) {
    return v_max_magnitude(v_abs(v_sub(a, b)), sum);
}

/* Whether a formula's sum is not yet its distance. */
INLINE bool needs_finish(asz_formula formula) {
    switch (formula) {
    case FORMULA_L2_SQUARED:
    case FORMULA_L0:
    case FORMULA_L1:
    case FORMULA_LINF:
    case FORMULA_HAMMING:
        return false;
    case FORMULA_L2:
    case FORMULA_L3:
    case FORMULA_LP_HALVES:
    case FORMULA_LP:
    case FORMULA_COSINE:
    case FORMULA_NEGATIVE_DOT:
        break;
    }
    return true;
}

/* Whether sums of squares from `least` to `most` have their true roots. */
INLINE vmask are_roots_safe(vreal least, vreal most) {
    return m_and(v_le(v_set(LEAST_SQUARES), least), v_le(most, v_set(REAL_MAX)));
}

/* A centred product's error goes by the sum of the two squared norms, so it is trusted only for a
 * squared distance of that order. */
#define TRUSTED_SHARE ((real)0.4)

INLINE vmask is_product_trusted(vreal squares, vreal norms) {
    return m_and(v_le(v_fma(norms, v_set(TRUSTED_SHARE), v_set(LEAST_SQUARES)), squares),
                 v_le(squares, v_set(REAL_MAX)));
}

/* From sums to distances. Where a result is not `trusted`, its pair must be rescued. */

INLINE vreal root_of_squares(vreal sum, vmask *trusted) {
    *trusted = are_roots_safe(sum, sum);
    return v_quick_sqrt(sum);
}

/* From p = 2 on the root is nearer to 1, and the sum may be as far as v_power and its terms allow.
 */
INLINE vreal root_of_powers(vreal sum, const asz_metric_plan *metric, vmask *trusted) {
    const bool is_wide = !REAL_IS_F64 && NUMBER(metric->power) >= 2;
    *trusted = m_and(v_le(v_set(is_wide ? (real)0x1p-80 : SAFE_LOW), sum),
                     v_le(sum, v_set(is_wide ? (real)0x1p100 : SAFE_HIGH)));
    return v_power(sum, v_set(NUMBER(metric->root)));
}

/* A dot product is no larger than the larger norm, but for its roundings. */
INLINE vmask is_safe_norm(vreal squares) {
    return m_and(v_le(v_set(LEAST_SQUARES), squares), v_le(squares, v_set(REAL_MAX / 4)));
}

/* Equal points must be at exactly 0, but their product is summed in another order than their norms.
 * So a distance within rounding of 0, between points of just the same norm, is not trusted. */
INLINE vreal cosine_distance(vreal dot, vreal x_squares, vreal y_squares, vmask *trusted) {
    const vreal distance = v_sub(v_set(1), v_div(dot, v_mul(v_sqrt(x_squares), v_sqrt(y_squares))));
    const vmask maybe_equal =
        m_and(v_eq(x_squares, y_squares), v_lt(distance, v_set(TWICE_THE_BOUND)));
    *trusted = m_and(m_and(is_safe_norm(x_squares), is_safe_norm(y_squares)), m_not(maybe_equal));
    return v_clamp(distance, v_zero(), v_set(2));
}

/* Subtracted from 0, so that no distance is -0. */
INLINE vreal negative_dot(vreal dot, vmask *trusted) {
    *trusted = v_eq(v_zero(), v_zero());
    return v_sub(v_zero(), dot);
}

/* For a formula that needs_finish. Only cosine reads the two points' squared norms. */
INLINE vreal distance_of_sum(asz_formula formula, const asz_metric_plan *metric, vreal sum,
                             vreal x_squares, vreal y_squares, vmask *trusted) {
    if (formula == FORMULA_L2)
        return root_of_squares(sum, trusted);
    if (formula == FORMULA_COSINE)
        return cosine_distance(sum, x_squares, y_squares, trusted);
    if (formula == FORMULA_NEGATIVE_DOT)
        return negative_dot(sum, trusted);
    return root_of_powers(sum, metric, trusted);
}

#endif
