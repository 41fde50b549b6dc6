/* The moves on dense chunks, a word of 64 positions at a time. A word goes by its density: all true
 * is a copy, sparse goes element by element, and the rest through the vocabulary. Elements of 8 or
 * 16 bytes are runs of 4-byte units. */
#ifndef ASZ_SIMD_MASK_DENSE_H
#define ASZ_SIMD_MASK_DENSE_H

#include "mask/chunks.h"

/* How far ahead of the vectors the other side is asked for, in bytes. */
enum { OTHER_PREFETCH = 1024 };

typedef struct {
    char *spread;
    const char *kept; /* `spread` itself, except in some fills */
    const char *mask;
    int64_t count;
    char *other;  /* the compact side; a copy's source; or WORD_BITS bytes of a fill's value */
    int64_t room; /* how many elements of the compact side may be touched */
} dense_move;

/* How many elements the other side moves on by, over so many positions. */
INLINE int64_t other_advance(asz_mask_move move, int64_t positions, int64_t trues) {
    return is_compacting(move) ? trues : move == MOVE_COPY ? positions : 0;
}

/* Up to so many true positions in a word, elements are quicker than vectors. */
INLINE int sparse_limit(int size) {
    enum { OF_NARROW_ELEMENTS = 5, PER_TWO_WIDE_BYTES = 3 };
    return IS_SCALAR ? WORD_BITS : size <= 4 ? OF_NARROW_ELEMENTS : PER_TWO_WIDE_BYTES * size / 2;
}

/* Each of up to 8 bits, twice. */
INLINE unsigned doubled(unsigned bits) {
    bits = (bits | bits << 4) & 0x0f0f;
    bits = (bits | bits << 2) & 0x3333;
    return 3 * ((bits | bits << 1) & 0x5555);
}

INLINE void move_by_vectors(asz_mask_move move, int size, char *spread, const char *kept,
                            char *other, uint64_t bits) {
    const int unit = size < 4 ? size : 4, step = MOVE_LANES * unit / size;
    UNROLL
    for (int i = 0; i < WORD_BITS; i += step, bits >>= step) {
        unsigned lanes = (unsigned)bits & ((1U << step) - 1);
        const ptrdiff_t at = (ptrdiff_t)i * size, taken = count_bits(lanes);
        lanes = size == 16 ? doubled(doubled(lanes)) : size == 8 ? doubled(lanes) : lanes;
        if (move == MOVE_SELECT)
            compress_units(unit, other, spread + at, lanes);
        else if (move == MOVE_SCATTER)
            expand_units(unit, spread + at, kept + at, other, lanes);
        else
            blend_units(unit, spread + at, kept + at, other, lanes);
        other += other_advance(move, step, taken) * size;
    }
}

INLINE void move_by_elements(asz_mask_move move, int size, char *spread, char *other,
                             uint64_t bits) {
    for (int before = 0; bits; bits &= bits - 1, before++) {
        const int position = lowest_bit(bits);
        char *element = spread + (ptrdiff_t)position * size,
             *partner = other + other_advance(move, position, before) * size;
        memcpy(move == MOVE_SELECT ? partner : element, move == MOVE_SELECT ? element : partner,
               (size_t)size);
    }
}

/* Returns the number of true positions. */
INLINE int64_t move_dense(asz_mask_move move, int size, const dense_move *chunk) {
    const dense_move c = *chunk;
    int64_t done = 0;
    for (int64_t i = 0; i < c.count; i += WORD_BITS) {
        const uint64_t bits = mask_word(c.mask + i, c.count - i);
        const int trues = count_bits(bits);
        char *spread = c.spread + i * size, *other = c.other + other_advance(move, i, done) * size;
        done += trues;
        if (trues == WORD_BITS && move != MOVE_FILL) {
            memcpy(move == MOVE_SELECT ? other : spread, move == MOVE_SELECT ? spread : other,
                   (size_t)size * WORD_BITS);
        } else if (trues > sparse_limit(size) && c.count - i >= WORD_BITS &&
                   (!is_compacting(move) || c.room - done >= MOVE_LANES)) {
            /* Every other line: the processor fetches them in pairs. */
            for (int line = 0; line < size; line += 2)
                prefetch(other, OTHER_PREFETCH + LINE_BYTES * (size_t)line);
            move_by_vectors(move, size, spread, c.kept + i * size, other, bits);
        } else {
            if (move == MOVE_FILL && c.kept != c.spread)
                memcpy(spread, c.kept + i * size, (size_t)(min64(c.count - i, WORD_BITS) * size));
            move_by_elements(move, size, spread, other, bits);
        }
    }
    return done;
}

INLINE int64_t move_sized(asz_mask_move move, int size, const dense_move *chunk) {
    switch (size) {
    case 1:
        return move_dense(move, 1, chunk);
    case 2:
        return move_dense(move, 2, chunk);
    case 4:
        return move_dense(move, 4, chunk);
    case 8:
        return move_dense(move, 8, chunk);
    default:
        return move_dense(move, 16, chunk);
    }
}

static inline int64_t move_masked_chunk(asz_mask_move move, int size, const dense_move *c) {
    switch (move) {
    case MOVE_SCATTER:
        return move_sized(MOVE_SCATTER, size, c);
    case MOVE_SELECT:
        return move_sized(MOVE_SELECT, size, c);
    case MOVE_FILL:
        return move_sized(MOVE_FILL, size, c);
    case MOVE_COPY:
        break;
    }
    return move_sized(MOVE_COPY, size, c);
}

#endif
