/* One part of a masked move, chunk by chunk. */
#include "mask/bands.h"

/* A chunk without a mask has all its positions alike: `uniform`. */
static int64_t move_chunk(asz_mask_move move, int size, const dense_move *c, bool uniform) {
    const size_t bytes = (size_t)c->count * (size_t)size;
    if (c->mask)
        return move_masked_chunk(move, size, c);
    if (!uniform && c->kept != c->spread)
        memcpy(c->spread, c->kept, bytes);
    else if (uniform && move != MOVE_FILL)
        memcpy(move == MOVE_SELECT ? c->other : c->spread,
               move == MOVE_SELECT ? c->spread : c->other, bytes);
    else if (uniform) {
        size_t at = 0;
        for (; bytes - at >= WORD_BITS; at += WORD_BITS)
            memcpy(c->spread + at, c->other, WORD_BITS);
        memcpy(c->spread + at, c->other, bytes - at);
    }
    return uniform ? c->count : 0;
}

typedef struct {
    const asz_mask_plan *plan;
    asz_cursor mask, spread, other;
    int64_t trues_left; /* in the part */
    VEC_ALIGNED char mask_buffer[BUFFER_BYTES], spread_buffer[BUFFER_BYTES],
        other_buffer[BUFFER_BYTES], values[WORD_BITS];
} mover;

/* The compact side is used in place if the rest of its row can serve the whole chunk. */
INLINE bool compact_is_in_place(const mover *m, int64_t count) {
    return has_dense_rows(m->other.sequence) &&
           cursor_row_left(&m->other) >= min64(count, m->trues_left);
}

INLINE void move_compact(mover *m, dense_move *c, bool uniform) {
    const asz_mask_move move = m->plan->move;
    const int size = m->plan->spread.size;
    if (compact_is_in_place(m, c->count)) {
        c->other = cursor_address(&m->other);
        c->room = min64(cursor_row_left(&m->other), m->trues_left);
        const int64_t trues = move_chunk(move, size, c, uniform);
        cursor_advance(&m->other, trues);
        m->trues_left -= trues;
        return;
    }
    c->other = m->other_buffer;
    c->room = c->mask ? count_chunk(c->mask, c->count) : uniform ? c->count : 0;
    if (move == MOVE_SCATTER)
        asz_cursor_read(&m->other, c->other, c->room);
    move_chunk(move, size, c, uniform);
    if (move == MOVE_SELECT)
        asz_cursor_write(&m->other, c->other, c->room);
    m->trues_left -= c->room;
}

INLINE bool moves_by_bands(const mover *m) {
    const asz_mask_plan *plan = m->plan;
    return !IS_SCALAR && is_compacting(plan->move) &&
           magnitude(plan->spread.stride) >= LINE_BYTES && plan->spread.length >= WORD_BITS &&
           has_dense_rows(&plan->mask) && has_dense_rows(&plan->other) &&
           cursor_row_left(&m->other) >= m->trues_left;
}

static NOINLINE int64_t move_next_band(mover *m, int64_t most) {
    const asz_sequence *spread = &m->plan->spread;
    const asz_loop_dim down =
        spread->rows.ndim ? spread->rows.dim[spread->rows.ndim - 1] : (asz_loop_dim){.size = 1};
    most = min64(most, cursor_row_left(&m->mask));
    const int64_t count = min64(most, cursor_row_left(&m->spread));
    const int rows =
        count < spread->length
            ? 1
            : (int)min64(min64(most / count, min64(LINE_BYTES / spread->size, MOST_ROWS)),
                         down.size - m->spread.row_index % down.size);
    band b = {.move = m->plan->move,
              .size = spread->size,
              .rows = rows,
              .count = count,
              .spread = cursor_address(&m->spread),
              .pitch = down.stride[0],
              .stride = spread->stride,
              .mask = cursor_address(&m->mask)};
    int64_t trues = 0;
    for (int r = 0; r < rows; r++) {
        b.next[r] = cursor_address(&m->other) + trues * b.size;
        trues += count_chunk(b.mask + r * count, count);
        b.end[r] = cursor_address(&m->other) + trues * b.size;
        cursor_advance(&m->spread, count);
    }
    move_band(&b, trues);
    cursor_advance(&m->mask, rows * count);
    cursor_advance(&m->other, trues);
    m->trues_left -= trues;
    return rows * count;
}

/* Moves the next chunk of at most `most` positions, and returns its length. */
static int64_t move_next(mover *m, int64_t most) {
    const asz_mask_plan *plan = m->plan;
    const bool compacting = is_compacting(plan->move), by_rows = has_uniform_rows(&plan->mask);
    int64_t count = min64(min64(most, chunk_room(&m->spread)),
                          by_rows ? cursor_row_left(&m->mask) : chunk_room(&m->mask));
    if (!compacting && plan->other.data)
        count = min64(count, chunk_room(&m->other));
    else if (compacting && !compact_is_in_place(m, count))
        count = min64(count, BUFFER_BYTES / plan->spread.size);

    const bool uniform = by_rows && *cursor_address(&m->mask);
    dense_move c = {.count = count,
                    .mask = by_rows ? NULL : read_chunk(&m->mask, m->mask_buffer, count)};
    if (by_rows)
        cursor_advance(&m->mask, count);
    asz_cursor back = m->spread;
    c.kept = c.spread = read_chunk(&m->spread, m->spread_buffer, count);
    if (compacting) {
        move_compact(m, &c, uniform);
    } else {
        char *const other =
            plan->other.data ? read_chunk(&m->other, m->other_buffer, count) : c.spread;
        c.kept = plan->move == MOVE_FILL ? other : c.spread;
        c.other = plan->move == MOVE_FILL ? m->values : other;
        move_chunk(plan->move, plan->spread.size, &c, uniform);
    }
    if (plan->move != MOVE_SELECT && c.spread == m->spread_buffer)
        asz_cursor_write(&back, c.spread, count);
    return count;
}

void KERNEL(asz_move_parts)(const void *job, int64_t begin, int64_t end) {
    const asz_mask_plan *plan = job;
    const bool compacting = is_compacting(plan->move);
    int64_t position = part_start(plan->positions, begin, plan->parts);
    const int64_t last = part_start(plan->positions, end, plan->parts);

    mover m;
    m.plan = plan;
    m.mask = asz_cursor_at(&plan->mask, position);
    m.spread = asz_cursor_at(&plan->spread, position);
    if (plan->other.data)
        m.other = asz_cursor_at(&plan->other, compacting ? plan->counts[begin] : position);
    m.trues_left = compacting ? plan->counts[end] - plan->counts[begin] : INT64_MAX;
    if (plan->move == MOVE_FILL)
        asz_move_elements(m.values, plan->spread.size, plan->value, 0, plan->spread.size,
                          WORD_BITS / plan->spread.size);
    while (position < last && m.trues_left > 0)
        position += moves_by_bands(&m) ? move_next_band(&m, last - position)
                                       : move_next(&m, last - position);
}
