/* A libanysize_cuda whose GPU holds no memory. It records how it was opened and what it was asked.
 */
#include <anysize/cuda.h>

#include "core/gpu.h"

struct {
    int64_t opens, device;
    const void *stream, *pointer;
} record;

static bool holds(const asz_cuda *gpu, const void *data) {
    (void)gpu;
    record.pointer = data;
    return false;
}

asz_status asz_cuda_open(asz_context *ctx, int device, void *stream) {
    static asz_cuda gpu = {.holds = holds};
    record.opens++, record.device = device, record.stream = stream;
    ctx->cuda = &gpu;
    return ASZ_OK;
}
