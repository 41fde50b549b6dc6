/* cuBLAS's own functions and types, for the files that call it. */
#ifndef ASZ_CUDA_MATMUL_CUBLAS_CUH
#define ASZ_CUDA_MATMUL_CUBLAS_CUH

#include <cublasLt.h>
#include <cublas_v2.h>

#include "matmul/blas.cuh"

/* libcublas brings libcublasLt along, and its handle serves for both. */
#define BLAS_FUNCTIONS(X)                    \
    X(cublasGetStatusString)                 \
    X(cublasCreate)                          \
    X(cublasDestroy)                         \
    X(cublasSetStream)                       \
    X(cublasSetMathMode)                     \
    X(cublasGemmStridedBatchedEx_64)         \
    X(cublasLtMatrixLayoutInit_internal)     \
    X(cublasLtMatmulDescInit_internal)       \
    X(cublasLtMatmulDescSetAttribute)        \
    X(cublasLtMatmulPreferenceInit_internal) \
    X(cublasLtMatmulPreferenceSetAttribute)  \
    X(cublasLtMatmulAlgoGetHeuristic)        \
    X(cublasLtMatmul)

struct asz_blas_state {
    BLAS_FUNCTIONS(POINTER_TO)
    cublasHandle_t handle;

    asz_status load(const asz_call *call) {
        return asz_load(call, "cuBLAS", "libcublas.so." EXPANDED_AND_QUOTED(CUBLAS_VER_MAJOR),
                        {BLAS_FUNCTIONS(SYMBOL_OF)});
    }

    bool check(asz_queue &queue, cublasStatus_t status, const char *what) const {
        return status == CUBLAS_STATUS_SUCCESS || queue.fail(what, cublasGetStatusString(status));
    }
};

/* A matrix as cuBLAS takes it: column-major, or the transpose of that. */
struct blas_matrix {
    cublasOperation_t operation;
    int64_t leading; /* 0 if the strides cannot be expressed */
};

/* The stride of a dimension of size 1 is free. */
inline int64_t leading_of(ptrdiff_t inner, int64_t inner_size, ptrdiff_t outer, int64_t outer_size,
                          int element) {
    const int64_t leading = outer_size == 1 ? inner_size : outer / element;
    return (inner == element || inner_size == 1) && leading >= inner_size ? leading : 0;
}

inline blas_matrix layout_of(const asz_matrix &m, int64_t rows, int64_t columns) {
    const int element = dtype_size(m.dtype);
    const int64_t as_it_is = leading_of(m.row, rows, m.column, columns, element);
    if (as_it_is)
        return {CUBLAS_OP_N, as_it_is};
    return {CUBLAS_OP_T, leading_of(m.column, columns, m.row, rows, element)};
}

inline cudaDataType type_of(asz_dtype dtype) {
    return dtype == ASZ_F32   ? CUDA_R_32F
           : dtype == ASZ_F64 ? CUDA_R_64F
           : dtype == ASZ_F16 ? CUDA_R_16F
                              : CUDA_R_16BF;
}

/* Pedantic is the one kind that no environment variable turns into TF32. It
 * would also keep 16-bit factors from the tensor cores, where they are exact. */
inline cublasComputeType_t arithmetic_for(asz_dtype factors) {
    return factors == ASZ_F32   ? CUBLAS_COMPUTE_32F_PEDANTIC
           : factors == ASZ_F64 ? CUBLAS_COMPUTE_64F
                                : CUBLAS_COMPUTE_32F;
}

#endif
