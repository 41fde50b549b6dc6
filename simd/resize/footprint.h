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

/* The triangle or Keys' kernel, at distances in the input's pixels. */
INLINE vreal v_filter_at(const asz_resize_axis *axis, vreal distance) {
    const vreal one = v_set(1), unit = v_set(NUMBER(axis->unit)), x = v_mul(v_abs(distance), unit),
                triangle = v_sub(one, x);
    if (axis->filter == ASZ_FILTER_LINEAR)
        return v_keep(v_lt(x, one), v_mul(triangle, unit));
    const real a = axis->antialias ? (real)-0.5 : (real)-0.75;
    const vreal inner = v_mul(triangle, v_sub(v_add(one, x), v_mul(v_mul(v_set(a + 2), x), x)));
    if (m_all(v_lt(x, one)))
        return v_mul(inner, unit);
    const vreal rest = v_sub(v_set(2), x),
                outer = v_mul(v_mul(v_mul(v_set(-a), triangle), rest), rest);
    return v_keep(v_lt(v_zero(), rest), v_mul(v_select(v_lt(x, one), inner, outer), unit));
}

INLINE real filter_at(const asz_resize_axis *axis, real distance) {
    return first_lane(v_filter_at(axis, v_set(distance)));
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
