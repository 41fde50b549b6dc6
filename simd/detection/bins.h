/* RoI align is separable: on each axis a bin has a list of pixels and weights, which serves all
 * channels. A table holds the lists of a few neighbouring bins, or a piece of one that is too long
 * for it. No weight is 0, and a bin's pixels rise. */
#ifndef ASZ_SIMD_DETECTION_BINS_H
#define ASZ_SIMD_DETECTION_BINS_H

#include "detection/box.h"

enum { MOST_TABLE_BINS = 16 };

/* The same for all instruction sets and reals. */
typedef struct {
    ptrdiff_t *offset;
    void *weight; /* in the channels' arithmetic */
    int room, most_bins, axis;
    int64_t box, first_bin, end_bin;   /* It holds the first bins of this range. */
    int64_t first_sample, next_sample; /* where a piece starts, and the next one; else 0 */
    int bins, start[MOST_TABLE_BINS + 1];
} bin_table;

/* Fills the table from its first bin and its first sample on. */
typedef void list_fn(const asz_roi_plan *plan, bin_table *table);
list_fn KERNEL(asz_list_bins), KERNEL_NAME(asz_list_bins, scalar, f64);

INLINE void list_bins(const asz_roi_plan *plan, bin_table *table) {
    if (!REAL_IS_F64 && needs_f64(plan, table->box))
        KERNEL_NAME(asz_list_bins, scalar, f64)(plan, table);
    else
        KERNEL(asz_list_bins)(plan, table);
}

/* An empty table, before the bins [first, end) of a box. */
INLINE void start_bins(bin_table *table, int64_t box, int64_t first, int64_t end) {
    table->box = box;
    table->first_bin = first;
    table->end_bin = end;
    table->bins = 0;
}

INLINE bool next_bins(const asz_roi_plan *plan, bin_table *table) {
    table->first_bin += table->bins;
    if (table->first_bin == table->end_bin)
        return false;
    table->first_sample = 0;
    list_bins(plan, table);
    return true;
}

INLINE bool is_in_pieces(const bin_table *table) {
    return table->first_sample > 0 || table->next_sample > 0;
}

/* After the last piece it is false, and the table is back at the first. */
INLINE bool next_piece(const asz_roi_plan *plan, bin_table *table) {
    if (!is_in_pieces(table))
        return false;
    table->first_sample = table->next_sample;
    list_bins(plan, table);
    return table->first_sample > 0;
}

#endif
