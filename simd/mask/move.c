/* One part of a masked move, window by window. */
#include "mask/dense.h"

INLINE int64_t move_sized(asz_mask_move move, int size, const dense_move *window) {
    switch (size) {
    case 1:
        return move_dense(move, 1, window);
    case 2:
        return move_dense(move, 2, window);
    case 4:
        return move_dense(move, 4, window);
    case 8:
        return move_dense(move, 8, window);
    default:
        return move_dense(move, 16, window);
    }
}

/* A window without a mask has all its positions alike: `uniform`. */
static int64_t move_window(asz_mask_move move, int size, const dense_move *w, bool uniform) {
    const size_t bytes = (size_t)w->count * (size_t)size;
    if (w->mask)
        return move == MOVE_SCATTER  ? move_sized(MOVE_SCATTER, size, w)
               : move == MOVE_SELECT ? move_sized(MOVE_SELECT, size, w)
                                     : move_sized(MOVE_FILL, size, w);
    if (!uniform && w->kept != w->spread)
        memcpy(w->spread, w->kept, bytes);
    else if (uniform && move != MOVE_FILL)
        memcpy(move == MOVE_SELECT ? w->compact : w->spread,
               move == MOVE_SELECT ? w->spread : w->compact, bytes);
    else if (uniform) {
        size_t at = 0;
        for (; bytes - at >= BLOCK; at += BLOCK)
            memcpy(w->spread + at, w->compact, BLOCK);
        memcpy(w->spread + at, w->compact, bytes - at);
    }
    return uniform ? w->count : 0;
}

typedef struct {
    const asz_mask_plan *plan;
    asz_cursor mask, spread, other;
    int64_t trues_left; /* in the part */
    VEC_ALIGNED char mask_buffer[BUFFER_BYTES], spread_buffer[BUFFER_BYTES],
        other_buffer[BUFFER_BYTES], values[BLOCK];
} mover;

/* The compact side is used in place if the rest of its row can serve the whole window. */
static bool compact_is_in_place(const mover *m, int64_t count) {
    return has_dense_rows(m->other.stream) &&
           cursor_row_left(&m->other) >= min64(count, m->trues_left);
}

static void move_compact(mover *m, dense_move *w, bool uniform) {
    const asz_mask_move move = m->plan->move;
    const int size = m->plan->spread.size;
    if (compact_is_in_place(m, w->count)) {
        w->compact = cursor_address(&m->other);
        w->room = min64(cursor_row_left(&m->other), m->trues_left);
        const int64_t trues = move_window(move, size, w, uniform);
        cursor_advance(&m->other, trues);
        m->trues_left -= trues;
        return;
    }
    w->compact = m->other_buffer;
    w->room = w->mask ? count_window(w->mask, w->count) : uniform ? w->count : 0;
    if (move == MOVE_SCATTER)
        asz_cursor_read(&m->other, w->compact, w->room);
    move_window(move, size, w, uniform);
    if (move == MOVE_SELECT)
        asz_cursor_write(&m->other, w->compact, w->room);
    m->trues_left -= w->room;
}

/* Moves the next window of at most `most` positions, and returns its length. */
static int64_t move_next(mover *m, int64_t most) {
    const asz_mask_plan *plan = m->plan;
    const bool filling = plan->move == MOVE_FILL, by_rows = has_uniform_rows(&plan->mask);
    int64_t count = min64(min64(most, window_room(&m->spread)),
                          by_rows ? cursor_row_left(&m->mask) : window_room(&m->mask));
    if (filling && plan->other.data)
        count = min64(count, window_room(&m->other));
    else if (!filling && !compact_is_in_place(m, count))
        count = min64(count, BUFFER_BYTES / plan->spread.size);

    const bool uniform = by_rows && *cursor_address(&m->mask);
    dense_move w = {.count = count,
                    .mask = by_rows ? NULL : read_window(&m->mask, m->mask_buffer, count)};
    if (by_rows)
        cursor_advance(&m->mask, count);
    asz_cursor back = m->spread;
    w.kept = w.spread = read_window(&m->spread, m->spread_buffer, count);
    if (filling) {
        w.kept = plan->other.data ? read_window(&m->other, m->other_buffer, count) : w.kept;
        w.compact = m->values;
        move_window(MOVE_FILL, plan->spread.size, &w, uniform);
    } else {
        move_compact(m, &w, uniform);
    }
    if (plan->move != MOVE_SELECT && w.spread == m->spread_buffer)
        asz_cursor_write(&back, w.spread, count);
    return count;
}

void KERNEL(asz_move_parts)(const void *job, int64_t begin, int64_t end) {
    const asz_mask_plan *plan = job;
    const bool filling = plan->move == MOVE_FILL;
    int64_t position = part_start(plan->positions, begin, plan->parts);
    const int64_t last = part_start(plan->positions, end, plan->parts);

    mover m;
    m.plan = plan;
    m.mask = asz_cursor_at(&plan->mask, position);
    m.spread = asz_cursor_at(&plan->spread, position);
    if (plan->other.data)
        m.other = asz_cursor_at(&plan->other, filling ? position : plan->counts[begin]);
    m.trues_left = filling ? INT64_MAX : plan->counts[end] - plan->counts[begin];
    if (filling)
        asz_move_elements(m.values, plan->spread.size, plan->value, 0, plan->spread.size,
                          BLOCK / plan->spread.size);
    while (position < last && m.trues_left > 0)
        position += move_next(&m, last - position);
}
