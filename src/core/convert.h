/* Rounding one value. */
#ifndef ASZ_CORE_CONVERT_H
#define ASZ_CORE_CONVERT_H

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

/* Few enough that f32's subnormals, where bf16 has its own, still hold them all. */
enum { BITS_BEFORE_HALF = 13 };

/* Rounds to odd: the bits that are cut stick to the last one kept. Rounding the result again, to
 * at least two bits fewer, is then the same as rounding x once. */
static inline float sticky_float(double x, int kept_bits) {
    const uint64_t cut = (UINT64_C(1) << (DBL_MANT_DIG - kept_bits)) - 1;
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits = (bits | ((bits & cut) + cut)) & ~cut;
    memcpy(&x, &bits, sizeof x);
    return (float)x;
}

/* Rounds to even and saturates; NaN becomes 0. */
static inline int64_t saturated_integer(double x, int64_t least, int64_t most) {
    if (x >= (double)most)
        return most;
    if (x > (double)least)
        return (int64_t)rint(x);
    return isnan(x) ? 0 : least;
}

#endif
