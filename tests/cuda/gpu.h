#ifndef TESTS_CUDA_GPU_H
#define TESTS_CUDA_GPU_H

#include <cuda_runtime_api.h>

#include "kit/paths.h"

/* The program's open context, with no limits. Its errors go to kit_listening(). */
static inline const asz_context *gpu_context(void) { return kit_gpu->context(false); }

cudaStream_t gpu_stream(void);

/* Ends what kit_gpu->capture began. */
cudaGraphExec_t gpu_end_capture(void);

/* A GPU tensor from asz_cuda_alloc. */
asz_tensor gpu_tensor(asz_dtype dtype, int ndim, const int64_t *shape);

#endif
