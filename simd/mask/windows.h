/* Streams as dense windows: in place where a row allows it, and else through a small buffer. */
#ifndef ASZ_SIMD_MASK_WINDOWS_H
#define ASZ_SIMD_MASK_WINDOWS_H

#include "mask/plan.h"
#include "vec/moves.h"

enum {
    BUFFER_BYTES = IS_SCALAR ? 256 : 2048,
    /* Shorter rows are not worth a window each. */
    LONG_ROW = 32,
    BLOCK = 64
};

INLINE bool has_dense_rows(const asz_stream *stream) {
    return stream->stride == stream->size && (stream->length >= LONG_ROW || stream->rows.ndim == 0);
}

/* A mask whose rows each repeat one byte. */
INLINE bool has_uniform_rows(const asz_stream *mask) {
    return mask->stride == 0 && (mask->length >= LONG_ROW / 4 || mask->rows.ndim == 0);
}

/* The most elements that the cursor's next window can have. */
INLINE int64_t window_room(const asz_cursor *cursor) {
    return has_dense_rows(cursor->stream) ? cursor_row_left(cursor)
                                          : BUFFER_BYTES / cursor->stream->size;
}

/* The next elements, which the cursor then moves past. */
INLINE char *read_window(asz_cursor *cursor, char *buffer, int64_t count) {
    if (!has_dense_rows(cursor->stream)) {
        asz_cursor_read(cursor, buffer, count);
        return buffer;
    }
    char *window = cursor_address(cursor);
    cursor_advance(cursor, count);
    return window;
}

/* The bits of up to BLOCK bytes of mask. */
INLINE uint64_t block_bits(const char *mask, int64_t count) {
    if (count >= BLOCK)
        return nonzero_bytes(mask);
    uint64_t bits = 0;
    for (int i = 0; i < count; i++)
        bits |= (uint64_t)(mask[i] != 0) << i;
    return bits;
}

INLINE int64_t count_window(const char *mask, int64_t count) {
    int64_t trues = 0;
    for (int64_t i = 0; i < count; i += IS_SCALAR ? 1 : BLOCK)
        trues += IS_SCALAR ? mask[i] != 0 : count_bits(block_bits(mask + i, count - i));
    return trues;
}

#endif
