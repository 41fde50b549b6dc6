#ifndef ASZ_VEC_MOVES_PLAIN_H
#define ASZ_VEC_MOVES_PLAIN_H

enum { MOVE_LANES = IS_SCALAR ? 8 : 16 };

/* Bit i is set if byte i of 64 is not 0. */
INLINE uint64_t nonzero_bytes(const char *p) {
    uint64_t bits = 0;
    for (int i = 0; i < 64; i++)
        bits |= (uint64_t)(p[i] != 0) << i;
    return bits;
}

/* The units under set bits go to the start of `to`. It may write all MOVE_LANES. */
INLINE void compress_units(int size, char *to, const char *from, unsigned bits) {
    for (ptrdiff_t i = 0; i < MOVE_LANES; to += (ptrdiff_t)(bits >> i++ & 1) * size)
        memcpy(to, from + i * size, (size_t)size);
}

/* The units under set bits come from the start of `from`, and the others from `kept`, which may be
 * `to`. It may read all MOVE_LANES. */
INLINE void expand_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    for (ptrdiff_t i = 0; i < MOVE_LANES; from += (ptrdiff_t)(bits >> i++ & 1) * size) {
        const char *const sources[2] = {kept + i * size, from};
        memmove(to + i * size, sources[bits >> i & 1], (size_t)size);
    }
}

/* The units under set bits come from the same lanes of `from`, and the others from `kept`. */
INLINE void blend_units(int size, char *to, const char *kept, const char *from, unsigned bits) {
    for (ptrdiff_t i = 0; i < MOVE_LANES; i++)
        memmove(to + i * size, (bits >> i & 1 ? from : kept) + i * size, (size_t)size);
}

#endif
