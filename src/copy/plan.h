/* The plan of a copy: a loop over planes, each cut into blocks that fit the cache on both sides. */
#ifndef ASZ_COPY_PLAN_H
#define ASZ_COPY_PLAN_H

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

DECLARE_KERNEL(asz_range_fn, asz_copy_blocks);

#endif
