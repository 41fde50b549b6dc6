/* The route "biased": cuBLASLt adds the bias before it rounds, so Linear takes one pass. It is
 * column-major, and so computes the transpose of out, whose rows get the bias. */
#include <algorithm>

#include "matmul/cublas.cuh"
#include "matmul/kernels.cuh"

namespace {

/* cuBLASLt's advice for a workspace, and the alignment that it wants of one. */
constexpr uint64_t MOST_WORKSPACE = 32 << 20, WORKSPACE_ALIGNMENT = 256;

uint32_t alignment_of(const void *data) {
    return 1U << lowest_bit((uintptr_t)data | WORKSPACE_ALIGNMENT);
}

/* The descriptors live on the stack. After a failure each step does nothing. */
class biased_product {
  public:
    biased_product(const asz_blas_state &with, const asz_product &plan) : blas(with), p(plan) {
        const blas_matrix of_b = layout_of(transposed(p.b), p.columns, p.depth),
                          of_a = layout_of(transposed(p.a), p.depth, p.rows),
                          of_out = layout_of(transposed(p.out), p.columns, p.rows);
        describe(b, p.b.dtype, of_b, p.columns, p.depth);
        describe(a, p.a.dtype, of_a, p.depth, p.rows);
        describe(out, p.out.dtype, of_out, p.columns, p.rows);
        step(blas.cublasLtMatmulDescInit_internal, &operation, sizeof operation,
             arithmetic_for(p.a.dtype), CUDA_R_32F);
        set(CUBLASLT_MATMUL_DESC_TRANSA, (int32_t)of_b.operation);
        set(CUBLASLT_MATMUL_DESC_TRANSB, (int32_t)of_a.operation);
        set(CUBLASLT_MATMUL_DESC_EPILOGUE, (uint32_t)CUBLASLT_EPILOGUE_BIAS);
        set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, p.c.data);

        const uint32_t of_results = std::min(alignment_of(p.out.data), alignment_of(p.c.data));
        step(blas.cublasLtMatmulPreferenceInit_internal, &wishes, sizeof wishes);
        wish(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, MOST_WORKSPACE);
        /* Partial sums in out's own dtype could overflow. */
        wish(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
             (uint32_t)CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
        wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment_of(p.b.data));
        wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment_of(p.a.data));
        wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, of_results);
        wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, of_results);
    }

    /* False, with nothing queued, if cuBLASLt has no kernel for it. */
    bool run(asz_queue &queue) {
        auto *const handle = reinterpret_cast<cublasLtHandle_t>(blas.handle);
        cublasLtMatmulHeuristicResult_t best = {};
        int found = 0;
        step(blas.cublasLtMatmulAlgoGetHeuristic, handle, &operation, &b, &a, &out, &out, &wishes,
             1, &best, &found);
        if (status != CUBLAS_STATUS_SUCCESS || found == 0)
            return false;
        const scratch<char> workspace(queue,
                                      round_up((int64_t)best.workspaceSize, WORKSPACE_ALIGNMENT));
        const float beta = 0;
        if (queue.ok())
            step(blas.cublasLtMatmul, handle, &operation, &p.alpha_real.f32, p.b.data, &b, p.a.data,
                 &a, &beta, p.out.data, &out, p.out.data, &out, &best.algo, workspace.data(),
                 best.workspaceSize, queue.device().stream);
        if (status == CUBLAS_STATUS_NOT_SUPPORTED)
            return false;
        blas.check(queue, status, "a cuBLASLt product");
        return true;
    }

  private:
    template <class Function, class... Arguments>
    void step(Function function, Arguments... arguments) {
        if (status == CUBLAS_STATUS_SUCCESS)
            status = function(arguments...);
    }

    void describe(cublasLtMatrixLayoutOpaque_t &layout, asz_dtype dtype, blas_matrix m,
                  int64_t rows, int64_t columns) {
        const bool turned = m.operation == CUBLAS_OP_T;
        step(blas.cublasLtMatrixLayoutInit_internal, &layout, sizeof layout, type_of(dtype),
             (uint64_t)(turned ? columns : rows), (uint64_t)(turned ? rows : columns), m.leading);
    }

    template <class Value> void set(cublasLtMatmulDescAttributes_t attribute, Value value) {
        step(blas.cublasLtMatmulDescSetAttribute, &operation, attribute, &value, sizeof value);
    }

    template <class Value> void wish(cublasLtMatmulPreferenceAttributes_t attribute, Value value) {
        step(blas.cublasLtMatmulPreferenceSetAttribute, &wishes, attribute, &value, sizeof value);
    }

    const asz_blas_state &blas;
    const asz_product &p;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    cublasLtMatrixLayoutOpaque_t a = {}, b = {}, out = {};
    cublasLtMatmulDescOpaque_t operation = {};
    cublasLtMatmulPreferenceOpaque_t wishes = {};
};

} // namespace

void asz_product_biased(asz_queue &queue, const asz_product &p) {
    if (!queue.ok())
        return;
    if (!biased_product(*queue.device().blas, p).run(queue)) {
        asz_product_in_passes_cuda_f32(queue, p);
    } else if (p.activation != ASZ_ACT_NONE) {
        asz_product rest = p;
        rest.c.data = nullptr;
        asz_finish_product_cuda_f32(queue, rest);
    }
}
