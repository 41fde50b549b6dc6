/* Test tensors. Each lies between guard pages and touches one of them, and starts as canary bytes,
 * which are NaN in every float dtype. All live until kit_release. */
#ifndef KIT_TENSORS_H
#define KIT_TENSORS_H

#include <anysize/tensor.h>

#include "oracle/elements.h"

asz_tensor kit_dense(asz_dtype dtype, int ndim, const int64_t *shape);
asz_tensor kit_strided(asz_dtype dtype, int ndim, const int64_t *shape, const int64_t *stride);

/* Dense, with the dtype and shape of t. */
static inline asz_tensor kit_like(const asz_tensor *t) {
    return kit_dense(t->dtype, t->ndim, t->shape);
}

/* Dense, but with dimension `innermost` moved last in memory. */
asz_tensor kit_dense_with_last(asz_dtype dtype, int ndim, const int64_t *shape, int innermost);

/* A random layout: often dense, or with `innermost` last; else permuted, padded, stepped or
 * reversed. An input may also repeat with stride 0. */
asz_tensor kit_any_output(asz_dtype dtype, int ndim, const int64_t *shape, int innermost);
asz_tensor kit_any_input(asz_dtype dtype, int ndim, const int64_t *shape, int innermost);

/* Like kit_dense_with_last, but dimension `far` has a stride of `elements`, which may be negative.
 * Only the pages that hold elements are mapped. */
asz_tensor kit_far(asz_dtype dtype, int ndim, const int64_t *shape, int innermost, int far,
                   int64_t elements);

/* A dense tensor of zeros, of which only the pages in use cost memory. It has no canaries. */
asz_tensor kit_sparse(asz_dtype dtype, int ndim, const int64_t *shape);

#define KIT_SHAPE(...) \
    (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), (const int64_t[]) { __VA_ARGS__ }
#define KIT_DENSE(dtype, ...) kit_dense(dtype, KIT_SHAPE(__VA_ARGS__))

/* t with its elements set, in row-major order, to the listed values, which repeat as needed. */
asz_tensor kit_with(asz_tensor t, int count, const double *values);
#define KIT_WITH(t, ...)                                                 \
    kit_with(t, (int)(sizeof((double[]){__VA_ARGS__}) / sizeof(double)), \
             (const double[]){__VA_ARGS__})

void kit_fill_uniform(const asz_tensor *t, double low, double high);

/* One time in so many, a number for each channel within `most` of 0; else NULL. */
const asz_tensor *kit_maybe_per_channel(int one_in, int64_t channels, double most);

/* Sets the elements to canaries again. */
void kit_poison(const asz_tensor *t);

/* The elements' bytes in row-major order, and back. */
void *kit_pack(const asz_tensor *t);
void kit_unpack(const asz_tensor *t, const void *packed);

/* The pages between two guards, with `slabs` accessible ranges; a sparse tensor has none. */
typedef struct {
    char *pages, *first_slab;
    size_t page_bytes, slab_bytes, pitch;
    int64_t slabs;
} kit_memory;

/* NULL if the kit did not make t. */
const kit_memory *kit_memory_of(const asz_tensor *t);

/* Whether the memory that holds t is all canaries. */
bool kit_all_canaries(const asz_tensor *t);

/* Whether all tensors but the sparse ones are as remembered; newer ones must be all canaries. */
void kit_remember_all(void);
bool kit_all_unchanged(void);

/* Zeroed memory. */
void *kit_allocate(int64_t count, size_t size);

void kit_release(void);

#endif
