#include "distance/pairs.h"

#include "distance/rescue.h"
#include "vec/compensated.h"

enum { CHUNK = IS_SCALAR ? 4 : ASZ_SMALL_STACK ? 128 / (int)sizeof(real) : 128 };

INLINE bool is_dense(point p) { return p.dtype == REAL_DTYPE && p.stride == REAL_SIZE; }

/* Coordinates [first, first + count) as reals: in place, or in `staged`. */
INLINE const real *coordinates(real *staged, point p, int64_t first, int count) {
    static const real zeros[CHUNK] = {0};
    if (!p.data)
        return zeros;
    if (is_dense(p))
        return (const real *)p.data + first;
    load_row(staged, p.dtype, p.data + first * p.stride, p.stride, count);
    return staged;
}

INLINE real chunk_squares(const real *x, const real *y, int count) {
    vreal sum = v_zero();
    int k = 0;
    for (; k + LANES <= count; k += LANES) {
        const vreal difference = v_sub(v_load(x + k), v_load(y + k));
        sum = v_fma(difference, difference, sum);
    }
    if (k < count) {
        const vreal difference = v_sub(v_load_n(x + k, count - k), v_load_n(y + k, count - k));
        sum = v_fma(difference, difference, sum);
    }
    return v_sum(sum);
}

real pair_squares(const point_pair *pair) {
    const int64_t dimensions = pair->dimensions;
    compensated total = {0, 0};
    for (int64_t first = 0; first < dimensions; first += CHUNK) {
        const int count = (int)min64(dimensions - first, CHUNK);
        real staged[2][CHUNK];
        const real sum = chunk_squares(coordinates(staged[0], pair->x, first, count),
                                       coordinates(staged[1], pair->y, first, count), count);
        if (dimensions <= CHUNK)
            return sum;
        add_compensated(&total, sum);
    }
    return compensated_value(total);
}

static bool have_same_bits(const point_pair *pair) {
    const point *x = &pair->x, *y = &pair->y;
    if (!y->data || x->dtype != y->dtype)
        return false;
    const int size = dtype_size(x->dtype);
    const int64_t run = x->stride == size && y->stride == size ? pair->dimensions : 1;
    for (int64_t k = 0; k < pair->dimensions; k += run)
        if (memcmp(x->data + k * x->stride, y->data + k * y->stride, (size_t)(run * size)) != 0)
            return false;
    return true;
}

static NOINLINE real in_doubles(const point_pair *pair, double power) {
    return (real)rescue_minkowski(pair, power);
}

static NOINLINE vreal largest_differences(const point_pair *pair) {
    vreal largest = v_zero();
    for (int64_t first = 0; first < pair->dimensions; first += CHUNK) {
        const int count = (int)min64(pair->dimensions - first, CHUNK);
        real staged[2][CHUNK];
        const real *x = coordinates(staged[0], pair->x, first, count),
                   *y = coordinates(staged[1], pair->y, first, count);
        for (int k = 0; k < count; k += LANES) {
            const int lanes = (int)min64(count - k, LANES);
            largest = linf_term(v_load_n(x + k, lanes), v_load_n(y + k, lanes), largest);
        }
    }
    return largest;
}

/* A largest difference that is 0, infinite or NaN is the distance, for any p. */
INLINE real rescue_unequal(const point_pair *pair, double power) {
    if (IS_SCALAR)
        return in_doubles(pair, power);
    const vreal largest = largest_differences(pair);
    const vmask is_finite = v_le(largest, v_set(REAL_MAX));
    if (!m_all(is_finite))
        return v_sum(v_keep(m_not(is_finite), largest));
    return !ISA_HAS(FEATURE_FLUSHES) && m_all(v_eq(largest, v_zero())) ? 0
                                                                       : in_doubles(pair, power);
}

/* Equal points are the usual reason for a sum of 0, and are told without any double. Their squares
 * are 0, or NaN if they are not finite. Every NaN gets the same bits, whichever way it was found.
 */
INLINE real rescue_any_p(const point_pair *pair, double power) {
    const real found = have_same_bits(pair) ? pair_squares(pair) : rescue_unequal(pair, power);
    return isnan(found) ? (real)NAN : found;
}

static NOINLINE bool has_safe_norm(const point_pair *pair) {
    return m_all(
        is_safe_norm(v_set(pair_squares(&(point_pair){pair->x, origin(), pair->dimensions}))));
}

static NOINLINE real cosine_in_doubles(const point_pair *pair) { return (real)rescue_cosine(pair); }

real rescue_pair(const asz_metric_plan *metric, const point_pair *pair) {
    if (metric->formula != FORMULA_COSINE)
        return rescue_any_p(pair, metric->p);
    return have_same_bits(pair) && has_safe_norm(pair) ? 0 : cosine_in_doubles(pair);
}

real pair_length(const point_pair *pair) {
    const real squares = pair_squares(pair);
    if (squares >= LEAST_SQUARES && squares <= REAL_MAX)
        return REAL_MATH(sqrt)(squares);
    return isnan(squares) ? (real)NAN : rescue_any_p(pair, 2);
}

#if !IS_SCALAR
/* A set that flushes sees a subnormal number only by its bits. */
INLINE vmask is_not_zero(vreal size) {
#if ISA_HAS(FEATURE_FLUSHES)
    return vi_below(vi_set(0), vi_bits(size));
#else
    return v_lt(v_zero(), size);
#endif
}

void KERNEL(asz_survey_points)(magnitudes *found, const asz_matrix *points, int64_t first,
                               int64_t count, int64_t dimensions) {
    const bool is_one_row = points->row == dimensions * points->column;
    const int64_t length = is_one_row ? count * dimensions : dimensions;
    vreal negated = v_set(-found->least), most = v_set(found->most);
    for (int64_t row = first; row < first + (is_one_row ? 1 : count); row++) {
        for (int64_t k = 0; k < length; k += CHUNK) {
            const int n = (int)min64(length - k, CHUNK);
            real staged[CHUNK];
            const real *from = coordinates(staged, point_of(points, row), k, n);
            for (int i = 0; i < n; i += LANES) {
                const vreal size = v_abs(v_load_n(from + i, (int)min64(n - i, LANES)));
                const vmask counts = m_and(is_not_zero(size), v_le(size, v_set(REAL_MAX)));
                negated = v_select(counts, v_max(v_sub(v_zero(), size), negated), negated);
                most = v_max(v_keep(counts, size), most);
            }
        }
    }
    *found = (magnitudes){-first_lane(v_largest(negated)), first_lane(v_largest(most))};
}
#endif
