#include "distance/pairs.h"

#include "distance/rescue.h"
#include "vec/compensated.h"

enum { CHUNK = IS_SCALAR ? 4 : ASZ_SMALL_STACK ? 32 : 128 };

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

real pair_squares(point x, point y, int64_t dimensions) {
    compensated total = {0, 0};
    for (int64_t first = 0; first < dimensions; first += CHUNK) {
        const int count = (int)min64(dimensions - first, CHUNK);
        real staged[2][CHUNK];
        const real sum = chunk_squares(coordinates(staged[0], x, first, count),
                                       coordinates(staged[1], y, first, count), count);
        if (dimensions <= CHUNK)
            return sum;
        add_compensated(&total, sum);
    }
    return compensated_value(total);
}

static bool have_same_bits(point x, point y, int64_t dimensions) {
    if (x.dtype != y.dtype)
        return false;
    const int size = dtype_size(x.dtype);
    const int64_t run = x.stride == size && y.stride == size ? dimensions : 1;
    for (int64_t k = 0; k < dimensions; k += run)
        if (memcmp(x.data + k * x.stride, y.data + k * y.stride, (size_t)(run * size)) != 0)
            return false;
    return true;
}

/* Equal points are the usual reason for a sum of 0, and are told without any double. */
static real rescue_any_p(point x, point y, int64_t dimensions, double power) {
    if (y.data && have_same_bits(x, y, dimensions))
        return pair_squares(x, y, dimensions); /* 0, or NaN if not finite */
    return (real)rescue_minkowski(&(point_pair){x, y, dimensions}, power);
}

static real rescue_cosine_pair(point x, point y, int64_t dimensions) {
    if (have_same_bits(x, y, dimensions) &&
        m_all(is_safe(v_set(pair_squares(x, origin(), dimensions)))))
        return 0;
    return (real)rescue_cosine(&(point_pair){x, y, dimensions});
}

real rescue_pair(const asz_metric_plan *metric, point x, point y) {
    if (metric->formula == FORMULA_COSINE)
        return rescue_cosine_pair(x, y, metric->dimensions);
    return rescue_any_p(x, y, metric->dimensions, metric->p);
}

real pair_length(point x, point y, int64_t dimensions) {
    const real squares = pair_squares(x, y, dimensions);
    if (squares >= LEAST_SQUARES && squares <= REAL_MAX)
        return REAL_MATH(sqrt)(squares);
    return rescue_any_p(x, y, dimensions, 2);
}
