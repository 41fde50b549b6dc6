/* Running the operators on an NVIDIA GPU. docs/cuda.md has more.
 *
 * These calls are in libanysize_cuda (pkg-config: anysize-cuda). If it was built without the CUDA
 * toolkit, those that have a status return ASZ_ERR_UNSUPPORTED. */
#ifndef ANYSIZE_CUDA_H
#define ANYSIZE_CUDA_H

#include <anysize/context.h>
#include <anysize/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sets ctx->cuda, which must be NULL. From then on operators that get this context take tensors on
 * that GPU, and are queued on `stream`: a cudaStream_t, or NULL for the default stream. With no
 * driver, no cuBLAS or no such GPU, this is ASZ_ERR_DEVICE and the context stays on the CPU. */
ASZ_OPERATOR asz_status asz_cuda_open(asz_context *ctx, int device, void *stream);

/* Waits for the stream, and returns the context to the CPU. It frees no tensors. Does nothing to a
 * context that is not open. */
ASZ_API void asz_cuda_close(asz_context *ctx);

/* A dense row-major GPU tensor with the shape and dtype of `like`, which needs no data. */
ASZ_OPERATOR asz_status asz_cuda_alloc(const asz_context *ctx, asz_tensor *tensor,
                                       const asz_tensor *like);

/* Frees a tensor just as asz_cuda_alloc gave it, once the stream is done, and sets its data to
 * NULL. */
ASZ_API void asz_cuda_free(const asz_context *ctx, asz_tensor *tensor);

/* Host to GPU or back, between tensors of one shape and dtype, with any strides. It waits for the
 * stream, so the host's memory is filled, or free to reuse, when it returns. */
ASZ_OPERATOR asz_status asz_cuda_transfer(const asz_context *ctx, const asz_tensor *dst,
                                          const asz_tensor *src);

/* Waits for the stream. A fault in a queued call shows here. */
ASZ_OPERATOR asz_status asz_cuda_synchronize(const asz_context *ctx);

#ifdef __cplusplus
}
#endif

#endif
