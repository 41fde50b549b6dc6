/* The three moves on dense chunks, a block of 64 positions at a time. A block goes by its density:
 * all true is a copy, sparse goes element by element, and the rest through the vocabulary. Elements
 * of 8 or 16 bytes are runs of 4-byte units. */
#ifndef ASZ_SIMD_MASK_DENSE_H
#define ASZ_SIMD_MASK_DENSE_H

#include "mask/chunks.h"

typedef struct {
    char *spread;
    const char *kept; /* `spread` itself, except in some fills */
    const char *mask;
    int64_t count;
    char *compact; /* a fill's is WORD_BITS bytes of its value, and stays where it is */
    int64_t room;  /* how many elements of `compact` may be touched */
} dense_move;

/* Each of up to 8 bits, twice. */
INLINE unsigned doubled(unsigned bits) {
    bits = (bits | bits << 4) & 0x0f0f;
    bits = (bits | bits << 2) & 0x3333;
    return 3 * ((bits | bits << 1) & 0x5555);
}

INLINE void move_by_vectors(asz_mask_move move, int size, char *spread, const char *kept,
                            char *compact, uint64_t bits) {
    const int unit = size < 4 ? size : 4, step = MOVE_LANES * unit / size;
    UNROLL
    for (int i = 0; i < WORD_BITS; i += step, bits >>= step) {
        unsigned lanes = (unsigned)bits & ((1U << step) - 1);
        const ptrdiff_t at = (ptrdiff_t)i * size, taken = count_bits(lanes);
        lanes = size == 16 ? doubled(doubled(lanes)) : size == 8 ? doubled(lanes) : lanes;
        if (move == MOVE_SELECT)
            compress_units(unit, compact, spread + at, lanes);
        else
            expand_units(unit, spread + at, kept + at, compact, lanes);
        compact += move == MOVE_FILL ? 0 : taken * size;
    }
}

INLINE void move_by_elements(asz_mask_move move, int size, char *spread, char *compact,
                             uint64_t bits) {
    for (; bits; bits &= bits - 1, compact += move == MOVE_FILL ? 0 : size) {
        char *element = spread + (ptrdiff_t)lowest_bit(bits) * size;
        memcpy(move == MOVE_SELECT ? compact : element, move == MOVE_SELECT ? element : compact,
               (size_t)size);
    }
}

/* Returns the number of true positions. */
INLINE int64_t move_dense(asz_mask_move move, int size, const dense_move *chunk) {
    const dense_move c = *chunk;
    const int sparse = IS_SCALAR ? WORD_BITS : size <= 4 ? 5 : 3 * size / 2;
    int64_t done = 0;
    for (int64_t i = 0; i < c.count; i += WORD_BITS) {
        const uint64_t bits = mask_word(c.mask + i, c.count - i);
        const int trues = count_bits(bits);
        char *spread = c.spread + i * size,
             *compact = c.compact + (move == MOVE_FILL ? 0 : done * size);
        done += trues;
        if (trues == WORD_BITS && move != MOVE_FILL) {
            memcpy(move == MOVE_SELECT ? compact : spread, move == MOVE_SELECT ? spread : compact,
                   (size_t)size * WORD_BITS);
        } else if (trues > sparse && c.count - i >= WORD_BITS &&
                   (move == MOVE_FILL || c.room - done >= MOVE_LANES)) {
            for (int line = 0; line < size; line += 2)
                prefetch(compact, 1024 + 64 * (size_t)line);
            move_by_vectors(move, size, spread, c.kept + i * size, compact, bits);
        } else {
            if (move == MOVE_FILL && c.kept != c.spread)
                memcpy(spread, c.kept + i * size, (size_t)(min64(c.count - i, WORD_BITS) * size));
            move_by_elements(move, size, spread, compact, bits);
        }
    }
    return done;
}

#endif
