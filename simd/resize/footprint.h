/* The taps of one output on one axis, and their weights. The GPU shares this. */
#ifndef ASZ_SIMD_RESIZE_FOOTPRINT_H
#define ASZ_SIMD_RESIZE_FOOTPRINT_H

#include "resize/plan.h"
#include "vec/vec.h"

/* All of them lie inside the input. Their weights are to be divided by their sum. */
typedef struct {
    int64_t first, count;
    real offset; /* of the first from the output's position */
    /* What the first and the last get from the taps outside; for area, their whole weights. */
    real head, tail;
} footprint;

/* The triangle or Keys' kernel, at a distance in the input's pixels. */
INLINE real filter_at(const asz_resize_axis *axis, real distance) {
    const real unit = NUMBER(axis->unit), x = REAL_MATH(fabs)(distance) * unit;
    if (axis->filter == ASZ_FILTER_LINEAR)
        return x < 1 ? (1 - x) * unit : 0;
    const real a = axis->antialias ? (real)-0.5 : (real)-0.75;
    if (x < 1)
        return (1 - x) * (1 + x - (a + 2) * x * x) * unit;
    return x < 2 ? a * (x - 1) * (x - 2) * (x - 2) * unit : 0;
}

INLINE footprint footprint_at(const asz_resize_axis *axis, asz_mixed position) {
    footprint f = {position.whole, 1, 0, 1, 1};
    if (axis->filter == ASZ_FILTER_NEAREST)
        return f;
    if (axis->filter == ASZ_FILTER_AREA) {
        const asz_mixed end = mixed_add(position, axis->step, axis->denominator);
        f.count = end.whole + (end.rest > 0) - f.first;
        if (f.count > 1) {
            f.head = (real)(axis->denominator - position.rest) * NUMBER(axis->unit);
            f.tail = (real)(end.rest > 0 ? end.rest : axis->denominator) * NUMBER(axis->unit);
        }
        return f;
    }
    const real fraction = (real)position.rest / (real)axis->denominator;
    const int64_t start = position.whole - axis->before, end = start + axis->taps;
    f.first = max64(start, 0);
    f.count = min64(end, axis->inputs) - f.first;
    f.offset = (real)(f.first - position.whole) - fraction;
    f.head = f.tail = 0;
    if (f.count < axis->taps && !axis->antialias) {
        for (int64_t j = start; j < 0; j++)
            f.head += filter_at(axis, (real)(j - position.whole) - fraction);
        for (int64_t j = axis->inputs; j < end; j++)
            f.tail += filter_at(axis, (real)(j - position.whole) - fraction);
    }
    return f;
}

INLINE real tap_weight(const asz_resize_axis *axis, const footprint *f, int64_t tap) {
    const bool is_first = tap == 0, is_last = tap == f->count - 1;
    if (axis->filter == ASZ_FILTER_NEAREST || axis->filter == ASZ_FILTER_AREA)
        return is_first  ? f->head
               : is_last ? f->tail
                         : (real)axis->denominator * NUMBER(axis->unit);
    return filter_at(axis, (real)tap + f->offset) + (is_first ? f->head : 0) +
           (is_last ? f->tail : 0);
}

#endif
