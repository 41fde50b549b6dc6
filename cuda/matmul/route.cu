#include "matmul/cublas.cuh"
#include "matmul/kernels.cuh"
#include "packets.cuh"

namespace {

bool is_one_matrix(const asz_product &p) {
    return p.batch.ndim == 0 && p.segments.ndim == 0 && p.a.dtype == p.b.dtype &&
           p.a.dtype != ASZ_F64;
}

bool has_few_rows(const asz_product &p) {
    const int size = dtype_size(p.a.dtype);
    return is_one_matrix(p) && p.rows <= MOST_FEW_ROWS && p.depth <= MOST_FEW_ROWS_DEPTH &&
           p.a.column == size && p.b.row == size &&
           is_aligned(PACKET_BYTES, p.a.data, p.a.row, p.b.data, p.b.column, p.depth * size);
}

/* ReLU follows in a pass of its own, since cuBLASLt's may lose a NaN. It is the one activation that
 * gives the same after rounding as before. */
bool adds_a_bias(const asz_product &p) {
    const bool has_bias = p.c.data && p.c.data != p.out.data && p.beta == 1 && p.c.row == 0 &&
                          p.c.dtype == p.out.dtype && p.c.column == dtype_size(p.c.dtype);
    return has_bias && is_one_matrix(p) && asz_blas_accepts(p) &&
           (p.activation == ASZ_ACT_NONE || p.activation == ASZ_ACT_RELU) &&
           layout_of(transposed(p.out), p.columns, p.rows).operation == CUBLAS_OP_N &&
           max64(max64(p.rows, p.columns), p.depth) <= INT32_MAX;
}

const asz_route routes[] = {
    product_routes::route<has_few_rows, product_routes::always, asz_product_few_rows>("few_rows"),
    product_routes::route<adds_a_bias, product_routes::always, asz_product_biased>("biased"),
    product_routes::route<asz_blas_accepts, product_routes::always, BOTH(asz_product_in_passes)>(
        "blas"),
    product_routes::last_route<BOTH(asz_product_general)>("general"),
};

} // namespace

const asz_route_table asz_gpu_product_routes = {"product", routes, COUNT_OF(routes)};

asz_status asz_gpu_product(const asz_call *call, const asz_product *plan) {
    const bool f64 = plan->out.dtype == ASZ_F64;
    if (plan->depth > 0)
        return run_by_route(call, asz_gpu_product_routes, plan, f64);
    asz_queue queue(call);
    (f64 ? asz_finish_product_cuda_f64 : asz_finish_product_cuda_f32)(queue, *plan);
    return queue.status();
}
