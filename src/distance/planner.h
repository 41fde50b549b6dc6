/* The checks and the planning that the distance operators share. */
#ifndef ASZ_DISTANCE_PLANNER_H
#define ASZ_DISTANCE_PLANNER_H

#include "core/check.h"
#include "distance/plan.h"

#define DTYPES_POINTS (DTYPES_FLOAT | DTYPES_BYTE)

/* Checks the options, x, y and the dtype of `out`; y is NULL for pdist. Sets the rank and the shape
 * of `matrix` to those of all their distances: [..., P, R], or for pdist [..., P (P - 1) / 2]. */
asz_status asz_check_points(asz_call *call, const asz_operand *out, const asz_operand *x,
                            const asz_operand *y, const asz_distance_options *options,
                            asz_tensor *matrix);

/* The rest take checked arguments. */
asz_metric_plan asz_plan_metric(const asz_distance_options *options, const asz_tensor *x);

/* Fills in the operands of a plan that has something to do. y is NULL for pdist, and `indices` is
 * NULL except for knn and search, which also set what is wanted. */
void asz_plan_distances(asz_distance_plan *plan, const asz_tensor *out, const asz_tensor *indices,
                        const asz_tensor *x, const asz_tensor *y,
                        const asz_distance_options *options);

/* Lets x and y change places. The outputs stay as they are. */
void asz_exchange_points(asz_distance_plan *plan);

/* The `work` of so many pairs, for asz_parallel. */
int64_t asz_distance_work(const asz_metric_plan *metric, int64_t pairs);

/* How the sums of cdist, pdist and knn are made; how knn picks from them; and the gradients. */
extern const asz_route_table asz_distance_routes, asz_knn_routes, asz_gradient_routes;

/* For cdist and pdist: exchanges the points if that is quicker, takes a route, and cuts the matrix
 * into items. */
void asz_route_matrix(const asz_call *call, asz_distance_plan *plan);

/* Chooses among asz_distance_routes, for a plan that has its items' width. */
void asz_route_distances(const asz_call *call, asz_distance_plan *plan);

/* The matmul method, in distances and in their gradients. `large` says whether there are enough
 * points for it to gain. */
bool asz_can_centre(const asz_metric_plan *metric);
bool asz_prefers_centring(const asz_metric_plan *metric, bool large);

/* Carries out the plan of knn or search. */
asz_status asz_find_neighbours(const asz_call *call, asz_distance_plan *plan);

/* knn's route "parts". Its stack has room for so many bytes of candidates, each an index and a
 * distance; a count takes the room of one. */
enum { MOST_PARTS = 8, PARTS_BYTES = ASZ_SMALL_STACK ? 640 : 3072, INDEX_BYTES = sizeof(int64_t) };
void asz_search_in_parts(const asz_call *call, const asz_distance_plan *plan, asz_range_fn *kernel,
                         int64_t work);

#endif
