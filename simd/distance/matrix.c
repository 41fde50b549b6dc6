/* cdist and pdist: each row of a scan goes to its place in the output. */
#include "distance/pair_index.h"
#include "distance/scan.h"

typedef struct {
    distance_scan scan;
    asz_matrix out;
} matrix_scan;

static void store_distances(distance_scan *scan, const sum_row *row) {
    const asz_matrix *out = &((matrix_scan *)scan)->out;
    const bool condensed = scan->plan->condensed;
    const int skipped =
        condensed ? (int)min64(max64(row->row + 1 - row->column, 0), row->count) : 0;
    if (skipped == row->count)
        return;
    char *to =
        out->data +
        (condensed ? pair_index(scan->plan->rows, row->row, row->column + skipped) * out->column
                   : row->row * out->row + row->column * out->column);
    const size_t next_row =
        condensed ? (size_t)(scan->plan->rows - row->row) * sizeof(real) : (size_t)out->row;
    scan->row_bytes = scan->plan->rows > MR ? next_row : 0;
    if (skipped == 0 && out->column == REAL_SIZE) {
        finish_distances(scan, row, (real *)to);
        return;
    }
    finish_distances(scan, row, row->sums);
    store_row(REAL_DTYPE, to, out->column, row->sums + skipped, row->count - skipped);
}

void KERNEL(asz_distance_items)(const void *job, int64_t begin, int64_t end) {
    const asz_distance_plan *plan = job;
    matrix_scan item;
    item.scan.plan = plan;
    item.scan.take = store_distances;
    for (int64_t index = begin; index < end; index++) {
        const int64_t band = index / plan->items_across;
        const int64_t top = band % plan->items_down * plan->item_rows,
                      left = index % plan->items_across * plan->item_columns;
        const int64_t columns = min64(plan->columns - left, plan->item_columns);
        const int64_t bottom = min64(top + min64(plan->rows - top, plan->item_rows),
                                     plan->condensed ? left + columns - 1 : plan->rows);
        ptrdiff_t offset[LOOP_OPERANDS];
        choose_entry(&item.scan, band / plan->items_down, offset);
        item.out = submatrix(plan->out, offset[DISTANCE_OUT], 0, 0);
        run_scan(&item.scan, top, bottom - top, left, columns);
    }
}
