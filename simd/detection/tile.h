/* RoI align works on a tile: one row of a table's bins, in a band of channels. Between it and the
 * image there are two ways.
 *
 *   across  Vectors run along each tap's channels.
 *   runs    They run along the image's rows. A *run* is a vector of columns: the bin's rows are
 *           summed there, and the sums turned so that a column's channels make vectors. */
#ifndef ASZ_SIMD_DETECTION_TILE_H
#define ASZ_SIMD_DETECTION_TILE_H

#include "detection/bins.h"
#include "detection/channels.h"

enum { TILE_BINS = 8, BAND = VECTORS * LANES, TABLE_TAPS = IS_SCALAR ? 32 : 128 };

typedef real band[BAND];

typedef struct {
    bin_table columns, rows;
    ptrdiff_t offset[2][TABLE_TAPS];
    real weight[2][TABLE_TAPS];
} box_tables;

INLINE void open_tables(box_tables *t) {
    t->columns = (bin_table){t->offset[0], t->weight[0], TABLE_TAPS, TILE_BINS, .axis = 0};
    t->rows = (bin_table){t->offset[1], t->weight[1], TABLE_TAPS, TILE_BINS, .axis = 1};
}

INLINE tap_list taps_of_bin(const bin_table *table, int bin) {
    const int first = table->start[bin];
    return (tap_list){table->offset + first, (const real *)table->weight + first,
                      table->start[bin + 1] - first, 1};
}

typedef struct {
    const asz_roi_plan *plan;
    const bin_table *columns;
    tap_list rows;
    char *pixels; /* the band's first channel in the box's image */
    int channels;
} tile_taps;

/* What an item reads. */
typedef struct {
    int64_t image, first_channel, end_channel;
} box_strip;

/* Takes the table of columns through as many of its bins as suit windows, for the rows' bins. */
void KERNEL(asz_align_in_windows)(const asz_roi_plan *plan, box_tables *t, const box_strip *strip);

INLINE char *pixels_of(const asz_roi_plan *plan, int64_t image, int64_t channel) {
    return plan->image.data + (image * plan->image.batch + channel * plan->image.channel);
}

/* Where a tile starts among the bins. */
INLINE char *bins_of(const asz_roi_plan *plan, const box_tables *t, int row, int64_t channel) {
    const asz_field *bins = &plan->bins;
    return bins->data +
           (t->rows.box * bins->batch + channel * bins->channel +
            (t->rows.first_bin + row) * bins->axis[1] + t->columns.first_bin * bins->axis[0]);
}

/* Whether four bins of a vector of channels move at once, and are turned on the way. */
INLINE bool moves_in_fours(const asz_field *bins, int count) {
    return !IS_SCALAR && bins->dtype == REAL_DTYPE && bins->axis[0] == REAL_SIZE && count >= 4;
}

/* For whole vectors of channels. */
INLINE void add_to_band(real *sums, real weight, const real *terms, int channels) {
    UNROLL
    for (int c = 0; c < BAND; c += LANES)
        if (c < channels)
            v_store(sums + c, v_fma(v_load(terms + c), v_set(weight), v_load(sums + c)));
}

/* A walk over the taps of a table of columns, run by run. */
typedef struct {
    const bin_table *columns;
    int width;                  /* of a run */
    ptrdiff_t size, last_start; /* of an element, and of a run that ends with the row, in bytes */
    ptrdiff_t start;
    int tap, bin;
} run_walk;

INLINE run_walk runs_of(const asz_roi_plan *plan, const bin_table *columns, asz_dtype dtype,
                        int width) {
    const ptrdiff_t size = dtype_size(dtype);
    return (run_walk){columns, width, size,
                      .last_start = (ptrdiff_t)max64(plan->size[0] - width, 0) * size};
}

INLINE bool has_tap(const run_walk *walk) {
    return walk->tap < walk->columns->start[walk->columns->bins];
}

INLINE bool next_run(run_walk *walk) {
    if (!has_tap(walk))
        return false;
    walk->start = (ptrdiff_t)min64(walk->columns->offset[walk->tap], walk->last_start);
    return true;
}

typedef struct {
    int bin, column; /* in the run */
    real weight;
} run_tap;

INLINE bool next_in_run(run_walk *walk, run_tap *tap) {
    if (!has_tap(walk))
        return false;
    const size_t column =
        (size_t)(walk->columns->offset[walk->tap] - walk->start) / (size_t)walk->size;
    if (column >= (size_t)walk->width)
        return false;
    while (walk->tap >= walk->columns->start[walk->bin + 1])
        walk->bin++;
    *tap = (run_tap){walk->bin, (int)column, ((const real *)walk->columns->weight)[walk->tap++]};
    return true;
}

#endif
