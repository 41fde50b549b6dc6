/* knn's route "nearest": the one nearest of few points, as in assigning many to their clusters. The
 * plan has exchanged the two sets, so each lane is a query, and keeps its best without a branch. */
#include "distance/heap.h"
#include "distance/scan.h"

typedef struct {
    distance_scan scan;
    int64_t first_query;
    real distance[NEAREST_ITEM_QUERIES], index[NEAREST_ITEM_QUERIES];
} nearest_scan;

/* Points come in order, so the first of equals stays. NaN loses to any number. */
static void keep_nearer(distance_scan *scan, const sum_row *row) {
    nearest_scan *search = (nearest_scan *)scan;
    real *const distance = search->distance + (row->column - search->first_query),
                *const index = search->index + (row->column - search->first_query);
    finish_distances(scan, row, row->sums);
    for (int i = 0; i < row->count; i += LANES) {
        const vreal found = v_load(row->sums + i), best = v_load(distance + i);
        const vmask nearer = m_and(v_eq(found, found), m_not(is_no_farther(best, found)));
        v_store(distance + i, v_select(nearer, found, best));
        v_store(index + i, v_select(nearer, v_set((real)row->row), v_load(index + i)));
    }
}

void KERNEL(asz_knn_nearest)(const void *job, int64_t begin, int64_t end) {
    const asz_distance_plan *plan = job;
    nearest_scan search;
    search.scan.plan = plan;
    search.scan.take = keep_nearer;
    search.scan.row_bytes = 0;
    for (int64_t item = begin; item < end; item++) {
        const int64_t first = search.first_query = item % plan->items_across * NEAREST_ITEM_QUERIES;
        const int queries = (int)min64(plan->columns - first, NEAREST_ITEM_QUERIES);
        ptrdiff_t offset[LOOP_OPERANDS];
        choose_entry(&search.scan, item / plan->items_across, offset);
        for (int i = 0; i < NEAREST_ITEM_QUERIES; i += LANES) {
            v_store(search.distance + i, v_set((real)NAN));
            v_store(search.index + i, v_zero());
        }
        run_scan(&search.scan, 0, plan->rows, first, queries);
        const asz_matrix distances = submatrix(plan->out, offset[DISTANCE_OUT], first, 0),
                         indices = submatrix(plan->indices, offset[DISTANCE_INDICES], first, 0);
        const asz_selection wanted = plan->wanted;
        for (int i = 0; i < queries; i++) {
            const heap h = heap_in_row(&distances, &indices, i);
            heap_set(&h, 0,
                     counts_as_found(&wanted, search.distance[i])
                         ? (neighbour){search.distance[i], (int64_t)search.index[i]}
                         : no_neighbour());
        }
    }
}
