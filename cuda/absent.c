/* libanysize_cuda when it is built without the CUDA toolkit. */
#include <anysize/cuda.h>

#include "core/call.h"

static asz_status refuse(const char *name, const asz_context *ctx) {
    static const asz_context defaults = {0};
    const asz_call call = {.name = name, .context = ctx ? ctx : &defaults};
    return REFUSE(&call, ASZ_ERR_UNSUPPORTED, "this library was built without CUDA");
}

asz_status asz_cuda_open(asz_context *ctx, int device, void *stream) {
    (void)device, (void)stream;
    return refuse("cuda_open", ctx);
}

void asz_cuda_close(asz_context *ctx) { (void)ctx; }

asz_status asz_cuda_alloc(const asz_context *ctx, asz_tensor *tensor, const asz_tensor *like) {
    (void)tensor, (void)like;
    return refuse("cuda_alloc", ctx);
}

void asz_cuda_free(const asz_context *ctx, asz_tensor *tensor) { (void)ctx, (void)tensor; }

asz_status asz_cuda_transfer(const asz_context *ctx, const asz_tensor *dst, const asz_tensor *src) {
    (void)dst, (void)src;
    return refuse("cuda_transfer", ctx);
}

asz_status asz_cuda_synchronize(const asz_context *ctx) { return refuse("cuda_synchronize", ctx); }
