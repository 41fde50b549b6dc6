/* cuBLAS's gemm as its manual describes it, in plain loops. What the manual leaves open, and
 * anysize must therefore never ask for, is a fault. */
#include <algorithm>
#include <vector>

#include "cublas_v2.h"
#include "machine.h"

extern "C" {
#include "oracle/elements.h"
}

struct cublasContext {
    int device;
    cudaStream_t stream;
    cublasMath_t mode;
};

namespace {

struct operand {
    char *data;
    asz_dtype dtype;
    bool transposed;
    int64_t rows, columns, leading, stride; /* the first two, once it is transposed */

    operand(const void *first, cudaDataType type, cublasOperation_t operation, int64_t down,
            int64_t across, int64_t ld, int64_t apart)
        : data(static_cast<char *>(const_cast<void *>(first))),
          dtype(type == CUDA_R_32F   ? ASZ_F32
                : type == CUDA_R_64F ? ASZ_F64
                : type == CUDA_R_16F ? ASZ_F16
                                     : ASZ_BF16),
          transposed(operation == CUBLAS_OP_T), rows(down), columns(across), leading(ld),
          stride(apart) {}

    char *at(int64_t entry, int64_t row, int64_t column) const {
        return data +
               (entry * stride + (transposed ? row * leading + column : column * leading + row)) *
                   oracle_size(dtype);
    }

    bool is_valid() const {
        return leading >= std::max<int64_t>(1, transposed ? columns : rows) && stride >= 0;
    }

    bool is_on_device(int64_t batch) const {
        return emulation::is_on_device(
            data, (size_t)(at(batch - 1, rows - 1, columns - 1) + oracle_size(dtype) - data));
    }
};

void multiply(const operand &a, const operand &b, const operand &c, int64_t entry, double alpha,
              double beta) {
    std::vector<long double> of_a, of_b;
    for (int64_t k = 0; k < a.columns; k++) {
        for (int64_t i = 0; i < c.rows; i++)
            of_a.push_back(oracle_read(a.dtype, a.at(entry, i, k)));
        for (int64_t j = 0; j < c.columns; j++)
            of_b.push_back(oracle_read(b.dtype, b.at(entry, k, j)));
    }
    for (int64_t i = 0; i < c.rows; i++) {
        for (int64_t j = 0; j < c.columns; j++) {
            long double sum = 0;
            for (int64_t k = 0; k < a.columns; k++)
                sum += of_a[(size_t)(k * c.rows + i)] * of_b[(size_t)(k * c.columns + j)];
            char *result = c.at(entry, i, j);
            oracle_write(c.dtype, result,
                         alpha * sum + (beta == 0 ? 0 : beta * oracle_read(c.dtype, result)));
        }
    }
}

/* cuBLAS has a runtime of its own, whose errors the application never sees. */
cublasStatus_t enqueue_apart(cudaStream_t stream, std::function<void()> work) {
    const cudaError_t pending = cudaGetLastError(),
                      error = emulation::enqueue(stream, std::move(work));
    emulation::failed(pending);
    return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

} // namespace

const char *cublasGetStatusString(cublasStatus_t) { return "an emulated error"; }

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    if (emulation::fails_now())
        return CUBLAS_STATUS_ALLOC_FAILED;
    *handle = new cublasContext{emulation::current_device(), nullptr, CUBLAS_DEFAULT_MATH};
    emulated.allocations++;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    delete handle;
    emulated.allocations--;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    handle->mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, int64_t m,
    int64_t n, int64_t k, const void *alpha, const void *a, cudaDataType a_type, int64_t lda,
    long long a_stride, const void *b, cudaDataType b_type, int64_t ldb, long long b_stride,
    const void *beta, void *c, cudaDataType c_type, int64_t ldc, long long c_stride, int64_t batch,
    cublasComputeType_t compute, cublasGemmAlgo_t) {
    const operand first(a, a_type, a_operation, m, k, lda, a_stride),
        second(b, b_type, b_operation, k, n, ldb, b_stride),
        result(c, c_type, CUBLAS_OP_N, m, n, ldc, c_stride);
    if (!first.is_valid() || !second.is_valid() || !result.is_valid())
        return CUBLAS_STATUS_INVALID_VALUE;
    const bool f64 = compute == CUBLAS_COMPUTE_64F;
    const double scale =
                     f64 ? *static_cast<const double *>(alpha) : *static_cast<const float *>(alpha),
                 kept =
                     f64 ? *static_cast<const double *>(beta) : *static_cast<const float *>(beta);
    if (std::min({m, n, k, batch}) <= 0 || scale == 0)
        emulation::fault("an empty product, or alpha = 0, reached cuBLAS");
    if (a_type != b_type || f64 != (a_type == CUDA_R_64F) ||
        (c_type != a_type && (f64 || c_type != CUDA_R_32F)))
        emulation::fault("cuBLAS has no product of these types");
    if ((a_type == CUDA_R_32F) != (compute == CUBLAS_COMPUTE_32F_PEDANTIC))
        emulation::fault(
            "the environment could turn this product into TF32, or it is needlessly slow");
    if (handle->device != emulation::current_device() ||
        handle->mode != CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)
        emulation::fault("the cuBLAS handle is of another device, or may sum in 16 bits");
    if (!first.is_on_device(batch) || !second.is_on_device(batch) || !result.is_on_device(batch))
        emulation::fault("a matrix for cuBLAS is not in device memory");
    if (emulated.no_bf16 && a_type == CUDA_R_16BF)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    emulated.gemms++;
    return enqueue_apart(handle->stream, [=] {
        for (int64_t entry = 0; entry < batch; entry++)
            multiply(first, second, result, entry, scale, kept);
    });
}
