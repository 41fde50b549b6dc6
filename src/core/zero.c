#include "core/zero.h"

#include <string.h>

#include "core/gpu.h"
#include "core/parallel.h"
#include "core/sequence.h"

/* Elements in one step of the work that asz_parallel shares out. */
enum { ZEROED_PER_STEP = 2 };

/* An item of the job is one element. */
typedef struct {
    asz_sequence sequence;
    int64_t first;
} zero_job;

static void zero_elements(const void *argument, int64_t begin, int64_t end) {
    static const char zero[16] = {0};
    const zero_job *job = argument;
    const asz_sequence *sequence = &job->sequence;
    asz_cursor cursor = asz_cursor_at(sequence, job->first + begin);
    for (int64_t n; begin < end; begin += n) {
        n = min64(end - begin, cursor_row_left(&cursor));
        if (sequence->stride == sequence->size)
            memset(cursor_address(&cursor), 0, (size_t)n * (size_t)sequence->size);
        else
            asz_move_elements(cursor_address(&cursor), sequence->stride, zero, 0, sequence->size,
                              n);
        cursor_advance(&cursor, n);
    }
}

asz_status asz_zero_from(const asz_call *call, const asz_tensor *t, int64_t first) {
    zero_job job;
    job.first = first;
    asz_sequence_init(&job.sequence, t, t->ndim, t->shape);
    const int64_t count = shape_count(t->ndim, t->shape) - first;
    if (gpu_of(call) && count > 0)
        return gpu_of(call)->zero(call, &job.sequence, first, count);
    asz_parallel(&call->context->threads, count, count / ZEROED_PER_STEP, zero_elements, &job);
    return ASZ_OK;
}

asz_status asz_zero(const asz_call *call, const asz_tensor *t) {
    if (!t || is_empty(t))
        return ASZ_OK;
    const asz_tensor ordered = asz_in_memory_order(t, t);
    return asz_zero_from(call, &ordered, 0);
}
