/* Vectors of reals to and from the dtypes that they hold exactly: f32 in both compilations, f64 in
 * its own, and the narrow dtypes (f16, bf16, u8, i8, u16, i16) in the f32 one. With a constant
 * dtype each function is a few instructions; with a variable one, a predictable branch more. */
#ifndef ASZ_VEC_DTYPES_H
#define ASZ_VEC_DTYPES_H

#include "core/dtype.h"
#include "vec/vec.h"

#define DTYPES_NARROW (DTYPES_HALF | DTYPES_BYTE | DTYPE_BIT(ASZ_U16) | DTYPE_BIT(ASZ_I16))

#if REAL_IS_F64

INLINE vreal v_load_as(asz_dtype dtype, const void *p) {
    return dtype == ASZ_F64 ? v_load((const real *)p) : v_load_f32((const float *)p);
}

INLINE void v_store_as(asz_dtype dtype, void *p, vreal x) {
    if (dtype == ASZ_F64)
        v_store((real *)p, x);
    else
        v_store_f32((float *)p, x);
}

/* Reads exactly the elements, and nothing beside them. */
INLINE vreal v_gather_as(asz_dtype dtype, const char *base, lane_offsets at) {
    if (dtype == ASZ_F64)
        return v_gather(base, at);
    float lanes[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++)
        lanes[i] = *(const float *)(base + at.lane[i]);
    return v_load_f32(lanes);
}

#else

INLINE bool is_byte_dtype(asz_dtype dtype) {
    return dtype_is(dtype, ASZ_U8) || dtype_is(dtype, ASZ_I8);
}

/* The index-th narrow element of each word, counting from its low end. */
INLINE vreal v_unpack(asz_dtype dtype, vint words, int index) {
    if (dtype_is(dtype, ASZ_U8))
        return v_from_int(vi_byte(words, index));
    if (dtype_is(dtype, ASZ_I8))
        return v_from_int(vi_sar(vi_shl(words, 24 - 8 * index), 24));
    if (dtype_is(dtype, ASZ_F16))
        return v_from_f16(index ? vi_shr(words, 16) : words);
    if (dtype_is(dtype, ASZ_U16))
        return v_from_int(index ? vi_shr(words, 16) : vi_and(words, vi_set(0xffff)));
    if (dtype_is(dtype, ASZ_I16))
        return v_from_int(vi_sar(index ? words : vi_shl(words, 16), 16));
    return v_from_bits(index ? vi_and(words, vi_set(-0x10000)) : vi_shl(words, 16));
}

INLINE vreal v_load_as(asz_dtype dtype, const void *p) {
    if (dtype == ASZ_F32)
        return v_load((const real *)p);
    if (dtype_is(dtype, ASZ_F16))
        return v_load_f16((const uint16_t *)p);
    if (dtype_is(dtype, ASZ_U8))
        return v_from_int(vi_load_8((const uint8_t *)p));
#ifdef HAS_SIGNED_LOAD
    if (dtype_is(dtype, ASZ_I8))
        return v_from_int(vi_load_signed_8((const int8_t *)p));
#endif
    return v_unpack(
        dtype,
        is_byte_dtype(dtype) ? vi_load_8((const uint8_t *)p) : vi_load_16((const uint16_t *)p), 0);
}

/* Reads exactly the elements, and nothing beside them. */
INLINE vreal v_gather_as(asz_dtype dtype, const char *base, lane_offsets at) {
    if (dtype == ASZ_F32)
        return v_gather(base, at);
#if ISA_HAS(FEATURE_GATHER)
    const vint words = is_byte_dtype(dtype) ? vi_gather_8(base, at) : vi_gather_16(base, at);
    return dtype_is(dtype, ASZ_U8) ? v_from_int(words) : v_unpack(dtype, words, 0);
#else
    uint32_t words[LANES];
    if (is_byte_dtype(dtype)) {
        UNROLL
        for (int i = 0; i < LANES; i++)
            words[i] = *(const uint8_t *)(base + at.lane[i]);
    } else {
        UNROLL
        for (int i = 0; i < LANES; i++)
            words[i] = *(const uint16_t *)(base + at.lane[i]);
    }
    return v_unpack(dtype, vi_load(words), 0);
#endif
}

/* Rounds to even and saturates; NaN becomes 0. */
INLINE vint vi_saturate(vreal x, float low, float high) {
    return vi_round(v_clamp(low == 0 ? x : v_keep(v_eq(x, x), x), v_set(low), v_set(high)));
}

INLINE vint vi_bf16(vreal x) {
    const vint bits = vi_bits(with_plain_nan(x));
    const vint odd = vi_and(vi_shr(bits, 16), vi_set(1));
    return vi_shr(vi_add(bits, vi_add(odd, vi_set(0x7fff))), 16);
}

INLINE void v_store_as(asz_dtype dtype, void *p, vreal x) {
    if (dtype == ASZ_F32)
        v_store((real *)p, x);
    else if (dtype_is(dtype, ASZ_F16))
        v_store_f16((uint16_t *)p, x);
    else if (dtype_is(dtype, ASZ_BF16))
        vi_store_16((uint16_t *)p, vi_bf16(x));
    else if (dtype_is(dtype, ASZ_U8))
        vi_store_8((uint8_t *)p, vi_saturate(x, 0, UINT8_MAX));
    else if (dtype_is(dtype, ASZ_I8))
        vi_store_8((uint8_t *)p, vi_saturate(x, INT8_MIN, INT8_MAX));
    else if (dtype_is(dtype, ASZ_U16))
        vi_store_16((uint16_t *)p, vi_saturate(x, 0, UINT16_MAX));
    else if (dtype_is(dtype, ASZ_I16))
        vi_store_16((uint16_t *)p, vi_saturate(x, INT16_MIN, INT16_MAX));
}

#endif

/* 1, 2 or 4 neighbouring elements for each lane. Narrow dtypes may be read as whole words. */
INLINE void gather_run(asz_dtype dtype, const char *base, lane_offsets at, int n, vreal out[4]) {
    base = opaque(base);
    if (REAL_IS_F64 || dtype == ASZ_F32) {
        if (n == 1)
            out[0] = v_gather(base, at);
        else if (n == 2)
            v_gather2(base, at, out);
        else
            v_gather4(base, at, out);
        return;
    }
#if !REAL_IS_F64 && !ISA_HAS(FEATURE_WORD_LOADS)
    UNROLL
    for (ptrdiff_t k = 0; k < n; k++)
        out[k] = v_gather_as(dtype, base + k * dtype_size(dtype), at);
#elif !REAL_IS_F64
    const bool bytes = is_byte_dtype(dtype);
    vint words[2];
    if (bytes || n <= 2)
        words[0] = words[1] = vi_gather(base, at);
    else
        vi_gather2(base, at, words);
    UNROLL
    for (int k = 0; k < n; k++)
        out[k] = bytes ? v_unpack(dtype, words[0], k) : v_unpack(dtype, words[k / 2], k % 2);
#endif
}

#endif
