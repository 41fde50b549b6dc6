/* Dense rows from integers or bools, and to them, through lanes of 32 bits or fewer. */
#include "copy/integers.h"

#include "copy/packs.h"

/* A build may compile every file for every set. */
#if !IS_SCALAR
typedef VECTOR_OF(int32_t) whole;
typedef uint8_t bytes __attribute__((vector_size(4 * LANES), aligned(1), may_alias));
typedef int8_t chars __attribute__((vector_size(sizeof(bytes))));
typedef int16_t shorts __attribute__((vector_size(sizeof(bytes))));

INLINE whole whole_of(vint words) {
    whole x;
    memcpy(&x, &words, sizeof x);
    return x;
}

INLINE vint words_of(whole x) {
    vint words;
    memcpy(&words, &x, sizeof words);
    return words;
}

/* An i64 saturates, which no narrower dtype can tell. */
INLINE whole load_whole(asz_dtype dtype, const char *from) {
    if (dtype == ASZ_I64) {
        vreal halves[2];
        v_load2((const real *)from, halves);
        const whole low = whole_of(vi_bits(halves[0])), high = whole_of(vi_bits(halves[1])),
                    fits = high == low >> 31;
        return (low & fits) | ((high >> 31 ^ INT32_MAX) & ~fits);
    }
    if (dtype == ASZ_I32)
        return whole_of(vi_load(from));
    const int spare = 32 - 8 * dtype_size(dtype);
    const vint x =
        spare == 24 ? vi_load_8((const uint8_t *)from) : vi_load_16((const uint16_t *)from);
    if (dtype == ASZ_BOOL)
        return (whole_of(x) != 0) & 1;
    return whole_of(dtype == ASZ_I8 || dtype == ASZ_I16 ? vi_sar(vi_shl(x, spare), spare) : x);
}

INLINE vint clamped(whole x, int32_t least, int32_t most) {
    const whole below = x<least, above = x> most;
    return words_of((x & ~(below | above)) | (below & least) | (above & most));
}

/* By halves, since GCC takes a vector that is too wide for a register through the stack. */
INLINE void store_doubles(double *to, whole x) {
    typedef double doubles __attribute__((vector_size(4 * LANES), aligned(8), may_alias));
    typedef int32_t half __attribute__((vector_size(2 * LANES)));
    const union {
        whole all;
        half halves[2];
    } split = {x};
    *(doubles *)to = __builtin_convertvector(split.halves[0], doubles);
    *(doubles *)(to + LANES / 2) = __builtin_convertvector(split.halves[1], doubles);
}

INLINE void store_whole(asz_dtype dtype, char *to, whole x) {
    if (dtype == ASZ_F64) {
        store_doubles((double *)to, x);
    } else if (dtype == ASZ_F32) {
        v_store((real *)to, v_from_int(words_of(x)));
    } else if (dtype == ASZ_I64) {
        v_store2((real *)to, v_from_bits(words_of(x)), v_from_bits(words_of(x >> 31)));
    } else if (dtype == ASZ_I32) {
        vi_store_32((uint8_t *)to, words_of(x));
    } else if (dtype == ASZ_BOOL) {
        vi_store_8((uint8_t *)to, words_of((x != 0) & 1));
    } else if (dtype == ASZ_U8 || dtype == ASZ_I8) {
        vi_store_8((uint8_t *)to,
                   dtype == ASZ_U8 ? clamped(x, 0, UINT8_MAX) : clamped(x, INT8_MIN, INT8_MAX));
    } else {
        vi_store_16((uint16_t *)to, dtype == ASZ_U16 ? clamped(x, 0, UINT16_MAX)
                                                     : clamped(x, INT16_MIN, INT16_MAX));
    }
}

INLINE int cast_row(asz_dtype to, char *dst, asz_dtype from, const char *src, int count) {
    ptrdiff_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        const char *const at = src + i * dtype_size(from);
        /* Of an f32 only its being zero is asked. */
        store_whole(to, dst + i * dtype_size(to),
                    from == ASZ_F32 ? whole_of(vi_shl(vi_load(at), 1)) : load_whole(from, at));
    }
    return (int)i;
}

