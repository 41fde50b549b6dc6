/* The route "blas": cuBLAS multiplies, and a pass of our own does the rest. */
#include "boxes.cuh"
#include "launch.cuh"
#include "matmul/blas.cuh"
#include "matmul/kernels.cuh"
#include "matmul/result.cuh"

namespace {

int64_t results_of(const asz_product &p) { return loop_count(&p.batch) * p.rows * p.columns; }

/* The pass after cuBLAS, or the only one if there are no terms. */
struct finish_job {
    asz_product p;
    const real *products; /* dense; or NULL if they are in out, or there are none */

    DEVICE void operator()(int64_t result) const {
        int64_t entry = result;
        const int64_t column = take_digit(entry, p.columns), row = take_digit(entry, p.rows);
        const result_writer write(p, entry);
        write(row, column,
              p.depth == 0 ? 0
              : products   ? products[result]
                           : load_real(p.out.dtype, entry_of(write.out, row, column)));
    }
};

/* The plan with a dense tensor of reals for its out, and no c. */
asz_product into_dense(asz_product p, real *products) {
    p.out = {reinterpret_cast<char *>(products), REAL_DTYPE, p.columns * REAL_SIZE, REAL_SIZE};
    make_dense(p.batch, PRODUCT_OUT, p.rows * p.out.row);
    return p;
}

/* Cuts a plan into some with at most `most` results each: visit(piece). */
template <class Visit> void each_piece(const asz_product &p, int64_t most, Visit visit) {
    asz_loop results = p.batch;
    results.dim[results.ndim++] = {p.rows, {p.a.row, 0, p.out.row, p.c.row}};
    results.dim[results.ndim++] = {p.columns, {0, p.b.column, p.out.column, p.c.column}};
    each_box(results, most, [&](const asz_loop &box, const ptrdiff_t *offset) {
        asz_product piece = p;
        piece.batch = box;
        piece.columns = box.dim[--piece.batch.ndim].size;
        piece.rows = box.dim[--piece.batch.ndim].size;
        piece.a = submatrix(p.a, offset[PRODUCT_A], 0, 0);
        piece.b = submatrix(p.b, offset[PRODUCT_B], 0, 0);
        piece.out = submatrix(p.out, offset[PRODUCT_OUT], 0, 0);
        piece.c = submatrix(p.c, offset[PRODUCT_C], 0, 0);
        visit(piece);
    });
}

/* `products` is room for them, or NULL if out can hold them. */
void multiply_and_finish(asz_queue &queue, const asz_product &p, real *products) {
    if (asz_blas_multiply(queue, products ? into_dense(p, products) : p, 0))
        launch_threads(queue, results_of(p), finish_job{p, products});
    else
        KERNEL(asz_product_general)(queue, p);
}

} // namespace

void KERNEL(asz_finish_product)(asz_queue &queue, const asz_product &p) {
    launch_threads(queue, results_of(p), finish_job{p, nullptr});
}

/* cuBLAS adds c only if c is out. Any other c, and the activation, take a second pass; for a
 * 16-bit out that starts from f32 products, so that results are rounded once. */
void KERNEL(asz_product_in_passes)(asz_queue &queue, const asz_product &p) {
    const bool in_place = p.c.data == p.out.data;
    if (p.activation == ASZ_ACT_NONE && (in_place || !p.c.data)) {
        if (!asz_blas_multiply(queue, p, in_place ? p.beta : 0))
            KERNEL(asz_product_general)(queue, p);
    } else if (p.out.dtype == REAL_DTYPE) {
        multiply_and_finish(queue, p, nullptr);
    } else {
        const int64_t most = min64(results_of(p), room_for<real>(queue));
        const scratch<real> products(queue, most);
        each_piece(p, most, [&](const asz_product &piece) {
            multiply_and_finish(queue, piece, products.data());
        });
    }
}
