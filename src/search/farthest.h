/* The plan of asz_farthest_points. */
#ifndef ASZ_SEARCH_FARTHEST_H
#define ASZ_SEARCH_FARTHEST_H

#include "core/dispatch.h"
#include "core/loop.h"
#include "core/parallel.h"
#include "distance/selection.h"
#include "matmul/matrix.h"

/* The operands of its loop. */
enum { CLOUD_POINTS, CLOUD_SQUARES, CLOUD_INDICES };

/* A cloud is one entry of the batch. `squares` and `indices` are columns. */
typedef struct asz_farthest_plan {
    asz_matrix points, squares, indices;
    asz_loop batch;
    int64_t count, dimensions, wanted, first;
} asz_farthest_plan;

/* Until the end, `squares` holds these for the points that have no distance to compete with. So the
 * next point is always the first of the largest. */
enum { NOT_FINITE = -1, CHOSEN = -2, CHOSEN_NOT_FINITE = -3 };

/* On the CPU a cloud is cut into stretches. A square can only fall, so a stretch is brought up to
 * date only when its old largest would win; and then with many chosen points at one reading. */
enum { MOST_STRETCHES = 48 };

typedef struct asz_stretch {
    asz_number largest;
    int64_t index;   /* of the first point that has it */
    int64_t applied; /* how many of the chosen its squares know; -1 before they are set */
} asz_stretch;

typedef struct asz_cloud {
    const asz_farthest_plan *plan;
    asz_matrix points, squares, indices;
    int64_t chosen, first_finite, end_finite; /* the finite ones among them are in a row */
    int stretches;
    asz_stretch *stretch;
    bool is_done; /* the next update is the last */
} asz_cloud;

/* Brings stretches [begin, end) of a cloud up to date. */
DECLARE_KERNEL(asz_range_fn, asz_update_stretches);

/* Chooses points until there are so many. */
typedef void asz_choose_fn(asz_cloud *cloud, int64_t until);
DECLARE_KERNEL(asz_choose_fn, asz_choose_farthest);

#endif
