/* Which of a query's neighbours a call wants, and where their numbers go. The GPU shares this. */
#ifndef ASZ_DISTANCE_SELECTION_H
#define ASZ_DISTANCE_SELECTION_H

#include "core/dtype.h"
#include "core/index.h"
#include "core/number.h"

/* The index of a place that no point fills. */
enum { NO_POINT = -1 };

typedef struct asz_selection {
    int64_t width, kept; /* k, and no more of it than there are points */
    bool bounded;        /* only distances up to the radius count; else all, NaN too */
    asz_number radius;
    asz_number beyond;        /* the next distance in knn's order; NaN if all count */
    const asz_tensor *counts; /* or NULL */
} asz_selection;

/* The count of a query, by its number in row-major order. */
SHARED_INLINE char *count_of(const asz_tensor *counts, int64_t query) {
    int64_t offset = 0;
    for (int d = counts->ndim - 1; d >= 0; d--) {
        offset += query % counts->shape[d] * counts->stride[d];
        query /= counts->shape[d];
    }
    return (char *)counts->data + offset * dtype_size(counts->dtype);
}

#endif
