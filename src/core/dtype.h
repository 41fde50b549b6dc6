/* Facts about dtypes. */
#ifndef ASZ_CORE_DTYPE_H
#define ASZ_CORE_DTYPE_H

#include <stdalign.h>
#include <stdbool.h>

#include <anysize/tensor.h>

#include "core/compiler.h"
#include "core/config.h"

/* Sets of dtypes, one bit each. */
#define DTYPE_BIT(dtype) (1U << (dtype))
#define DTYPES_ARITHMETIC (DTYPE_BIT(ASZ_F32) | DTYPE_BIT(ASZ_F64))
#define DTYPES_HALF (DTYPE_BIT(ASZ_F16) | DTYPE_BIT(ASZ_BF16))
#define DTYPES_FLOAT (DTYPES_ARITHMETIC | DTYPES_HALF)
#define DTYPES_BYTE (DTYPE_BIT(ASZ_U8) | DTYPE_BIT(ASZ_I8))
#define DTYPES_COMPLEX (DTYPE_BIT(ASZ_C64) | DTYPE_BIT(ASZ_C128))
#define DTYPES_ALL (DTYPE_BIT(ASZ_C128 + 1) - DTYPE_BIT(ASZ_F32))

SHARED_INLINE bool dtype_is_valid(asz_dtype dtype) { return dtype >= ASZ_F32 && dtype <= ASZ_C128; }
SHARED_INLINE bool dtype_in(asz_dtype dtype, unsigned set) { return (set >> dtype) & 1; }

/* dtype == wanted, as a test that the compiler drops when the build lacks `wanted`. */
SHARED_INLINE bool dtype_is(asz_dtype dtype, asz_dtype wanted) {
    return dtype_in(wanted, ASZ_DTYPES) && dtype == wanted;
}

/* The rest take valid dtypes only. */
SHARED_INLINE int dtype_size(asz_dtype dtype) {
    static const unsigned char sizes[] = {0, 4, 8, 2, 2, 1, 1, 1, 2, 2, 4, 8, 8, 16};
    return sizes[dtype];
}

static inline int dtype_alignment(asz_dtype dtype) {
    const int part = dtype_size(dtype) >> dtype_in(dtype, DTYPES_COMPLEX);
    return part == 8 ? (int)alignof(double) : part;
}

static inline const char *dtype_name(asz_dtype dtype) {
    static const char names[][5] = {"",   "f32", "f64", "f16", "bf16", "bool", "u8",
                                    "i8", "u16", "i16", "i32", "i64",  "c64",  "c128"};
    return names[dtype];
}

#endif
