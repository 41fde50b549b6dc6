/* cuBLAS, for the products whose strides it can express. */
#ifndef ASZ_CUDA_MATMUL_BLAS_CUH
#define ASZ_CUDA_MATMUL_BLAS_CUH

#include "queue.cuh"

/* These two fill device.blas in. It sums in f32 or f64, and never in TF32. */
asz_status asz_blas_load(const asz_call *call, asz_device_state &device);
void asz_blas_open(asz_queue &queue, asz_device_state &device);
void asz_blas_close(asz_device_state &device);

/* For a plan with terms. */
bool asz_blas_accepts(const asz_product &plan);

/* out = alpha * (a @ b) + beta * out. False, with nothing queued, if cuBLAS does not take it. */
bool asz_blas_multiply(asz_queue &queue, const asz_product &plan, double beta);

#endif
