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

/* Of the coordinates that are finite, and not 0. */
typedef struct {
    real least, most;
} magnitudes;

/* Widens the range to take in so many points. Not on the scalar path. */
void KERNEL(asz_survey_points)(magnitudes *found, const asz_matrix *points, int64_t first,
                               int64_t count, int64_t dimensions);

#define pair_squares KERNEL(asz_pair_squares)
#define rescue_pair KERNEL(asz_rescue_pair)
#define pair_length KERNEL(asz_pair_length)

/* For the two Euclidean measures. */
INLINE real pair_distance(const asz_metric_plan *metric, const point_pair *pair) {
    return metric->formula == FORMULA_L2_SQUARED ? pair_squares(pair) : pair_length(pair);
}

#endif
