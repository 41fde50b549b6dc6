/* The 16-bit floats, one value at a time. Narrowing rounds to nearest even, and keeps NaN a NaN. */
#ifndef ASZ_CORE_HALF_H
#define ASZ_CORE_HALF_H

#include <stdint.h>
#include <string.h>

#include "core/compiler.h"

SHARED_INLINE uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SHARED_INLINE float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SHARED_INLINE float float_of_f16(uint16_t half) {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
    return value;
#else
    const uint32_t sign = (uint32_t)(half & 0x8000U) << 16;
    const uint32_t rest = half & 0x7fffU;
    if (rest < 0x0400)
        return float_of_bits(sign | bits_of_float((float)rest * 0x1p-24F));
    const uint32_t rebias = rest < 0x7c00 ? 0x38000000 : 0x70000000;
    return float_of_bits(sign | ((rest << 13) + rebias));
#endif
}

SHARED_INLINE uint16_t f16_of_float(float value) {
#ifdef __CUDA_ARCH__
    uint16_t half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
#else
    const uint32_t sign = (bits_of_float(value) >> 16) & 0x8000;
    const uint32_t rest = bits_of_float(value) & 0x7fffffff;
    if (rest > 0x7f800000)
        return (uint16_t)(sign | 0x7e00 | ((rest >> 13) & 0x3ff));
    if (rest >= 0x477ff000) /* 65520, halfway from the largest f16 to 2^16 */
        return (uint16_t)(sign | 0x7c00);
    if (rest < 0x38800000) /* A subnormal: floats next to 0.5 have just its spacing. */
        return (uint16_t)(sign | (bits_of_float(float_of_bits(rest) + 0.5F) - 0x3f000000));
    return (uint16_t)(sign | ((rest - 0x38000000 + 0xfff + ((rest >> 13) & 1)) >> 13));
#endif
}

SHARED_INLINE uint16_t bf16_of_float(float value) {
    const uint32_t bits = bits_of_float(value);
    if ((bits & 0x7fffffff) > 0x7f800000)
        return (uint16_t)(bits >> 16 | 0x40);
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

#endif
