/* knn's route "nearest": a few nearest of few points, as in assigning many to their clusters. The
 * plan has exchanged the two sets, so each lane is a query, and keeps its list without a branch. */
#include "distance/heap.h"
#include "distance/scan.h"

typedef struct {
    distance_scan scan;
    int64_t first_query;
    real distance[NEAREST_PLACES], index[NEAREST_PLACES]; /* [rank, query] */
} nearest_scan;

/* Points come in order, so the first of equals stays. NaN loses to any number. */
INLINE vmask is_nearer_than(vreal found, vreal kept) {
    return m_and(v_eq(found, found), m_not(is_no_farther(kept, found)));
}

/* The point takes the first place that it beats, and those from there on move back. The first
 * points each have a new place behind the others. */
static void keep_nearer(distance_scan *scan, const sum_row *row) {
    nearest_scan *search = (nearest_scan *)scan;
    const ptrdiff_t pitch = (ptrdiff_t)scan->plan->item_columns,
                    k = (ptrdiff_t)scan->plan->wanted.width, filled = (ptrdiff_t)min64(row->row, k);
    finish_distances(scan, row, row->sums);
    for (int i = 0; i < row->count; i += LANES) {
        real *distance = search->distance + (row->column - search->first_query) + i,
             *index = search->index + (distance - search->distance);
        const vreal found = v_load(row->sums + i);
        vreal moving = found, moving_index = v_set((real)row->row);
        for (ptrdiff_t rank = 0; rank < filled; rank++, distance += pitch, index += pitch) {
            const vreal kept = v_load(distance), kept_index = v_load(index);
            const vmask yields = is_nearer_than(found, kept);
            v_store(distance, v_select(yields, moving, kept));
            v_store(index, v_select(yields, moving_index, kept_index));
            moving = v_select(yields, kept, moving);
            moving_index = v_select(yields, kept_index, moving_index);
        }
        if (filled < k) {
            v_store(distance, moving);
            v_store(index, moving_index);
        }
    }
}

void KERNEL(asz_knn_nearest)(const void *job, int64_t begin, int64_t end) {
    const asz_distance_plan *plan = job;
    const asz_selection wanted = plan->wanted;
    nearest_scan search;
    search.scan.plan = plan;
    search.scan.take = keep_nearer;
    search.scan.row_bytes = 0;
    for (int64_t item = begin; item < end; item++) {
        const int64_t first = search.first_query = item % plan->items_across * plan->item_columns;
        const int queries = (int)min64(plan->columns - first, plan->item_columns);
        ptrdiff_t offset[LOOP_OPERANDS];
        choose_entry(&search.scan, item / plan->items_across, offset);
        run_scan(&search.scan, 0, plan->rows, first, queries);
        const asz_matrix distances = submatrix(plan->out, offset[DISTANCE_OUT], first, 0),
                         indices = submatrix(plan->indices, offset[DISTANCE_INDICES], first, 0);
        for (int64_t rank = 0; rank < wanted.width; rank++) {
            for (int i = 0; i < queries; i++) {
                const heap h = heap_in_row(&distances, &indices, i);
                const int64_t at = rank * plan->item_columns + i;
                heap_set(&h, rank,
                         counts_as_found(&wanted, search.distance[at])
                             ? (neighbour){search.distance[at], (int32_t)search.index[at]}
                             : no_neighbour());
            }
        }
    }
}
