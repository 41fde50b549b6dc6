/* Sorted lists of neighbours, a query to each lane, which take a point without a branch. */
#ifndef ASZ_SIMD_DISTANCE_LANE_LISTS_H
#define ASZ_SIMD_DISTANCE_LANE_LISTS_H

#include "distance/heap.h"
#include "distance/scan.h"

typedef struct {
    real *distance, *index; /* [rank, query] */
    ptrdiff_t pitch, k;
} lane_lists;

/* Points come in order, so the first of equals stays. NaN loses to any number. */
INLINE vmask is_nearer_than(vreal found, vreal kept) {
    return m_and(v_eq(found, found), m_not(is_no_farther(kept, found)));
}

/* For the vector of queries at `first`. The point takes the first place that it beats, and those
 * from there on move back. The first k points each have a new place behind the others. */
INLINE void enlist(const lane_lists *lists, ptrdiff_t first, vreal found, int64_t number) {
    const ptrdiff_t pitch = lists->pitch, filled = (ptrdiff_t)min64(number, lists->k);
    real *distance = lists->distance + first, *index = lists->index + first;
    vreal moving = found, moving_index = v_set((real)(int32_t)number);
    for (ptrdiff_t rank = 0; rank < filled; rank++, distance += pitch, index += pitch) {
        const vreal kept = v_load(distance), kept_index = v_load(index);
        const vmask yields = is_nearer_than(found, kept);
        v_store(distance, v_select(yields, moving, kept));
        v_store(index, v_select(yields, moving_index, kept_index));
        moving = v_select(yields, kept, moving);
        moving_index = v_select(yields, kept_index, moving_index);
    }
    if (filled < lists->k) {
        v_store(distance, moving);
        v_store(index, moving_index);
    }
}

/* To the rows from `first` on of the batch entry at these offsets. */
INLINE void write_lists(const lane_lists *lists, const asz_distance_plan *plan,
                        const ptrdiff_t *offset, int64_t first, int queries) {
    const asz_selection wanted = plan->wanted;
    const asz_matrix distances = submatrix(plan->out, offset[DISTANCE_OUT], first, 0),
                     indices = submatrix(plan->indices, offset[DISTANCE_INDICES], first, 0);
    for (ptrdiff_t rank = 0; rank < lists->k; rank++) {
        const real *const distance = lists->distance + rank * lists->pitch, *const index =
                                                                                lists->index +
                                                                                rank * lists->pitch;
        for (int i = 0; i < queries; i++) {
            const heap h = heap_in_row(&distances, &indices, i);
            heap_set(&h, rank,
                     counts_as_found(&wanted, distance[i])
                         ? (neighbour){distance[i], (int32_t)index[i]}
                         : no_neighbour());
        }
    }
}

#endif
