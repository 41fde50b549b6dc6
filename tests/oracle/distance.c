#include "oracle/distance.h"

#include <float.h>
#include <math.h>

static long double p_of(const asz_distance_options *options) {
    return options->metric == ASZ_METRIC_MINKOWSKI ? options->p : 2;
}

static long double power(long double x, long double p) {
    return p == 2 ? x * x : p == 1 ? x : powl(x, p);
}

/* Scaled, since on some machines a long double has only the range of a double. */
static long double length_of(const long double *x, int64_t dimensions) {
    long double largest = 0, sum = 0;
    for (int64_t k = 0; k < dimensions; k++)
        largest = isfinite(x[k]) ? fmaxl(largest, fabsl(x[k])) : largest;
    for (int64_t k = 0; k < dimensions; k++)
        sum += x[k] == 0 ? 0 : x[k] / largest * (x[k] / largest);
    return largest * sqrtl(sum);
}

static long double cosine_distance(const long double *x, const long double *y, int64_t dimensions) {
    const long double x_length = length_of(x, dimensions), y_length = length_of(y, dimensions);
    if (!isfinite(x_length) || !isfinite(y_length))
        return NAN;
    long double cosine = 0;
    for (int64_t k = 0; k < dimensions && x_length != 0 && y_length != 0; k++)
        cosine += x[k] / x_length * (y[k] / y_length);
    return 1 - cosine;
}

static long double minkowski(const long double *x, const long double *y, int64_t dimensions,
                             long double p) {
    long double largest = 0, sum = 0;
    for (int64_t k = 0; k < dimensions; k++) {
        const long double size = fabsl(x[k] - y[k]);
        if (isnan(size))
            return NAN;
        largest = size > largest ? size : largest;
        sum += size != 0;
    }
    if (p == 0 || isinf(p) || largest == 0 || isinf(largest))
        return p == 0 ? sum : largest;
    sum = 0;
    for (int64_t k = 0; k < dimensions; k++)
        sum += power(fabsl(x[k] - y[k]) / largest, p);
    return largest * (p == 2 ? sqrtl(sum) : power(sum, 1 / p));
}

static bool are_equal_and_not_zero(const long double *x, const long double *y, int64_t dimensions) {
    bool zero = true;
    for (int64_t k = 0; k < dimensions; k++) {
        if (x[k] != y[k] || isinf(x[k]))
            return false;
        zero = zero && x[k] == 0;
    }
    return !zero;
}

#if defined(ASZ_WITH_NEON32) || defined(ASZ_WITH_HELIUM)
#define VECTORS_FLUSH true
#else
#define VECTORS_FLUSH false
#endif

/* What the manual allows a build whose vectors take subnormal numbers as 0. */
static long double flushed(int64_t dimensions, const asz_distance_options *options, bool f64) {
    const bool has_no_root =
        options->metric == ASZ_METRIC_SQEUCLIDEAN || p_of(options) == 1 || isinf(p_of(options));
    return has_no_root && !f64 && VECTORS_FLUSH ? 2.0L * FLT_MIN * dimensions : 0;
}

/* The bound of a product, and what its terms may lose at either end of the range. */
static oracle_answer negative_dot(const long double *x, const long double *y, int64_t dimensions,
                                  bool f64) {
    long double sum = 0, magnitudes = 0, factors = 0;
    for (int64_t k = 0; k < dimensions; k++) {
        sum -= x[k] * y[k];
        magnitudes += isfinite(x[k]) && isfinite(y[k]) ? fabsl(x[k] * y[k]) : 0;
        factors += 2 + fabsl(x[k]) + fabsl(y[k]);
    }
    const long double underflow =
        !f64 && VECTORS_FLUSH ? FLT_MIN * factors
                              : (f64 ? DBL_TRUE_MIN : FLT_TRUE_MIN) * (long double)dimensions;
    return (oracle_answer){sum,
                           isfinite(sum) ? oracle_bound(f64, 2e-5L * magnitudes) + underflow : 0,
                           magnitudes > (f64 ? DBL_MAX : FLT_MAX) / 2};
}

oracle_answer oracle_distance(const long double *x, const long double *y, int64_t dimensions,
                              const asz_distance_options *options, bool f64) {
    if (options->metric == ASZ_METRIC_NEGATIVE_DOT)
        return negative_dot(x, y, dimensions, f64);
    if (options->metric == ASZ_METRIC_COSINE && are_equal_and_not_zero(x, y, dimensions))
        return (oracle_answer){0, 0};
    if (options->metric == ASZ_METRIC_COSINE)
        return (oracle_answer){cosine_distance(x, y, dimensions), oracle_bound(f64, 1e-5L)};
    long double value = 0;
    if (options->metric == ASZ_METRIC_HAMMING) {
        for (int64_t k = 0; k < dimensions; k++)
            value += __builtin_popcount((unsigned)x[k] ^ (unsigned)y[k]);
        return (oracle_answer){value, 0};
    }
    const long double p = p_of(options);
    value =
        power(minkowski(x, y, dimensions, p), options->metric == ASZ_METRIC_SQEUCLIDEAN ? 2 : 1);
    const bool exact = value == 0 || p == 0 || !isfinite(value);
    const long double bound = oracle_bound(f64, 1e-5L * value / fminl(p, 1));
    return (oracle_answer){value, exact ? 0 : bound + flushed(dimensions, options, f64)};
}

static bool are_finite(const long double *x, const long double *y, int64_t dimensions) {
    for (int64_t k = 0; k < dimensions; k++)
        if (!isfinite(x[k]) || !isfinite(y[k]))
            return false;
    return true;
}

