/* One value of any dtype, to and from double. */
#ifndef ASZ_CORE_CONVERT_H
#define ASZ_CORE_CONVERT_H

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "core/arith.h"
#include "core/dtype.h"
#include "core/half.h"

/* Few enough that f32's subnormals, where bf16 has its own, still hold them all. */
enum { BITS_BEFORE_HALF = 13 };

/* Rounds the bits of a double, or a vector of them, to odd: those that are cut stick to the last
 * one kept. Rounding the result again, to at least two bits fewer, is then the same as rounding
 * once. */
#define CUT_BITS(kept) ((UINT64_C(1) << (DBL_MANT_DIG - (kept))) - 1)
#define ROUNDED_TO_ODD(bits, kept) \
    (((bits) | (((bits)&CUT_BITS(kept)) + CUT_BITS(kept))) & ~CUT_BITS(kept))

SHARED_INLINE float sticky_float(double x, int kept_bits) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits = ROUNDED_TO_ODD(bits, kept_bits);
    memcpy(&x, &bits, sizeof x);
    return (float)x;
}

/* Rounds to even and saturates; NaN becomes 0. */
SHARED_INLINE int64_t saturated_integer(double x, int64_t least, int64_t most) {
    if (x >= (double)most)
        return most;
    if (x > (double)least)
        return (int64_t)rint(x);
    return isnan(x) ? 0 : least;
}

/* A wide integer as a double. If it is to be rounded again, it is first rounded to odd. */
SHARED_INLINE double double_of_integer(int64_t x, bool rounded_again) {
    const int64_t cut = 0x7ff;
    if (rounded_again && magnitude(x) > UINT64_C(1) << DBL_MANT_DIG && (x & cut))
        x = (x & ~cut) | (cut + 1);
    return (double)x;
}

/* An element of f32, f16 or bf16. */
SHARED_INLINE float float_at(asz_dtype dtype, const void *element) {
    if (dtype_is(dtype, ASZ_F16))
        return float_of_f16(*(const uint16_t *)element);
    if (dtype_is(dtype, ASZ_BF16))
        return float_of_bits((uint32_t) * (const uint16_t *)element << 16);
    return *(const float *)element;
}

/* An element of any real dtype but i64, which a double may not hold. */
SHARED_INLINE double number_at(asz_dtype dtype, const void *element) {
    if (dtype_is(dtype, ASZ_F64))
        return *(const double *)element;
    if (dtype_is(dtype, ASZ_BOOL))
        return *(const uint8_t *)element != 0;
    if (dtype_is(dtype, ASZ_U8))
        return *(const uint8_t *)element;
    if (dtype_is(dtype, ASZ_I8))
        return *(const int8_t *)element;
    if (dtype_is(dtype, ASZ_U16))
        return *(const uint16_t *)element;
    if (dtype_is(dtype, ASZ_I16))
        return *(const int16_t *)element;
    if (dtype_is(dtype, ASZ_I32))
        return *(const int32_t *)element;
    return (double)float_at(dtype, element);
}

/* Rounds once into an element of any dtype; of a complex one, into its real part. */
SHARED_INLINE void set_number(asz_dtype dtype, void *element, double value) {
    switch (dtype) {
    case ASZ_F32:
    case ASZ_C64:
        *(float *)element = (float)value;
        break;
    case ASZ_F64:
    case ASZ_C128:
        *(double *)element = value;
        break;
    case ASZ_F16:
        *(uint16_t *)element = f16_of_float(sticky_float(value, BITS_BEFORE_HALF));
        break;
    case ASZ_BF16:
        *(uint16_t *)element = bf16_of_float(sticky_float(value, BITS_BEFORE_HALF));
        break;
    case ASZ_BOOL:
        *(uint8_t *)element = value != 0;
        break;
    case ASZ_U8:
        *(uint8_t *)element = (uint8_t)saturated_integer(value, 0, UINT8_MAX);
        break;
    case ASZ_I8:
        *(int8_t *)element = (int8_t)saturated_integer(value, INT8_MIN, INT8_MAX);
        break;
    case ASZ_U16:
        *(uint16_t *)element = (uint16_t)saturated_integer(value, 0, UINT16_MAX);
        break;
    case ASZ_I16:
        *(int16_t *)element = (int16_t)saturated_integer(value, INT16_MIN, INT16_MAX);
        break;
    case ASZ_I32:
        *(int32_t *)element = (int32_t)saturated_integer(value, INT32_MIN, INT32_MAX);
        break;
    case ASZ_I64:
        *(int64_t *)element = saturated_integer(value, INT64_MIN, INT64_MAX);
        break;
    }
}

#endif
