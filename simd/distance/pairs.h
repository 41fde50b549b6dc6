/* One pair of points at a time: for the entries that a tile cannot be trusted with. */
#ifndef ASZ_SIMD_DISTANCE_PAIRS_H
#define ASZ_SIMD_DISTANCE_PAIRS_H

#include "copy/rows.h"
#include "distance/terms.h"

/* The sum of the squared differences. */
real KERNEL(asz_pair_squares)(const point_pair *pair);

/* The distance, whatever the range of the coordinates. Slow. For cosine and the metrics with a
 * root. */
real KERNEL(asz_rescue_pair)(const asz_metric_plan *metric, const point_pair *pair);

/* The Euclidean distance, whatever the range. */
real KERNEL(asz_pair_length)(const point_pair *pair);

#define pair_squares KERNEL(asz_pair_squares)
#define rescue_pair KERNEL(asz_rescue_pair)
#define pair_length KERNEL(asz_pair_length)

/* For the two Euclidean measures. */
INLINE real pair_distance(const asz_metric_plan *metric, const point_pair *pair) {
    return metric->formula == FORMULA_L2_SQUARED ? pair_squares(pair) : pair_length(pair);
}

#endif
