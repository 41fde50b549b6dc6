/* Tensors of indices. */
#ifndef ASZ_CORE_INDEX_H
#define ASZ_CORE_INDEX_H

#include "core/dtype.h"

#define DTYPES_INDEX (DTYPE_BIT(ASZ_I32) | DTYPE_BIT(ASZ_I64))

SHARED_INLINE int64_t load_index(asz_dtype dtype, const char *from) {
    return dtype == ASZ_I32 ? *(const int32_t *)from : *(const int64_t *)from;
}

SHARED_INLINE void store_index(asz_dtype dtype, char *to, int64_t index) {
    if (dtype == ASZ_I32)
        *(int32_t *)to = (int32_t)index;
    else
        *(int64_t *)to = index;
}

#endif
