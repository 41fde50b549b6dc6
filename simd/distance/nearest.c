/* knn's route "nearest": a few nearest of few points, as in assigning many to their clusters. The
 * plan has exchanged the two sets, so each row of the scan is a point, and each lane a query. */
#include "distance/lane_lists.h"

typedef struct {
    distance_scan scan;
    int64_t first_query;
    lane_lists lists;
} nearest_scan;

static void keep_nearer(distance_scan *scan, const sum_row *row) {
    const nearest_scan *search = (nearest_scan *)scan;
    const lane_lists lists = search->lists;
    finish_distances(scan, row, row->sums);
    for (int i = 0; i < row->count; i += LANES)
        enlist(&lists, (ptrdiff_t)(row->column - search->first_query) + i, v_load(row->sums + i),
               row->row);
}

void KERNEL(asz_knn_nearest)(const void *job, int64_t begin, int64_t end) {
    const asz_distance_plan *plan = job;
    VEC_ALIGNED real distance[NEAREST_PLACES], index[NEAREST_PLACES];
    nearest_scan search;
    search.scan.plan = plan;
    search.scan.take = keep_nearer;
    search.scan.row_bytes = 0;
    search.lists =
        (lane_lists){distance, index, (ptrdiff_t)plan->item_columns, (ptrdiff_t)plan->wanted.width};
    for (int64_t item = begin; item < end; item++) {
        const int64_t first = search.first_query = item % plan->items_across * plan->item_columns;
        const int queries = (int)min64(plan->columns - first, plan->item_columns);
        ptrdiff_t offset[LOOP_OPERANDS];
        choose_entry(&search.scan, item / plan->items_across, offset);
        run_scan(&search.scan, 0, plan->rows, first, queries);
        write_lists(&search.lists, plan, offset, first, queries);
    }
}
