/* A tensor's elements in row-major order, as rows that are as long as its strides allow. */
#ifndef ASZ_CORE_SEQUENCE_H
#define ASZ_CORE_SEQUENCE_H

#include "core/extent.h"
#include "core/loop.h"

typedef struct asz_sequence {
    char *data; /* NULL for an empty tensor */
    int size;   /* of an element */
    int64_t length;
    ptrdiff_t stride; /* within a row */
    asz_loop rows;
} asz_sequence;

/* Of a checked tensor, broadcast to a shape that has elements unless the tensor is empty. */
void asz_sequence_init(asz_sequence *sequence, const asz_tensor *t, int ndim, const int64_t *shape);

/* t broadcast to model's shape, with the dimensions in the order of model's strides, longest first.
 * For work to which order means nothing. Neither may be empty. */
asz_tensor asz_in_memory_order(const asz_tensor *t, const asz_tensor *model);

typedef struct asz_cursor {
    const asz_sequence *sequence;
    char *row;
    int64_t row_index, column;
} asz_cursor;

/* A cursor may stand at the sequence's end, but nothing can be read there. */
asz_cursor asz_cursor_at(const asz_sequence *sequence, int64_t element);

static inline char *cursor_address(const asz_cursor *cursor) {
    return cursor->row + cursor->column * cursor->sequence->stride;
}
static inline int64_t cursor_row_left(const asz_cursor *cursor) {
    return cursor->sequence->length - cursor->column;
}

/* Moves on by at most what is left of the row. */
static inline void cursor_advance(asz_cursor *cursor, int64_t count) {
    cursor->column += count;
    if (cursor->column < cursor->sequence->length)
        return;
    const asz_loop *rows = &cursor->sequence->rows;
    ptrdiff_t offset[LOOP_OPERANDS];
    if (++cursor->row_index < (rows->ndim == 1 ? rows->dim[0].size : 0))
        offset[0] = (ptrdiff_t)(cursor->row_index * rows->dim[0].stride[0]);
    else
        asz_loop_offsets(rows, cursor->row_index, offset);
    cursor->row = cursor->sequence->data + offset[0];
    cursor->column = 0;
}

/* Copies the next elements to dense memory, or from it, and moves past them. */
void asz_cursor_read(asz_cursor *cursor, char *to, int64_t count);
void asz_cursor_write(asz_cursor *cursor, const char *from, int64_t count);

/* Copies strided elements of 1, 2, 4, 8 or 16 bytes. */
void asz_move_elements(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride,
                       int size, int64_t count);

#endif