INLINE int cast_from(asz_dtype to, char *dst, asz_dtype from, const char *src, int count) {
    if (to == ASZ_F64 && TRAIT(F64, ASZ_KERNEL_ISA))
        return cast_row(ASZ_F64, dst, from, src, count);
    return to == ASZ_F32   ? cast_row(ASZ_F32, dst, from, src, count)
           : to == ASZ_I64 ? cast_row(ASZ_I64, dst, from, src, count)
           : to == ASZ_I32 ? cast_row(ASZ_I32, dst, from, src, count)
                           : cast_row(to, dst, from, src, count);
}

/* Between two dtypes of one size, an element with its top bit set is the one that does not fit. */
INLINE int change_sign(asz_dtype to, char *dst, const char *src, int count) {
    const ptrdiff_t size = dtype_size(to), step = (ptrdiff_t)sizeof(bytes) / size;
    const bytes most = to == ASZ_I8    ? (bytes)((chars){0} + INT8_MAX)
                       : to == ASZ_I16 ? (bytes)((shorts){0} + INT16_MAX)
                                       : (bytes){0};
    ptrdiff_t i = 0;
    for (; i + step <= count; i += step) {
        const bytes x = *(const bytes *)(src + i * size),
                    unfit = size == 1 ? (bytes)((chars)x < 0) : (bytes)((shorts)x < 0);
        *(bytes *)(dst + i * size) = (x & ~unfit) | (most & unfit);
    }
    return (int)i;
}

/* From an even address, two in a lane. */
INLINE shorts load_widened(const char *from) {
#ifdef HAS_PACKS
    return (shorts)unpacked_bytes(from);
#else
    const vint two = vi_load_16((const uint16_t *)from);
    return (shorts)(whole_of(vi_or(two, vi_shl(two, 8))) & 0x00ff00ff);
#endif
}

INLINE int widen_bytes(asz_dtype to, char *dst, asz_dtype from, const char *src, int count) {
    ptrdiff_t i = 0;
    for (; i + 2L * LANES <= count; i += 2L * LANES) {
        shorts x = load_widened(src + i);
        if (from == ASZ_BOOL)
            x = (x != 0) & 1;
        else if (from == ASZ_I8)
            x = to == ASZ_U16 ? x & (x <= INT8_MAX) : (x ^ 0x80) - 0x80;
        *(bytes *)(dst + 2 * i) = (bytes)x;
    }
    return (int)i;
}

int KERNEL(asz_cast_integers)(asz_dtype to, char *dst, asz_dtype from, const char *src, int count) {
    if (dtype_size(to) == 1 && dtype_size(from) == 1 && (to == ASZ_BOOL || from == ASZ_BOOL)) {
        int i = 0;
        for (; i + (int)sizeof(bytes) <= count; i += (int)sizeof(bytes))
            *(bytes *)(dst + i) = (bytes)(*(const bytes *)(src + i) != 0) & 1;
        return i;
    }
    if (from == ASZ_F32)
        return cast_row(ASZ_BOOL, dst, ASZ_F32, src, count);
    if (dtype_size(to) == dtype_size(from) && to != ASZ_F32)
        return change_sign(to, dst, src, count);
#ifdef HAS_PACKS
    if (can_pack(to, from))
        return pack_row(to, dst, from, src, count);
#endif
    if (dtype_size(from) == 1 && dtype_size(to) == 2 && (uintptr_t)src % 2 == 0)
        return from == ASZ_U8     ? widen_bytes(to, dst, ASZ_U8, src, count)
               : from == ASZ_BOOL ? widen_bytes(to, dst, ASZ_BOOL, src, count)
               : to == ASZ_I16    ? widen_bytes(ASZ_I16, dst, ASZ_I8, src, count)
                                  : widen_bytes(ASZ_U16, dst, ASZ_I8, src, count);
    return from == ASZ_I64    ? cast_from(to, dst, ASZ_I64, src, count)
           : from == ASZ_I32  ? cast_from(to, dst, ASZ_I32, src, count)
           : from == ASZ_I16  ? cast_from(to, dst, ASZ_I16, src, count)
           : from == ASZ_U16  ? cast_from(to, dst, ASZ_U16, src, count)
           : from == ASZ_U8   ? cast_from(to, dst, ASZ_U8, src, count)
           : from == ASZ_BOOL ? cast_from(to, dst, ASZ_BOOL, src, count)
                              : cast_from(to, dst, ASZ_I8, src, count);
}
#endif
