/* The last step of every product. */
#ifndef ASZ_CUDA_MATMUL_RESULT_CUH
#define ASZ_CUDA_MATMUL_RESULT_CUH

#include "elements.cuh"
#include "matmul/activation.h"

namespace {

/* Stores activation(product + beta * c) in one entry of the batch. */
struct result_writer {
    const asz_product &p;
    asz_matrix out, c;

    DEVICE result_writer(const asz_product &plan, int64_t entry) : p(plan) {
        const offsets<int64_t> at = offsets_at(p.batch, entry);
        out = submatrix(p.out, at.of[PRODUCT_OUT], 0, 0);
        c = submatrix(p.c, at.of[PRODUCT_C], 0, 0);
    }

    DEVICE void operator()(int64_t row, int64_t column, real product) const {
        real result = product;
        if (c.data) {
            const real added = load_real(c.dtype, entry_of(c, row, column));
            result = p.depth > 0 ? v_fma(added, NUMBER(p.beta_real), product)
                                 : added * NUMBER(p.beta_real);
        }
        store_real(out.dtype, entry_of(out, row, column),
                   p.activation == ASZ_ACT_NONE ? result : activated(p.activation, result));
    }
};

} // namespace

#endif
