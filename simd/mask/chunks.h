/* Sequences as dense chunks: in place where a row allows it, and else through a small buffer. */
#ifndef ASZ_SIMD_MASK_CHUNKS_H
#define ASZ_SIMD_MASK_CHUNKS_H

#include "mask/plan.h"
#include "vec/moves.h"

enum {
    BUFFER_BYTES = IS_SCALAR ? 256 : 2048,
    /* Shorter rows are not worth a chunk each. */
    LONG_ROW = 32,
    /* The same with vectors, for rows that end in a partial word, which goes by elements. */
    LONG_RAGGED_BYTES = 512,
    /* The same for rows of a mask that repeat one byte. */
    LONG_UNIFORM_ROW = 8,
    WORD_BITS = 64
};

INLINE bool has_long_rows(const asz_sequence *sequence) {
    const int64_t length = sequence->length;
    if (IS_SCALAR)
        return length >= LONG_ROW;
    return length % WORD_BITS == 0 ||
           min64(length, LONG_RAGGED_BYTES) * sequence->size >= LONG_RAGGED_BYTES;
}

INLINE bool has_dense_rows(const asz_sequence *sequence) {
    return sequence->stride == sequence->size &&
           (sequence->rows.ndim == 0 || has_long_rows(sequence));
}

/* A mask whose rows each repeat one byte. */
INLINE bool has_uniform_rows(const asz_sequence *mask) {
    return mask->stride == 0 && (mask->length >= LONG_UNIFORM_ROW || mask->rows.ndim == 0);
}

/* The most elements that the cursor's next chunk can have. */
INLINE int64_t chunk_room(const asz_cursor *cursor) {
    return has_dense_rows(cursor->sequence) ? cursor_row_left(cursor)
                                            : BUFFER_BYTES / cursor->sequence->size;
}

/* The next elements, which the cursor then moves past. */
INLINE char *read_chunk(asz_cursor *cursor, char *buffer, int64_t count) {
    if (!has_dense_rows(cursor->sequence)) {
        asz_cursor_read(cursor, buffer, count);
        return buffer;
    }
    char *chunk = cursor_address(cursor);
    cursor_advance(cursor, count);
    return chunk;
}

/* The bits of up to WORD_BITS bytes of mask. */
INLINE uint64_t mask_word(const char *mask, int64_t count) {
    if (count >= WORD_BITS)
        return nonzero_bytes(mask);
    uint64_t bits = 0;
    for (int i = 0; i < count; i++)
        bits |= (uint64_t)(mask[i] != 0) << i;
    return bits;
}

INLINE int64_t count_chunk(const char *mask, int64_t count) {
    int64_t trues = 0;
    for (int64_t i = 0; i < count; i += IS_SCALAR ? 1 : WORD_BITS)
        trues += IS_SCALAR ? mask[i] != 0 : count_bits(mask_word(mask + i, count - i));
    return trues;
}

#endif
