#include "core/loop.h"

#include "core/extent.h"

void asz_loop_init(asz_loop *loop, int ndim, const int64_t *shape) {
    loop->ndim = ndim;
    for (int d = 0; d < ndim; d++)
        loop->dim[d] = (asz_loop_dim){.size = shape[d]};
}

void asz_loop_bind(asz_loop *loop, int operand, const asz_tensor *t, int ndim) {
    for (int d = 0; d < ndim; d++)
        loop->dim[loop->ndim - ndim + d].stride[operand] = byte_stride(t, d);
}

void asz_loop_sort(asz_loop *loop, int operand) {
    for (int d = 1; d < loop->ndim; d++) {
        const asz_loop_dim moved = loop->dim[d];
        int at = d;
        for (; at > 0 &&
               magnitude(loop->dim[at - 1].stride[operand]) < magnitude(moved.stride[operand]);
             at--)
            loop->dim[at] = loop->dim[at - 1];
        loop->dim[at] = moved;
    }
}

void asz_loop_exchange(asz_loop *loop, int operand, int other) {
    for (int d = 0; d < loop->ndim; d++) {
        const ptrdiff_t stride = loop->dim[d].stride[operand];
        loop->dim[d].stride[operand] = loop->dim[d].stride[other];
        loop->dim[d].stride[other] = stride;
    }
}

static bool continues(const asz_loop_dim *outer, const asz_loop_dim *inner) {
    for (int i = 0; i < LOOP_OPERANDS; i++) {
        int64_t next;
        if (!mul_fits(inner->size, inner->stride[i], &next) || next != outer->stride[i])
            return false;
    }
    return true;
}

void asz_loop_collapse(asz_loop *loop) {
    int kept = 0;
    for (int d = 0; d < loop->ndim; d++) {
        asz_loop_dim dim = loop->dim[d];
        if (dim.size == 1)
            continue;
        if (kept > 0 && continues(&loop->dim[kept - 1], &dim))
            dim.size *= loop->dim[--kept].size;
        loop->dim[kept++] = dim;
    }
    loop->ndim = kept;
}

asz_loop_dim asz_loop_take(asz_loop *loop, int d) {
    if (d < 0)
        return (asz_loop_dim){.size = 1};
    const asz_loop_dim taken = loop->dim[d];
    for (loop->ndim--; d < loop->ndim; d++)
        loop->dim[d] = loop->dim[d + 1];
    return taken;
}

void asz_loop_offsets(const asz_loop *loop, int64_t index, ptrdiff_t offset[LOOP_OPERANDS]) {
    for (int i = 0; i < LOOP_OPERANDS; i++)
        offset[i] = 0;
    for (int d = loop->ndim - 1; d >= 0 && index > 0; d--) {
        const int64_t size = loop->dim[d].size, at = index < size ? index : index % size;
        index = index < size ? 0 : index / size;
        for (int i = 0; i < LOOP_OPERANDS; i++)
            offset[i] += (ptrdiff_t)(at * loop->dim[d].stride[i]);
    }
}
