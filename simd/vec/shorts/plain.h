/* The vocabulary of shorts in portable C. Its comments are the contract for the others. */
#ifndef ASZ_VEC_SHORTS_PLAIN_H
#define ASZ_VEC_SHORTS_PLAIN_H

typedef struct {
    int16_t lane[SHORT_LANES];
} vshort;

#define RETURN_LANES(value)                \
    vshort result;                         \
    for (int i = 0; i < SHORT_LANES; i++)  \
        result.lane[i] = (int16_t)(value); \
    return result

INLINE int clamped_int(int x, int least, int most) {
    return x < least ? least : x > most ? most : x;
}

/* Memory needs no alignment. A lane's low byte comes first. */
INLINE vshort vs_set(int16_t x) { RETURN_LANES(x); }
INLINE vshort vs_load(const void *p) {
    vshort x;
    memcpy(&x, p, sizeof x);
    return x;
}
INLINE void vs_store(void *p, vshort x) { memcpy(p, &x, sizeof x); }

/* The bytes that are 1, 2 or 4 apart, each as the high byte of a lane. It may read all of
 * step * SHORT_LANES bytes. */
INLINE vshort vs_load_spaced(const uint8_t *p, int step) {
    RETURN_LANES(p[(ptrdiff_t)i * step] << 8);
}

INLINE vshort vs_add(vshort a, vshort b) { RETURN_LANES(a.lane[i] + b.lane[i]); } /* wraps */
INLINE vshort vs_add_saturated(vshort a, vshort b) {
    RETURN_LANES(clamped_int(a.lane[i] + b.lane[i], INT16_MIN, INT16_MAX));
}
/* a * b / 2^15, with ties rounded up. Not both may be -2^15. */
INLINE vshort vs_scale(vshort a, vshort b) { RETURN_LANES((a.lane[i] * b.lane[i] + 0x4000) >> 15); }
INLINE vshort vs_and(vshort a, vshort b) { RETURN_LANES(a.lane[i] & b.lane[i]); }
INLINE vshort vs_xor(vshort a, vshort b) { RETURN_LANES(a.lane[i] ^ b.lane[i]); }
INLINE vshort vs_shl(vshort x, int bits) { RETURN_LANES((uint16_t)x.lane[i] << bits); }
INLINE vshort vs_sar(vshort x, int bits) { RETURN_LANES(x.lane[i] >> bits); }

/* The whole levels of both, clamped to u8, as the low and the high byte of each lane. */
INLINE vshort vs_pack(vshort low, vshort high) {
    RETURN_LANES(clamped_int(low.lane[i] >> LEVEL_BITS, 0, UINT8_MAX) |
                 clamped_int(high.lane[i] >> LEVEL_BITS, 0, UINT8_MAX) << 8);
}

/* The bytes of three vectors, one of each in turn. */
INLINE void vs_store_triples(uint8_t *p, vshort a, vshort b, vshort c) {
    const vshort x[3] = {a, b, c};
    for (int j = 0; j < 3 * SHORT_BYTES; j++)
        p[j] = (uint8_t)(x[j % 3].lane[j / 6] >> (j / 3 % 2 * 8));
}

/* A square of SHORT_LANES vectors, from memory to memory. Pitches are in bytes. */
INLINE void vs_transpose(void *to, ptrdiff_t to_pitch, const void *from, ptrdiff_t from_pitch) {
    for (ptrdiff_t i = 0; i < SHORT_LANES; i++)
        for (ptrdiff_t j = 0; j < SHORT_LANES; j++)
            memcpy((char *)to + i * to_pitch + 2 * j, (const char *)from + j * from_pitch + 2 * i,
                   2);
}

#undef RETURN_LANES
#endif
