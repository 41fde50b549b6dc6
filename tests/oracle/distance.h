#ifndef ORACLE_DISTANCE_H
#define ORACLE_DISTANCE_H

#include <anysize/distance.h>

#include "oracle/elements.h"

/* One pair of points, given as their coordinates. */
oracle_answer oracle_distance(const long double *x, const long double *y, int64_t dimensions,
                              const asz_distance_options *options, bool f64);

/* Adds the pair's gradient by x, times `weight`, to `gradient`. */
void oracle_add_gradient(oracle_answer *gradient, const long double *x, const long double *y,
                         int64_t dimensions, long double weight,
                         const asz_distance_options *options, bool f64);

/* `matrix` gives the shape [..., P, R]; or if y is NULL, [..., P (P - 1) / 2]. */
void oracle_distances(oracle_answer *answer, const asz_tensor *matrix, const asz_tensor *x,
                      const asz_tensor *y, const asz_distance_options *options);

/* The answers start as zeros, and may be NULL. y is NULL for pdist. */
void oracle_distances_backward(oracle_answer *grad_x, oracle_answer *grad_y,
                               const asz_tensor *grad_out, const asz_tensor *x, const asz_tensor *y,
                               const asz_distance_options *options);

#endif
