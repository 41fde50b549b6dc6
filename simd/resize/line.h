/* The first pass: a stretch of the input's rows, weighted and summed down to one line of reals. */
#ifndef ASZ_SIMD_RESIZE_LINE_H
#define ASZ_SIMD_RESIZE_LINE_H

#include "resize/footprint.h"

/* A vector may be stored from any real that is in use. */
enum { RESIZE_LINE_REALS = RESIZE_LINE_BYTES(!IS_SCALAR) / (int)sizeof(real) + LANES };

/* Where a line has its pixels and channels, in reals. */
typedef struct {
    int first, pixel, channel;
} line_pitches;

/* Under LINE_ACROSS: whether a group is whole pixels with no gaps, which the line keeps so. */
INLINE bool is_one_run(const asz_resize_plan *p) {
    return !IS_SCALAR && p->group == p->channels &&
           p->input.axis[0] == p->channels * p->input.channel;
}

/* For a group of so many channels. */
INLINE line_pitches pitches_of(const asz_resize_plan *p, int channels) {
    const int size = dtype_size(p->input.dtype);
    switch (p->layout) {
    case LINE_PIXELS:
        return (line_pitches){p->input.channel < 0 ? channels - 1 : 0, (int)p->input.axis[0] / size,
                              (int)p->input.channel / size};
    case LINE_ACROSS:
        return (line_pitches){0, is_one_run(p) ? (int)p->group : whole_vectors((int)p->group), 1};
    case LINE_PLANES:
        break;
    }
    return (line_pitches){0, 1, p->line_reals / (int)p->group / LANES * LANES};
}

INLINE bool is_of_frame(const asz_resize_plan *p) { return !REAL_IS_F64 && p->frame; }

INLINE int channels_of(const asz_resize_plan *p, const asz_resize_item *item) {
    return (int)min64(p->group, p->channels - item->group * p->group);
}

/* Fills the line with `pixels` from x on, for the item's row and channels. Returns the sum of the
 * weights. A row of weight 0 is not read. The line must have started as zeros: what is not in use
 * may get other sums, but never a NaN that the input lacks. */
real KERNEL(asz_sum_line)(real *line, const asz_resize_plan *p, const asz_resize_item *item,
                          int64_t x, int pixels);
#define sum_line KERNEL(asz_sum_line)

#endif
