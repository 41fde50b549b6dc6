/* The plan of a copy: a loop over planes, each cut into blocks that fit the cache on both sides. */
#ifndef ASZ_COPY_PLAN_H
#define ASZ_COPY_PLAN_H

#include "core/arith.h"
#include "core/dispatch.h"
#include "core/loop.h"
#include "core/parallel.h"

enum { COPY_DST, COPY_SRC };

typedef struct asz_copy_plan {
    char *dst;
    const char *src;
    asz_dtype dst_dtype, src_dtype;
    asz_loop planes; /* on a GPU, all of the elements; it has no blocks */
    asz_loop_dim rows, columns;
    int block_rows, block_columns;
    int64_t blocks_down, blocks_across; /* in a plane; an item of the job is one block */
} asz_copy_plan;

/* The dimension along which src has its shortest stride, if that beats `stride`; else the last. */
static inline int nearest_in_src(const asz_loop *loop, ptrdiff_t stride) {
    int nearest = loop->ndim - 1;
    for (int d = 0; d < loop->ndim; d++) {
        const ptrdiff_t step = loop->dim[d].stride[COPY_SRC];
        if (step != 0 && magnitude(step) < magnitude(stride)) {
            nearest = d;
            stride = step;
        }
    }
    return nearest;
}

DECLARE_KERNEL(asz_range_fn, asz_copy_blocks);

#endif
