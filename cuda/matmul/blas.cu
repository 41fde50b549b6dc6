/* Every product is one strided-batched gemm, or a few: that call takes every dtype, and vectors
 * too. */
#include <new>

#include "matmul/cublas.cuh"

namespace {

/* More calls than this, for a batch of several dimensions, cost more than our own kernel loses. */
constexpr int64_t MOST_CALLS = 64;

struct gemm {
    asz_matrix out, first, second;
    int first_operand = PRODUCT_A, second_operand = PRODUCT_B;
    int64_t rows, columns, depth;
    blas_matrix of_out, of_first, of_second;
    asz_loop calls;
    asz_loop_dim batch;

    explicit gemm(const asz_product &p)
        : out(p.out), first(p.a), second(p.b), rows(p.rows), columns(p.columns), depth(p.depth),
          calls(p.batch) {
        /* A row-major out is the column-major result of the transposed product. */
        if (layout_of(out, rows, columns).operation == CUBLAS_OP_T) {
            out = transposed(p.out);
            first = transposed(p.b);
            second = transposed(p.a);
            first_operand = PRODUCT_B;
            second_operand = PRODUCT_A;
            rows = p.columns;
            columns = p.rows;
        }
        of_out = layout_of(out, rows, columns);
        of_first = layout_of(first, rows, depth);
        of_second = layout_of(second, depth, columns);
        int longest = -1;
        for (int d = 0; d < calls.ndim; d++) {
            const ptrdiff_t *stride = calls.dim[d].stride;
            if (stride[PRODUCT_A] >= 0 && stride[PRODUCT_B] >= 0 && stride[PRODUCT_OUT] > 0 &&
                (longest < 0 || calls.dim[d].size > calls.dim[longest].size))
                longest = d;
        }
        batch = asz_loop_take(&calls, longest);
    }

    bool is_expressible() const {
        return of_out.leading && of_first.leading && of_second.leading &&
               loop_count(&calls) <= MOST_CALLS;
    }

    cublasStatus_t run(const asz_blas_state &blas, int64_t call, const asz_number &alpha,
                       const asz_number &beta) const {
        ptrdiff_t offset[LOOP_OPERANDS];
        asz_loop_offsets(&calls, call, offset);
        const int factor_size = dtype_size(first.dtype);
        return blas.cublasGemmStridedBatchedEx_64(
            blas.handle, of_first.operation, of_second.operation, rows, columns, depth, &alpha,
            first.data + offset[first_operand], type_of(first.dtype), of_first.leading,
            batch.stride[first_operand] / factor_size, second.data + offset[second_operand],
            type_of(second.dtype), of_second.leading, batch.stride[second_operand] / factor_size,
            &beta, out.data + offset[PRODUCT_OUT], type_of(out.dtype), of_out.leading,
            batch.stride[PRODUCT_OUT] / dtype_size(out.dtype), batch.size,
            arithmetic_for(first.dtype), CUBLAS_GEMM_DEFAULT);
    }
};

} // namespace

asz_status asz_blas_load(const asz_call *call, asz_device_state &device) {
    device.blas = new (std::nothrow) asz_blas_state{};
    if (!device.blas)
        return REFUSE(call, ASZ_ERR_DEVICE, "the host is out of memory");
    return device.blas->load(call);
}

void asz_blas_open(asz_queue &queue, asz_device_state &device) {
    asz_blas_state &blas = *device.blas;
    const auto mode = static_cast<cublasMath_t>(CUBLAS_DEFAULT_MATH |
                                                CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    if (queue.ok() && blas.check(queue, blas.cublasCreate(&blas.handle), "cublasCreate") &&
        blas.check(queue, blas.cublasSetStream(blas.handle, device.stream), "cublasSetStream"))
        blas.check(queue, blas.cublasSetMathMode(blas.handle, mode), "cublasSetMathMode");
}

void asz_blas_close(asz_device_state &device) {
    if (device.blas && device.blas->handle)
        (void)device.blas->cublasDestroy(device.blas->handle);
    delete device.blas;
}

bool asz_blas_accepts(const asz_product &plan) {
    return plan.segments.ndim == 0 && plan.a.dtype == plan.b.dtype &&
           !has_vanishing_factor(&plan) && gemm(plan).is_expressible();
}

bool asz_blas_multiply(asz_queue &queue, const asz_product &plan, double beta) {
    if (!asz_blas_accepts(plan))
        return false;
    const gemm product(plan);
    const asz_number beta_real = number_of(beta, plan.out.dtype == ASZ_F64);
    for (int64_t call = 0; call < loop_count(&product.calls) && queue.ok(); call++) {
        const cublasStatus_t status =
            product.run(*queue.device().blas, call, plan.alpha_real, beta_real);
        /* Older GPUs have no bf16 products. */
        if (call == 0 &&
            (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH))
            return false;
        queue.device().blas->check(queue, status, "a cuBLAS product");
    }
    return true;
}
