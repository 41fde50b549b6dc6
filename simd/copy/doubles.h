/* Dense rows between integers and floats, through lanes of 64 bits. */
#ifndef ASZ_SIMD_COPY_DOUBLES_H
#define ASZ_SIMD_COPY_DOUBLES_H

#include "copy/integers.h"
#include "copy/rows.h"
#include "core/convert.h"

#if !IS_SCALAR && REAL_IS_F64
typedef int64_t longs __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef uint64_t long_bits __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef double doubles __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

enum { STAGED_WORDS = 128 };

/* Adding this rounds a number below 2^51, and leaves it in the low bits. */
#define SHIFTER 0x1.8p52
#define SHIFTER_BITS UINT64_C(0x4338000000000000)

/* Only AVX-512 converts an i64 on vectors; elsewhere a compiler may round it twice. */
INLINE int cast_from_longs(asz_dtype to, char *dst, const int64_t *src, int count) {
    enum { VECTORS = 4, STEP = VECTORS * LANES };
    ptrdiff_t i = 0;
    for (; LANES == 8 && i + LANES <= count; i += LANES)
        if (to == ASZ_F32)
            *(floats *)(dst + 4 * i) = __builtin_convertvector(*(const longs *)(src + i), floats);
        else
            *(doubles *)(dst + 8 * i) = __builtin_convertvector(*(const longs *)(src + i), doubles);
    for (; LANES < 8 && i + STEP <= count; i += STEP) {
        long_bits spilled = {0};
        UNROLL
        for (ptrdiff_t at = i, v = 0; v < VECTORS; v++, at += LANES) {
            const long_bits shifted = *(const long_bits *)(src + at) + SHIFTER_BITS;
            const doubles exact = (doubles)shifted - SHIFTER;
            spilled |= shifted ^ SHIFTER_BITS;
            if (to == ASZ_F32)
                *(floats *)(dst + 4 * at) = __builtin_convertvector(exact, floats);
            else
                *(doubles *)(dst + 8 * at) = exact;
        }
        /* A larger number has changed the shifter's exponent. */
        real changes[LANES];
        *(doubles *)changes = (doubles)(spilled >> 52 | SHIFTER_BITS);
        if (m_all(v_eq(v_load(changes), v_set(SHIFTER))))
            continue;
        for (ptrdiff_t at = i; at < i + STEP; at++)
            if (to == ASZ_F32)
                ((float *)dst)[at] = (float)double_of_integer(src[at], true);
            else
                ((double *)dst)[at] = (double)src[at];
    }
    return (int)i;
}

INLINE int cast_to_longs(int64_t *dst, const real *src, int count) {
    ptrdiff_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        if (m_all(v_lt(v_abs(v_load(src + i)), v_set(0x1p51))))
            *(long_bits *)(dst + i) =
                (long_bits)(*(const doubles *)(src + i) + SHIFTER) - SHIFTER_BITS;
        else
            for (int k = 0; k < LANES; k++)
                dst[i + k] = saturated_integer(src[i + k], INT64_MIN, INT64_MAX);
    }
    return (int)i;
}

/* Saturates, and takes NaN as 0; or for a bool, tells 0 from the rest. */
INLINE int cast_to_words(int32_t *dst, const real *src, int count, bool is_for_bool) {
    ptrdiff_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        const vreal x = v_load(src + i);
        const vint words = vi_from_real(
            is_for_bool
                ? v_keep(m_not(v_eq(x, v_zero())), v_set(1))
                : v_round(v_clamp(v_keep(v_eq(x, x), x), v_set(INT32_MIN), v_set(INT32_MAX))));
        memcpy(dst + i, &words, LANES * sizeof *dst);
    }
    return (int)i;
}

static NOINLINE int cast_to_narrow(asz_dtype to, char *dst, const real *src, int count) {
    int done = 0;
    for (int taken = STAGED_WORDS; taken == STAGED_WORDS; done += taken) {
        VEC_ALIGNED int32_t words[STAGED_WORDS];
        const int wanted = (int)min64(count - done, STAGED_WORDS),
                  made = to == ASZ_BOOL ? cast_to_words(words, src + done, wanted, true)
                                        : cast_to_words(words, src + done, wanted, false);
        taken = KERNEL_F32(asz_cast_integers)(to, dst + (ptrdiff_t)done * dtype_size(to), ASZ_I32,
                                              (const char *)words, made);
    }
    return done;
}

static NOINLINE int cast_to_halves(asz_dtype to, char *dst, const real *src, int count) {
    const int whole = count / LANES * LANES;
    for (ptrdiff_t done = 0; done < whole; done += STAGED_WORDS) {
        VEC_ALIGNED float singles[STAGED_WORDS];
        const int n = (int)min64(whole - done, STAGED_WORDS);
        for (ptrdiff_t i = 0; i < n; i += LANES) {
            const long_bits bits = *(const long_bits *)(src + done + i);
            *(floats *)(singles + i) =
                __builtin_convertvector((doubles)ROUNDED_TO_ODD(bits, BITS_BEFORE_HALF), floats);
        }
        KERNEL_F32(asz_store_row)(to, dst + 2 * done, 2, singles, n);
    }
    return whole;
}

/* Returns how many elements it took, which is 0 for other dtypes. */
INLINE int cast_doubles(asz_dtype to, char *dst, asz_dtype from, const char *src, int count) {
    if (from == ASZ_I64 && dtype_in(to, DTYPES_ARITHMETIC))
        return to == ASZ_F32 ? cast_from_longs(ASZ_F32, dst, (const int64_t *)src, count)
                             : cast_from_longs(ASZ_F64, dst, (const int64_t *)src, count);
    if (from == ASZ_F64 && dtype_in(to, DTYPES_HALF))
        return cast_to_halves(to, dst, (const real *)src, count);
    if (from != ASZ_F64 || dtype_in(to, DTYPES_FLOAT | DTYPE_BIT(ASZ_I64)))
        return 0;
    return to == ASZ_I32 ? cast_to_words((int32_t *)dst, (const real *)src, count, false)
                         : cast_to_narrow(to, dst, (const real *)src, count);
}
#endif

#endif
