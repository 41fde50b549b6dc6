#include "distance/pairs.h"

#include "vec/compensated.h"

enum { CHUNK = IS_SCALAR ? 4 : ASZ_SMALL_STACK ? 32 : 128 };

INLINE bool is_dense(asz_dtype dtype, point p) {
    return dtype == REAL_DTYPE && p.stride == REAL_SIZE;
}

/* Coordinates [first, first + count) as reals: in place, or in `staged`. */
INLINE const real *coordinates(real *staged, asz_dtype dtype, point p, int64_t first, int count) {
    static const real origin[CHUNK] = {0};
    if (!p.data)
        return origin;
    if (is_dense(dtype, p))
        return (const real *)p.data + first;
    load_row(staged, dtype, p.data + first * p.stride, p.stride, count);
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

real pair_squares(asz_dtype dtype, point x, point y, int64_t dimensions) {
    compensated total = {0, 0};
    for (int64_t first = 0; first < dimensions; first += CHUNK) {
        const int count = (int)min64(dimensions - first, CHUNK);
        real staged[2][CHUNK];
        const real sum = chunk_squares(coordinates(staged[0], dtype, x, first, count),
                                       coordinates(staged[1], dtype, y, first, count), count);
        if (dimensions <= CHUNK)
            return sum;
        add_compensated(&total, sum);
    }
    return compensated_value(total);
}

/* ---- The rescue, in double and scaled by the largest magnitude. ---- */

typedef struct {
    asz_dtype dtype;
    point x, y;
    int64_t dimensions;
} pair;

typedef enum { LARGEST_DIFFERENCE, POWERS, PRODUCTS } reduction;

/* One pass over a pair, whose two points are divided by `scale` first for PRODUCTS, and whose
 * differences are divided by scale[0] for POWERS. */
static double reduce(const pair *p, reduction kind, const double *scale, double power) {
    double total = 0, lost = 0;
    for (int64_t first = 0; first < p->dimensions; first += CHUNK) {
        const int count = (int)min64(p->dimensions - first, CHUNK);
        real staged[2][CHUNK];
        const real *x = coordinates(staged[0], p->dtype, p->x, first, count),
                   *y = coordinates(staged[1], p->dtype, p->y, first, count);
        for (int k = 0; k < count; k++) {
            const double size = fabs((double)x[k] - (double)y[k]);
            if (kind == LARGEST_DIFFERENCE) {
                if (isnan(size))
                    return size;
                total = size > total ? size : total;
                continue;
            }
            const double ratio = size / scale[0];
            const double term =
                (kind == PRODUCTS ? (double)x[k] / scale[0] * ((double)y[k] / scale[1])
                 : power == 2     ? ratio * ratio
                                  : pow(ratio, power)) -
                lost;
            const double sum = total + term;
            lost = (sum - total) - term;
            total = sum;
        }
    }
    return total;
}

static double rescue_minkowski(const pair *p, double power) {
    if (p->y.data && is_dense(p->dtype, p->x) && is_dense(p->dtype, p->y) &&
        memcmp(p->x.data, p->y.data, (size_t)p->dimensions * sizeof(real)) == 0)
        return (double)pair_squares(p->dtype, p->x, p->y,
                                    p->dimensions); /* 0, or NaN if not finite */
    const double largest = reduce(p, LARGEST_DIFFERENCE, NULL, 0);
    if (largest == 0 || !isfinite(largest))
        return largest;
    /* Below p = 1 no power can leave the range, but a ratio could. */
    const double scale = power < 1 ? 1 : largest, sum = reduce(p, POWERS, &scale, power);
    return scale * (power == 2 ? sqrt(sum) : pow(sum, 1 / power));
}

static double rescue_cosine(const pair *p) {
    const pair alone[2] = {{p->dtype, p->x, {0}, p->dimensions},
                           {p->dtype, p->y, {0}, p->dimensions}};
    const double scale[2] = {reduce(&alone[0], LARGEST_DIFFERENCE, NULL, 0),
                             reduce(&alone[1], LARGEST_DIFFERENCE, NULL, 0)};
    if (!isfinite(scale[0]) || !isfinite(scale[1]))
        return (double)NAN;
    if (scale[0] == 0 || scale[1] == 0)
        return 1;
    const double cosine =
        reduce(p, PRODUCTS, scale, 0) /
        sqrt(reduce(&alone[0], POWERS, &scale[0], 2) * reduce(&alone[1], POWERS, &scale[1], 2));
    return cosine > 1 ? 0 : cosine < -1 ? 2 : 1 - cosine;
}

real rescue_pair(const asz_gauge *gauge, asz_dtype dtype, point x, point y) {
    const pair p = {dtype, x, y, gauge->dimensions};
    return (real)(gauge->measure == MEASURE_COSINE ? rescue_cosine(&p)
                                                   : rescue_minkowski(&p, gauge->p));
}

real pair_length(asz_dtype dtype, point x, point y, int64_t dimensions) {
    const real squares = pair_squares(dtype, x, y, dimensions);
    if (squares >= LEAST_SQUARES && squares <= REAL_MAX)
        return REAL_MATH(sqrt)(squares);
    return (real)rescue_minkowski(&(pair){dtype, x, y, dimensions}, 2);
}
