#include "core/sequence.h"

#include <string.h>

#include "core/compiler.h"

enum { SHORT_ROW = 16 };

void asz_sequence_init(asz_sequence *sequence, const asz_tensor *t, int ndim,
                       const int64_t *shape) {
    const bool empty = is_empty(t);
    asz_loop_init(&sequence->rows, empty ? 0 : ndim, shape);
    asz_loop_bind(&sequence->rows, 0, t, empty ? 0 : t->ndim);
    asz_loop_collapse(&sequence->rows);
    const asz_loop_dim row = asz_loop_take(&sequence->rows, sequence->rows.ndim - 1);
    sequence->data = empty ? NULL : t->data;
    sequence->size = dtype_size(t->dtype);
    sequence->length = row.size;
    sequence->stride = row.stride[0];
}

asz_tensor asz_in_memory_order(const asz_tensor *t, const asz_tensor *model) {
    enum { OF_MODEL, OF_T };
    asz_loop loop;
    asz_loop_init(&loop, model->ndim, model->shape);
    asz_loop_bind(&loop, OF_MODEL, model, model->ndim);
    asz_loop_bind(&loop, OF_T, t, t->ndim);
    asz_loop_sort(&loop, OF_MODEL);
    asz_tensor ordered = {
        .data = t->data, .dtype = t->dtype, .device = t->device, .ndim = loop.ndim};
    for (int d = 0; d < loop.ndim; d++) {
        ordered.shape[d] = loop.dim[d].size;
        ordered.stride[d] = loop.dim[d].stride[OF_T] / dtype_size(t->dtype);
    }
    return ordered;
}

asz_cursor asz_cursor_at(const asz_sequence *sequence, int64_t element) {
    if (element == 0)
        return (asz_cursor){sequence, sequence->data, 0, 0};
    ptrdiff_t offset[LOOP_OPERANDS];
    asz_loop_offsets(&sequence->rows, element / sequence->length, offset);
    return (asz_cursor){sequence, sequence->data + offset[0], element / sequence->length,
                        element % sequence->length};
}

INLINE void move_sized(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride,
                       size_t size, int64_t count) {
    int64_t i = 0;
    for (; i + 4 <= count; i += 4) {
        UNROLL
        for (int k = 0; k < 4; k++)
            memcpy(to + (i + k) * to_stride, from + (i + k) * from_stride, size);
    }
    for (; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

void asz_move_elements(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride,
                       int size, int64_t count) {
    if (to_stride == size && from_stride == size)
        memcpy(to, from, (size_t)count * (size_t)size);
    else if (size == 1)
        move_sized(to, to_stride, from, from_stride, 1, count);
    else if (size == 2)
        move_sized(to, to_stride, from, from_stride, 2, count);
    else if (size == 4)
        move_sized(to, to_stride, from, from_stride, 4, count);
    else if (size == 8)
        move_sized(to, to_stride, from, from_stride, 8, count);
    else
        move_sized(to, to_stride, from, from_stride, 16, count);
}

/* How many whole rows to take at once, column by column: several, if they are short and evenly
 * spaced. */
static int64_t rows_at_once(const asz_cursor *cursor, int64_t count) {
    const asz_sequence *sequence = cursor->sequence;
    if (sequence->length > SHORT_ROW || cursor->column != 0 || sequence->rows.ndim == 0)
        return 0;
    const int64_t in_turn = sequence->rows.dim[sequence->rows.ndim - 1].size;
    return min64(count / sequence->length, in_turn - cursor->row_index % in_turn);
}

static void move_next(asz_cursor *cursor, char *dense, int64_t count, bool reading) {
    const asz_sequence *sequence = cursor->sequence;
    const int size = sequence->size;
    for (int64_t n; count > 0; count -= n, dense += n * size) {
        const int64_t rows = rows_at_once(cursor, count);
        const bool several = rows > sequence->length;
        const ptrdiff_t stride = several ? sequence->rows.dim[sequence->rows.ndim - 1].stride[0]
                                         : sequence->stride,
                        pitch = several ? (ptrdiff_t)sequence->length * size : size;
        const int64_t runs = several ? sequence->length : 1,
                      run = several ? rows : min64(count, cursor_row_left(cursor));
        for (ptrdiff_t c = 0; c < runs; c++) {
            char *strided = cursor_address(cursor) + c * sequence->stride;
            if (reading)
                asz_move_elements(dense + c * size, pitch, strided, stride, size, run);
            else
                asz_move_elements(strided, stride, dense + c * size, pitch, size, run);
        }
        n = runs * run;
        cursor->row_index += several ? rows - 1 : 0;
        cursor_advance(cursor, several ? sequence->length : run);
    }
}

void asz_cursor_read(asz_cursor *cursor, char *to, int64_t count) {
    move_next(cursor, to, count, true);
}

void asz_cursor_write(asz_cursor *cursor, const char *from, int64_t count) {
    move_next(cursor, (char *)from, count, false);
}
