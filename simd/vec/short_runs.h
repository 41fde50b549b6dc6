/* Fewer bytes than a vector's elements take, read and written exactly, by pieces that overlap.
 * Going element by element through memory would stall the load of the whole vector. */
#ifndef ASZ_VEC_SHORT_RUNS_H
#define ASZ_VEC_SHORT_RUNS_H

#include "vec/vec.h"

INLINE void move_both_ends(char *to, const char *from, size_t bytes, size_t piece) {
    memcpy(to, from, piece);
    memcpy(to + bytes - piece, from + bytes - piece, piece);
}

/* As memcpy, for 1 to 32 bytes, or to a vector's if that is more. */
INLINE void move_short_run(char *to, const char *from, size_t bytes) {
    if (IS_SCALAR)
        memcpy(to, from, bytes);
    else if (F32_LANES > 8 && bytes > 32)
        move_both_ends(to, from, bytes, 32);
    else if (bytes >= 16)
        move_both_ends(to, from, bytes, 16);
    else if (bytes >= 8)
        move_both_ends(to, from, bytes, 8);
    else if (bytes >= 4)
        move_both_ends(to, from, bytes, 4);
    else
        to[0] = from[0], to[bytes / 2] = from[bytes / 2], to[bytes - 1] = from[bytes - 1];
}

#define HAS_SHORT_LOADS (ISA_HAS(FEATURE_WORD_LOADS) && !REAL_IS_F64)

#if HAS_SHORT_LOADS
/* Room for a vector of any narrow dtype. */
typedef union {
    uint64_t eights __attribute__((vector_size(2 * LANES)));
    uint16_t halves[LANES];
    uint8_t bytes[LANES];
} narrow_vector;

#if ISA_IS(avx512) && !defined(ASZ_AVX512_STAND_IN)
/* The run, then zeros. */
INLINE narrow_vector load_short_run(const char *run, int bytes) {
    narrow_vector loaded;
    _mm256_storeu_si256((__m256i *)&loaded,
                        _mm256_maskz_loadu_epi8((__mmask32)((UINT64_C(1) << bytes) - 1), run));
    return loaded;
}
#else
/* Bytes [first, first + 8) of a run, with zeros past its end. */
INLINE uint64_t eight_of(const char *run, int bytes, int first) {
    const int n = bytes - first;
    if (n <= 0)
        return 0;
    const uint8_t *const p = (const uint8_t *)run + first;
    if (n >= 8) {
        uint64_t whole;
        memcpy(&whole, p, sizeof whole);
        return whole;
    }
    if (n >= 4) {
        uint32_t low, high;
        memcpy(&low, p, sizeof low);
        memcpy(&high, p + n - 4, sizeof high);
        return low | (uint64_t)high << 8 * (n - 4);
    }
    return p[0] | (uint32_t)p[n / 2] << 8 * (n / 2) | (uint32_t)p[n - 1] << 8 * (n - 1);
}

INLINE narrow_vector load_short_run(const char *run, int bytes) {
    narrow_vector loaded = {{0}};
    UNROLL
    for (int i = 0; i < LANES / 4; i++)
        loaded.eights[i] = eight_of(run, bytes, 8 * i);
    return loaded;
}
#endif
#endif

#endif
