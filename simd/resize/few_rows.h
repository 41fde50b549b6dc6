/* The walk of "straight" and "ring", whose images have no depth and FEW_ROWS taps down at most. */
#ifndef ASZ_SIMD_RESIZE_FEW_ROWS_H
#define ASZ_SIMD_RESIZE_FEW_ROWS_H

#include "resize/window_band.h"

#if ISA_HAS(FEATURE_PERMUTE)
/* The input rows of one of the output's. Those of weight 0 are left out. */
typedef struct {
    int count;
    int64_t y[FEW_ROWS];
    real weight[FEW_ROWS];
} few_rows;

INLINE void find_rows(few_rows *rows, const asz_resize_axis *axis, asz_mixed position) {
    const footprint f = footprint_at(axis, position);
    if (axis->filter == ASZ_FILTER_LINEAR && axis->taps == 2 && f.count == 2 && f.offset < 0 &&
        f.offset > -1) { /* These two need no normalising. */
        *rows = (few_rows){2, {f.first, f.first + 1}, {1 + f.offset, -f.offset}};
        return;
    }
    real total = 0;
    int count = 0;
    for (int j = 0; j < f.count; j++) {
        const real weight = tap_weight(axis, &f, j);
        rows->y[count] = f.first + j;
        total += rows->weight[count] = weight;
        count += weight != 0;
    }
    const real share = 1 / total;
    for (int j = 0; j < count; j++)
        rows->weight[j] *= share;
    rows->count = count;
}

/* A band of one image and group: where it starts in the input's row 0, and in the output's next. */
typedef struct {
    const char *input;
    char *out;
    asz_mixed position;
    int64_t rows_left;
} strip;

/* Takes as many items as lie below one another, up to `most`, and weighs their band if it is new.
 */
INLINE strip take_strip(band *b, const asz_resize_plan *p, asz_resize_item *item, int64_t most) {
    if (item->band != b->index)
        weigh_band(b, p, item->band);
    const int64_t channel = item->group * p->group;
    const strip s = {pixel_of(&p->input, item->image,
                              channel + pitches_of(p, channels_together(p, p->layout)).first,
                              b->first_pixel, 0, 0),
                     pixel_of(&p->out, item->image, channel, b->first_column, item->y, item->z),
                     position_of(&p->axis[1], item->y), min64(most, p->axis[1].outputs - item->y)};
    item->y += s.rows_left - 1;
    next_resize_item(p, item);
    return s;
}

/* Finds the rows for the strip's next, and returns its place in the output. */
INLINE char *take_row(strip *s, few_rows *rows, const asz_resize_plan *p) {
    char *const out = s->out;
    find_rows(rows, &p->axis[1], s->position);
    s->position = mixed_add(s->position, p->axis[1].step, p->axis[1].denominator);
    s->out += --s->rows_left > 0 ? p->out.axis[1] : 0;
    return out;
}

INLINE const char *input_row(const strip *s, const asz_resize_plan *p, int64_t y) {
    return s->input + (ptrdiff_t)y * p->input.axis[1];
}
#endif

#endif
