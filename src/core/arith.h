/* Arithmetic on sizes. */
#ifndef ASZ_CORE_ARITH_H
#define ASZ_CORE_ARITH_H

#include <stdbool.h>
#include <stdint.h>

#include "core/compiler.h"

SHARED_INLINE int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
SHARED_INLINE int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }
SHARED_INLINE uint64_t magnitude(int64_t a) { return a < 0 ? 0 - (uint64_t)a : (uint64_t)a; }

/* The number of the lowest bit that is set, in a word that is not 0. */
SHARED_INLINE int lowest_bit(uint64_t word) {
#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
    return __builtin_ctzll(word);
#else
    int bit = 0;
    while (!(word >> bit & 1))
        bit++;
    return bit;
#endif
}

static inline int count_bits(uint64_t bits) {
#ifdef __GNUC__
    return __builtin_popcountll(bits);
#else
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
#endif
}

/* For a >= 0 and b > 0, up to INT64_MAX. */
static inline bool is_little_endian(void) {
    const uint16_t one = 1;
    return *(const unsigned char *)&one == 1;
}

SHARED_INLINE int64_t ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0); }

/* The least multiple of `unit` that is not below a. */
SHARED_INLINE int64_t round_up(int64_t a, int64_t unit) { return ceil_div(a, unit) * unit; }

/* Where part `part` starts, of a total cut into nearly equal `parts`. */
SHARED_INLINE int64_t part_start(int64_t total, int64_t part, int64_t parts) {
    return total / parts * part + min64(part, total % parts);
}

/* Whether a * b fits; if not, *product is unspecified. */
static inline bool mul_fits(int64_t a, int64_t b, int64_t *product) {
#ifdef __GNUC__
    return !__builtin_mul_overflow(a, b, product);
#else
    const bool fits = a == 0 || magnitude(b) <= INT64_MAX / magnitude(a);
    *product = fits ? a * b : 0;
    return fits;
#endif
}

/* a * b for a, b >= 0, or INT64_MAX if that is less. */
static inline int64_t mul_saturated(int64_t a, int64_t b) {
    int64_t product;
    return mul_fits(a, b, &product) ? product : INT64_MAX;
}

#endif
