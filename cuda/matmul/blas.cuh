/* cuBLAS, for the products whose strides it can express. */
#ifndef ASZ_CUDA_MATMUL_BLAS_CUH
#define ASZ_CUDA_MATMUL_BLAS_CUH

#include "queue.cuh"

/* Sets device.blas, with f32 accumulation and no TF32. */
void asz_blas_open(asz_queue &queue, asz_device_state &device);
void asz_blas_close(asz_device_state &device);

/* For a plan with terms. */
bool asz_blas_accepts(const asz_product &plan);

/* out = alpha * (a @ b) + beta * out. False, with nothing queued, if cuBLAS does not take it. */
bool asz_blas_multiply(asz_queue &queue, const asz_product &plan, double beta);

#endif
