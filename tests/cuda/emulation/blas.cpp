/* cuBLAS's and cuBLASLt's products as their manual describes them, in plain loops. What the manual
 * leaves open, and anysize must therefore never ask for, is a fault. */
#include <algorithm>
#include <vector>

#include "cublasLt.h"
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
              double beta, const char *bias) {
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
                         alpha * sum + (beta == 0 ? 0 : beta * oracle_read(c.dtype, result)) +
                             (bias ? oracle_read(c.dtype, bias + i * oracle_size(c.dtype)) : 0));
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

cublasStatus_t queue_product(cublasHandle_t handle, cudaStream_t stream,
                             cublasComputeType_t compute, const operand &a, const operand &b,
                             const operand &c, int64_t batch, const void *alpha, const void *beta,
                             const char *bias) {
    const bool f64 = compute == CUBLAS_COMPUTE_64F;
    const double scale =
                     f64 ? *static_cast<const double *>(alpha) : *static_cast<const float *>(alpha),
                 kept =
                     f64 ? *static_cast<const double *>(beta) : *static_cast<const float *>(beta);
    if (std::min({c.rows, c.columns, a.columns, batch}) <= 0 || scale == 0)
        emulation::fault("an empty product, or alpha = 0, reached cuBLAS");
    if (a.dtype != b.dtype || f64 != (a.dtype == ASZ_F64) ||
        (c.dtype != a.dtype && (f64 || c.dtype != ASZ_F32)))
        emulation::fault("cuBLAS has no product of these types");
    if ((a.dtype == ASZ_F32) != (compute == CUBLAS_COMPUTE_32F_PEDANTIC))
        emulation::fault(
            "the environment could turn this product into TF32, or it is needlessly slow");
    if (handle->device != emulation::current_device())
        emulation::fault("the cuBLAS handle is of another device");
    if (!a.is_on_device(batch) || !b.is_on_device(batch) || !c.is_on_device(batch))
        emulation::fault("a matrix for cuBLAS is not in device memory");
    if (emulated.no_bf16 && a.dtype == ASZ_BF16)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    emulated.gemms++;
    return enqueue_apart(stream, [=] {
        for (int64_t entry = 0; entry < batch; entry++)
            multiply(a, b, c, entry, scale, kept, bias);
    });
}

operand operand_of(const void *data, const cublasLtMatrixLayoutOpaque_t &layout,
                   int32_t operation) {
    const bool turned = operation == CUBLAS_OP_T;
    return {data,
            layout.type,
            (cublasOperation_t)operation,
            turned ? layout.columns : layout.rows,
            turned ? layout.rows : layout.columns,
            layout.leading,
            0};
}

template <class Value> cublasStatus_t set(Value &attribute, const void *value, size_t size) {
    if (size != sizeof attribute)
        emulation::fault("an attribute of cuBLASLt has another size");
    attribute = *static_cast<const Value *>(value);
    return CUBLAS_STATUS_SUCCESS;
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
    if (handle->mode != CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)
        emulation::fault("cuBLAS may sum in 16 bits");
    return queue_product(handle, handle->stream, compute, first, second, result, batch, alpha, beta,
                         nullptr);
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t layout, size_t,
                                                 cudaDataType type, uint64_t rows, uint64_t columns,
                                                 int64_t leading) {
    *layout = {type, (int64_t)rows, (int64_t)columns, leading};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t operation, size_t,
                                               cublasComputeType_t compute, cudaDataType scale) {
    if (scale != CUDA_R_32F)
        emulation::fault("only f32 factors alpha and beta are emulated");
    *operation = {compute, {CUBLAS_OP_N, CUBLAS_OP_N}, CUBLASLT_EPILOGUE_DEFAULT, nullptr};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t operation,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void *value, size_t size) {
    if (attribute == CUBLASLT_MATMUL_DESC_BIAS_POINTER)
        return set(operation->bias, value, size);
    if (attribute == CUBLASLT_MATMUL_DESC_EPILOGUE)
        return set(operation->epilogue, value, size);
    return set(operation->operation[attribute - CUBLASLT_MATMUL_DESC_TRANSA], value, size);
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t wishes, size_t) {
    *wishes = {0, CUBLASLT_REDUCTION_SCHEME_MASK, {256, 256, 256, 256}};
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t wishes,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void *value, size_t size) {
    if (attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES)
        return set(wishes->workspace, value, size);
    if (attribute == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK)
        return set(wishes->reductions, value, size);
    return set(wishes->alignment[attribute - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES], value,
               size);
}

/* As with the real one, some products have no kernel: here, those of mixed dtypes. */
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t,
                                              cublasLtMatrixLayout_t of_a, cublasLtMatrixLayout_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t of_d,
                                              cublasLtMatmulPreference_t wishes, int,
                                              cublasLtMatmulHeuristicResult_t *results,
                                              int *found) {
    *found = of_a->type == of_d->type;
    *results = {{*wishes}, std::min<size_t>(wishes->workspace, 1000)};
    results->algo.needs.workspace = results->workspaceSize;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                              const void *alpha, const void *a, cublasLtMatrixLayout_t of_a,
                              const void *b, cublasLtMatrixLayout_t of_b, const void *beta,
                              const void *c, cublasLtMatrixLayout_t, void *d,
                              cublasLtMatrixLayout_t of_d, const cublasLtMatmulAlgo_t *algorithm,
                              void *workspace, size_t workspace_bytes, cudaStream_t stream) {
    const operand first = operand_of(a, *of_a, operation->operation[0]),
                  second = operand_of(b, *of_b, operation->operation[1]),
                  result = operand_of(d, *of_d, CUBLAS_OP_N);
    if (!first.is_valid() || !second.is_valid() || !result.is_valid() ||
        first.columns != second.rows || first.rows != result.rows ||
        second.columns != result.columns || c != d)
        return CUBLAS_STATUS_INVALID_VALUE;
    const cublasLtMatmulPreferenceOpaque_t &needs = algorithm->needs;
    if ((uintptr_t)a % needs.alignment[0] || (uintptr_t)b % needs.alignment[1] ||
        (uintptr_t)c % needs.alignment[2] ||
        ((uintptr_t)d | (uintptr_t)operation->bias) % needs.alignment[3] ||
        (uintptr_t)workspace % 256)
        emulation::fault("memory for cuBLASLt is not as aligned as it was told");
    if (workspace_bytes < needs.workspace || !emulation::is_on_device(workspace, workspace_bytes))
        emulation::fault("cuBLASLt lacks its workspace");
    if (needs.reductions != CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE)
        emulation::fault("cuBLASLt may sum in 16 bits");
    return queue_product(reinterpret_cast<cublasHandle_t>(handle), stream, operation->compute,
                         first, second, result, 1, alpha, beta,
                         operation->epilogue == CUBLASLT_EPILOGUE_BIAS
                             ? static_cast<const char *>(operation->bias)
                             : nullptr);
}
