/* A loop nest over several strided operands at once. */
#ifndef ASZ_CORE_LOOP_H
#define ASZ_CORE_LOOP_H

#include <stddef.h>

#include <anysize/tensor.h>

enum { LOOP_OPERANDS = 4 };

typedef struct asz_loop_dim {
    int64_t size;
    ptrdiff_t stride[LOOP_OPERANDS]; /* in bytes */
} asz_loop_dim;

typedef struct asz_loop {
    int ndim;
    asz_loop_dim dim[ASZ_MAX_DIMS]; /* outermost first */
} asz_loop;

/* A loop over a non-empty shape, with all strides 0. */
void asz_loop_init(asz_loop *loop, int ndim, const int64_t *shape);

/* Lets an operand follow the first `ndim` dimensions of t, broadcast to the loop's shape. */
void asz_loop_bind(asz_loop *loop, int operand, const asz_tensor *t, int ndim);

/* Reorders the dimensions so that the operand's shortest strides are innermost. */
void asz_loop_sort(asz_loop *loop, int operand);

void asz_loop_exchange(asz_loop *loop, int operand, int other);

/* Drops dimensions of size 1, and merges neighbours that every operand walks as one. */
void asz_loop_collapse(asz_loop *loop);

/* Removes dimension d, for the caller to walk itself. A negative d gives one of size 1. */
asz_loop_dim asz_loop_take(asz_loop *loop, int d);

static inline int64_t loop_count(const asz_loop *loop) {
    int64_t count = 1;
    for (int d = 0; d < loop->ndim; d++)
        count *= loop->dim[d].size;
    return count;
}

/* Each operand's byte offset at the index-th step of the loop. */
void asz_loop_offsets(const asz_loop *loop, int64_t index, ptrdiff_t offset[LOOP_OPERANDS]);

#endif
