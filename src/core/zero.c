#include "core/zero.h"

#include <string.h>

#include "core/extent.h"
#include "core/loop.h"
#include "core/parallel.h"

/* An item of the job is one element. */
typedef struct {
    char *data;
    size_t size;
    asz_loop rows;
    asz_loop_dim row;
} zero_job;

static void zero_elements(const void *argument, int64_t begin, int64_t end) {
    const zero_job *job = argument;
    const ptrdiff_t stride = job->row.stride[0];
    while (begin < end) {
        const int64_t column = begin % job->row.size;
        const int64_t count = min64(job->row.size - column, end - begin);
        ptrdiff_t offset[LOOP_OPERANDS];
        asz_loop_offsets(&job->rows, begin / job->row.size, offset);
        char *first = job->data + offset[0] + column * stride;
        if (magnitude(stride) == job->size)
            memset(stride > 0 ? first : first + (count - 1) * stride, 0, (size_t)count * job->size);
        else
            for (int64_t i = 0; i < count; i++)
                memset(first + i * stride, 0, job->size);
        begin += count;
    }
}

void asz_zero(const asz_call *call, const asz_tensor *t) {
    const int64_t count = t ? shape_count(t->ndim, t->shape) : 0;
    if (count == 0)
        return;
    zero_job job;
    job.data = t->data;
    job.size = (size_t)dtype_size(t->dtype);
    asz_loop_init(&job.rows, t->ndim, t->shape);
    asz_loop_bind(&job.rows, 0, t, t->ndim);
    asz_loop_sort(&job.rows, 0);
    asz_loop_collapse(&job.rows);
    job.row = asz_loop_take(&job.rows, job.rows.ndim - 1);
    asz_parallel(&call->context->threads, count, count / 2, zero_elements, &job);
}
