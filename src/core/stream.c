#include "core/stream.h"

#include <string.h>

#include "core/compiler.h"

void asz_stream_init(asz_stream *stream, const asz_tensor *t, int ndim, const int64_t *shape) {
    const bool empty = shape_count(t->ndim, t->shape) == 0;
    asz_loop_init(&stream->rows, empty ? 0 : ndim, shape);
    asz_loop_bind(&stream->rows, 0, t, empty ? 0 : t->ndim);
    asz_loop_collapse(&stream->rows);
    const asz_loop_dim row = asz_loop_take(&stream->rows, stream->rows.ndim - 1);
    stream->data = empty ? NULL : t->data;
    stream->size = dtype_size(t->dtype);
    stream->length = row.size;
    stream->stride = row.stride[0];
}

asz_tensor asz_in_memory_order(const asz_tensor *t, const asz_tensor *model) {
    int order[ASZ_MAX_DIMS];
    for (int d = 0; d < model->ndim; d++) {
        int at = d;
        for (; at > 0 && magnitude(model->stride[order[at - 1]]) < magnitude(model->stride[d]);
             at--)
            order[at] = order[at - 1];
        order[at] = d;
    }
    const asz_tensor whole = asz_expand(t, model->ndim, model->shape);
    return asz_permute(&whole, order);
}

asz_cursor asz_cursor_at(const asz_stream *stream, int64_t element) {
    if (element == 0)
        return (asz_cursor){stream, stream->data, 0, 0};
    ptrdiff_t offset[LOOP_OPERANDS];
    asz_loop_offsets(&stream->rows, element / stream->length, offset);
    return (asz_cursor){stream, stream->data + offset[0], element / stream->length,
                        element % stream->length};
}

INLINE void move_sized(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride,
                       size_t size, int64_t count) {
    for (int64_t i = 0; i < count; i++)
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

void asz_cursor_read(asz_cursor *cursor, char *to, int64_t count) {
    const int size = cursor->stream->size;
    for (int64_t n; count > 0; count -= n, to += n * size) {
        n = min64(count, cursor_row_left(cursor));
        asz_move_elements(to, size, cursor_address(cursor), cursor->stream->stride, size, n);
        cursor_advance(cursor, n);
    }
}

void asz_cursor_write(asz_cursor *cursor, const char *from, int64_t count) {
    const int size = cursor->stream->size;
    for (int64_t n; count > 0; count -= n, from += n * size) {
        n = min64(count, cursor_row_left(cursor));
        asz_move_elements(cursor_address(cursor), cursor->stream->stride, from, size, size, n);
        cursor_advance(cursor, n);
    }
}