static long double rounded(bool f64, long double x) { return f64 ? (double)x : (float)x; }

void oracle_add_gradient(oracle_answer *gradient, const long double *x, const long double *y,
                         int64_t dimensions, long double weight,
                         const asz_distance_options *options, bool f64) {
    const long double p = p_of(options),
                      distance = oracle_distance(x, y, dimensions, options, f64).value;
    const bool cosine = options->metric == ASZ_METRIC_COSINE,
               dot = options->metric == ASZ_METRIC_NEGATIVE_DOT;
    const long double x_length = cosine ? length_of(x, dimensions) : 1,
                      y_length = cosine ? length_of(y, dimensions) : 1;
    const bool is_open = options->metric != ASZ_METRIC_EUCLIDEAN && !are_finite(x, y, dimensions);
    for (int64_t k = 0; k < dimensions && is_open; k++)
        gradient[k] = (oracle_answer){0, INFINITY, .or_not_finite = true};
    if (is_open || p == 0 || x_length == 0 || y_length == 0 || (distance == 0 && !cosine && !dot))
        return;
    long double largest = 0, squares = 0;
    for (int64_t k = 0; k < dimensions && isinf(p); k++)
        largest =
            fmaxl(largest, fabsl(f64 ? (double)x[k] - (double)y[k] : rounded(false, x[k] - y[k])));
    for (int64_t k = 0; k < dimensions; k++) {
        const long double difference = x[k] - y[k], sign = (difference > 0) - (difference < 0);
        long double slope = 2 * difference;
        if (dot)
            slope = -y[k];
        else if (cosine)
            slope = ((1 - distance) * x[k] / x_length - y[k] / y_length) / x_length;
        else if (isinf(p))
            slope = fabsl(f64 ? (double)x[k] - (double)y[k] : rounded(false, difference)) == largest
                        ? sign
                        : 0;
        else if (options->metric != ASZ_METRIC_SQEUCLIDEAN)
            slope = difference == 0 && !isnan(distance)
                        ? 0
                        : sign * power(fabsl(difference) / distance, p - 1);
        gradient[k].value += weight * slope;
        squares += slope * slope;
    }
    /* A dot's slopes are coordinates, whose squares may leave the range. */
    const long double scale = cosine ? 1 / x_length
                              : dot  ? length_of(y, dimensions)
                                     : sqrtl(squares),
                      bound = oracle_bound(f64, 1e-4L * fabsl(weight) * scale);
    for (int64_t k = 0; k < dimensions; k++)
        gradient[k].bound += isnan(bound) ? 0 : bound;
}

/* Where the two points of each element of a matrix of distances start, among their tensors' values.
 */
typedef struct {
    int64_t i, j, x, y;
} pair_walk;

static int64_t start_of(const asz_tensor *points, const int64_t *batch, int leading, int64_t row) {
    int64_t index[ASZ_MAX_DIMS] = {0};
    for (int d = 0; d < points->ndim - 2; d++)
        index[d] = batch[d + leading - (points->ndim - 2)];
    index[points->ndim - 2] = row;
    return oracle_flat(points, index);
}

static void step_to(pair_walk *walk, const asz_tensor *matrix, const int64_t *index,
                    const asz_tensor *x, const asz_tensor *y) {
    const int leading = matrix->ndim - (y ? 2 : 1);
    if (y) {
        *walk = (pair_walk){index[leading], index[leading + 1]};
    } else if (index[leading] == 0) {
        *walk = (pair_walk){0, 1};
    } else if (++walk->j == x->shape[x->ndim - 2]) {
        walk->j = ++walk->i + 1;
    }
    walk->x = start_of(x, index, leading, walk->i);
    walk->y = start_of(y ? y : x, index, leading, walk->j);
}

void oracle_distances(oracle_answer *answer, const asz_tensor *matrix, const asz_tensor *x,
                      const asz_tensor *y, const asz_distance_options *options) {
    long double *const of_x = oracle_values(x), *const of_y = oracle_values(y ? y : x);
    const bool is_exact =
        oracle_size(x->dtype) == 1 &&
        (options->metric == ASZ_METRIC_SQEUCLIDEAN || options->metric == ASZ_METRIC_NEGATIVE_DOT);
    pair_walk walk = {0};
    ORACLE_EACH(matrix, e) {
        step_to(&walk, matrix, e.index, x, y);
        answer[e.flat] = oracle_distance(of_x + walk.x, of_y + walk.y, x->shape[x->ndim - 1],
                                         options, x->dtype == ASZ_F64);
        if (is_exact)
            answer[e.flat] = (oracle_answer){roundl(answer[e.flat].value), 0};
    }
}

void oracle_distances_backward(oracle_answer *grad_x, oracle_answer *grad_y,
                               const asz_tensor *grad_out, const asz_tensor *x, const asz_tensor *y,
                               const asz_distance_options *options) {
    long double *const of_x = oracle_values(x), *const of_y = oracle_values(y ? y : x);
    const int64_t dimensions = x->shape[x->ndim - 1];
    oracle_answer *const second = y ? grad_y : grad_x;
    pair_walk walk = {0};
    ORACLE_EACH(grad_out, e) {
        step_to(&walk, grad_out, e.index, x, y);
        const long double weight = oracle_read(grad_out->dtype, e.address);
        if (grad_x)
            oracle_add_gradient(grad_x + walk.x, of_x + walk.x, of_y + walk.y, dimensions, weight,
                                options, x->dtype == ASZ_F64);
        if (second)
            oracle_add_gradient(second + walk.y, of_y + walk.y, of_x + walk.x, dimensions, weight,
                                options, x->dtype == ASZ_F64);
    }
}
