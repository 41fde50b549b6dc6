/* Scatter and select where each element of a row is on a cache line of its own, as in a transposed
 * tensor. The rows that share those lines go together, each with its own run of the compact side.
 */
#ifndef ASZ_SIMD_MASK_BANDS_H
#define ASZ_SIMD_MASK_BANDS_H

#include "mask/dense.h"

enum { MOST_ROWS = 32 };

typedef struct {
    asz_mask_move move;
    int size, rows;
    int64_t count; /* of a row */
    char *spread;
    ptrdiff_t pitch, stride;
    const char *mask;
    char *next[MOST_ROWS], *end[MOST_ROWS];
} band;

INLINE void move_trues(band *b, size_t size, bool selects) {
    const ptrdiff_t stride = b->stride;
    for (int64_t i = 0; i < b->count; i += WORD_BITS) {
        for (int r = 0; r < b->rows; r++) {
            char *const row = b->spread + r * b->pitch + i * stride, *next = b->next[r];
            for (uint64_t bits = mask_word(b->mask + r * b->count + i, b->count - i); bits;
                 bits &= bits - 1, next += size) {
                char *const element = row + lowest_bit(bits) * stride;
                memcpy(selects ? next : element, selects ? element : next, size);
            }
            b->next[r] = next;
        }
    }
}

INLINE void move_column(const band *b, char *to, ptrdiff_t to_pitch, const char *from,
                        ptrdiff_t from_pitch) {
    enum { WORDS = LINE_BYTES / 4 };
    if (b->size != 4 || b->rows != WORDS) {
        asz_move_elements(to, to_pitch, from, from_pitch, b->size, b->rows);
        return;
    }
    UNROLL
    for (ptrdiff_t r = 0; r < WORDS; r++)
        memcpy(to + r * to_pitch, from + r * from_pitch, 4);
}

/* A word of each row at a time, made dense. */
static inline void move_tiles(band *b) {
    VEC_ALIGNED char tile[WORD_BITS * LINE_BYTES];
    const ptrdiff_t size = b->size, tile_pitch = WORD_BITS * size;
    for (int64_t i = 0; i < b->count; i += WORD_BITS) {
        const int64_t count = min64(b->count - i, WORD_BITS);
        char *const corner = b->spread + i * b->stride;
        for (ptrdiff_t c = 0; c < count; c++) {
            prefetch(corner + c * b->stride, WORD_BITS * (size_t)b->stride);
            move_column(b, tile + c * size, tile_pitch, corner + c * b->stride, b->pitch);
        }
        for (int r = 0; r < b->rows; r++) {
            char *const row = tile + r * tile_pitch;
            const dense_move chunk = {row,   row,        b->mask + r * b->count + i,
                                      count, b->next[r], (b->end[r] - b->next[r]) / size};
            b->next[r] += move_masked_chunk(b->move, b->size, &chunk) * size;
        }
        for (ptrdiff_t c = 0; b->move == MOVE_SCATTER && c < count; c++)
            move_column(b, corner + c * b->stride, b->pitch, tile + c * size, tile_pitch);
    }
}

INLINE void move_band(band *b, int64_t trues) {
    /* A tile costs as much as one position in so many on its own, and some more for each column. */
    enum { POSITIONS_PER_TRUE = 4, TRUES_PER_COLUMN = 2 };
    if (trues / b->count >= b->rows / POSITIONS_PER_TRUE + TRUES_PER_COLUMN)
        move_tiles(b);
    else if (b->size == 4 && b->move == MOVE_SELECT)
        move_trues(b, 4, true);
    else if (b->size == 4)
        move_trues(b, 4, false);
    else
        move_trues(b, (size_t)b->size, b->move == MOVE_SELECT);
}

#endif
