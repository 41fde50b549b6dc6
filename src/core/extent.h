/* How much a view holds and how far it reaches, found without overflow. */
#ifndef ASZ_CORE_EXTENT_H
#define ASZ_CORE_EXTENT_H

#include <stddef.h>

#include "core/arith.h"
#include "core/dtype.h"

typedef struct asz_extent {
    int64_t count;   /* elements */
    ptrdiff_t below; /* bytes from the lowest element up to `data` */
    ptrdiff_t bytes; /* from the lowest byte to just past the highest; 0 if empty */
} asz_extent;

static inline bool shape_is_valid(int ndim, const int64_t *shape) {
    if (ndim < 0 || ndim > ASZ_MAX_DIMS || (ndim > 0 && !shape))
        return false;
    for (int d = 0; d < ndim; d++)
        if (shape[d] < 0)
            return false;
    return true;
}

/* The number of elements of a valid shape, or -1 if that is past INT64_MAX. */
static inline int64_t shape_count(int ndim, const int64_t *shape) {
    int64_t count = 1;
    bool fits = true;
    for (int d = 0; d < ndim; d++) {
        if (shape[d] == 0)
            return 0;
        fits = fits && mul_fits(count, shape[d], &count);
    }
    return fits ? count : -1;
}

static inline bool is_empty(const asz_tensor *t) { return shape_count(t->ndim, t->shape) == 0; }

/* Measures a view of valid shape and dtype. False if it is too large for this machine. */
static inline bool measure_extent(const asz_tensor *t, asz_extent *extent) {
    *extent = (asz_extent){.count = shape_count(t->ndim, t->shape)};
    if (extent->count <= 0)
        return extent->count == 0;
    uint64_t elements = 1, below = 0;
    for (int d = 0; d < t->ndim; d++) {
        int64_t reach;
        if (!mul_fits(t->shape[d] - 1, t->stride[d], &reach))
            return false;
        elements += magnitude(reach);
        below += reach < 0 ? magnitude(reach) : 0;
        if (elements > INT64_MAX)
            return false;
    }
    int64_t bytes;
    if (!mul_fits((int64_t)elements, dtype_size(t->dtype), &bytes) || (uint64_t)bytes > PTRDIFF_MAX)
        return false;
    extent->below = (ptrdiff_t)below * dtype_size(t->dtype);
    extent->bytes = (ptrdiff_t)bytes;
    return true;
}

/* A stride of a measured, non-empty view in bytes. It is 0 for a dimension of size 1, whose own
 * stride means nothing; so such a dimension broadcasts. */
static inline ptrdiff_t byte_stride(const asz_tensor *t, int dim) {
    return t->shape[dim] > 1 ? (ptrdiff_t)t->stride[dim] * dtype_size(t->dtype) : 0;
}

#endif
