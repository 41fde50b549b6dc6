/* The benchmarks' tensors. */
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

static void *blocks[32];
static int block_count;

static void *allocate(size_t bytes) {
    void *block = aligned_alloc(64, (bytes / 64 + 1) * 64);
    if (!block || block_count == (int)(sizeof blocks / sizeof *blocks)) {
        (void)fputs("out of memory\n", stderr);
        exit(1);
    }
    return blocks[block_count++] = block;
}

void free_tensors(void) {
    while (block_count > 0)
        free(blocks[--block_count]);
}

float random_share(void) {
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (float)(state >> 40) * 0x1p-24F;
}

double bytes_of(const asz_tensor *t) { return (double)asz_numel(t) * asz_dtype_size(t->dtype); }

asz_tensor random_tensor(asz_dtype dtype, int ndim, const int64_t *shape, int innermost, float low,
                         float high) {
    asz_tensor t = asz_tensor_of(NULL, dtype, ndim, shape);
    const int64_t count = asz_numel(&t);
    t.data = allocate((size_t)bytes_of(&t));
    for (int d = innermost + 1; innermost >= 0 && d < ndim; d++)
        t.stride[d] *= shape[innermost];
    if (innermost >= 0)
        t.stride[innermost] = 1;

    float *values = allocate((size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = low + (high - low) * random_share();
    const asz_tensor flat = ASZ_TENSOR(t.data, dtype, count),
                     source = ASZ_TENSOR(values, ASZ_F32, count);
    if (asz_copy(NULL, &flat, &source) != ASZ_OK)
        exit(1);
    free(blocks[--block_count]);
    return t;
}
