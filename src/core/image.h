/* The dtypes of images, which sampling and resizing share. */
#ifndef ASZ_CORE_IMAGE_H
#define ASZ_CORE_IMAGE_H

#include "core/check.h"

#define DTYPES_LABEL (DTYPE_BIT(ASZ_BOOL) | DTYPE_BIT(ASZ_I32) | DTYPE_BIT(ASZ_I64))
#define DTYPES_IMAGE (DTYPES_ALL & ~DTYPES_COMPLEX)

/* Labels are only ever moved. */
SHARED_INLINE bool holds_labels(asz_dtype dtype) {
    return dtype_in(dtype, DTYPES_LABEL & ASZ_DTYPES);
}

/* `moves`: the call is nearest, with no scale and no bias. */
static inline asz_status check_image_dtypes(const asz_call *call, asz_dtype from, asz_dtype to,
                                            bool moves) {
    const unsigned stay = DTYPES_LABEL | DTYPE_BIT(ASZ_F64);
    if (from != to && (dtype_in(from, stay) || dtype_in(to, stay)))
        return REFUSE(call, ASZ_ERR_DTYPE, "out has dtype %s, which input of %s does not give",
                      dtype_name(to), dtype_name(from));
    if (holds_labels(from) && !moves)
        return REFUSE(call, ASZ_ERR_DTYPE,
                      "input of %s holds labels, which take nearest, with no scale and no bias",
                      dtype_name(from));
    return ASZ_OK;
}

#endif
