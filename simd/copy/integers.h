#ifndef ASZ_SIMD_COPY_INTEGERS_H
#define ASZ_SIMD_COPY_INTEGERS_H

#include "vec/dtypes.h"

INLINE bool casts_as_integers(asz_dtype to, asz_dtype from) {
    if (dtype_in(from, DTYPES_FLOAT))
        return from == ASZ_F32 && to == ASZ_BOOL;
    return !dtype_in(to, DTYPES_FLOAT) || (dtype_in(to, DTYPES_ARITHMETIC) && from != ASZ_I64);
}

/* For two such dtypes that differ, and not on the scalar path. Returns how many elements it took.
 */
int KERNEL_F32(asz_cast_integers)(asz_dtype to, char *dst, asz_dtype from, const char *src,
                                  int count);

#endif
