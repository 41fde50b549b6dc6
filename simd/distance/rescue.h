/* One pair of points, in double and scaled by its largest magnitude: slow, but right whatever the
 * range of the coordinates. The GPU shares this. */
#ifndef ASZ_SIMD_DISTANCE_RESCUE_H
#define ASZ_SIMD_DISTANCE_RESCUE_H

#include "core/convert.h"
#include "distance/terms.h"

SHARED_INLINE double coordinate_of(point p, int64_t k) {
    return p.data ? number_at(p.dtype, p.data + k * p.stride) : 0;
}

SHARED_INLINE double largest_difference(const point_pair *p) {
    double largest = 0;
    for (int64_t k = 0; k < p->dimensions && !isnan(largest); k++) {
        const double size = fabs(coordinate_of(p->x, k) - coordinate_of(p->y, k));
        largest = size <= largest ? largest : size;
    }
    return largest;
}

/* The sum of (|x - y| / x_scale)^power; or for power 0, of (x / x_scale) (y / y_scale). */
SHARED_INLINE double scaled_sum(const point_pair *p, double power, double x_scale, double y_scale) {
    double total = 0, lost = 0;
    for (int64_t k = 0; k < p->dimensions; k++) {
        const double x = coordinate_of(p->x, k), y = coordinate_of(p->y, k);
        const double ratio = (power == 0 ? x : fabs(x - y)) / x_scale;
        const double term = (power == 0   ? ratio * (y / y_scale)
                             : power == 2 ? ratio * ratio
                                          : pow(ratio, power)) -
                            lost;
        const double sum = total + term;
        lost = (sum - total) - term;
        total = sum;
    }
    return total;
}

SHARED_INLINE double rescue_minkowski(const point_pair *p, double power) {
    const double largest = largest_difference(p);
    if (largest == 0 || !isfinite(largest))
        return largest;
    /* Below p = 1 no power can leave the range, but a ratio could. */
    const double scale = power < 1 ? 1 : largest, sum = scaled_sum(p, power, scale, 1);
    return scale * (power == 2 ? sqrt(sum) : pow(sum, 1 / power));
}

SHARED_INLINE double rescue_cosine(const point_pair *p) {
    const point_pair x = {p->x, origin(), p->dimensions}, y = {p->y, origin(), p->dimensions};
    const double x_scale = largest_difference(&x), y_scale = largest_difference(&y);
    if (!isfinite(x_scale) || !isfinite(y_scale))
        return (double)NAN;
    if (x_scale == 0 || y_scale == 0)
        return 1;
    const double cosine = scaled_sum(p, 0, x_scale, y_scale) /
                          sqrt(scaled_sum(&x, 2, x_scale, 1) * scaled_sum(&y, 2, y_scale, 1));
    return cosine > 1 ? 0 : cosine < -1 ? 2 : 1 - cosine;
}

#endif
