/* Products: through cuBLAS where it can express the strides, and else through our own tiles. */
#include "boxes.cuh"
#include "matmul/activation.h"
#include "matmul/blas.cuh"
#include "reduction.cuh"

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

struct product_sum {
    template <class Tiling> using shared = factor_slices<Tiling>;
    reduction_size size;
    asz_product p;

    template <class Tiling>
    static DEVICE void stage(typename Tiling::slice &to, const asz_matrix &m, int rows, int steps) {
        Tiling::each_place(is_nearer_in_memory(m.column, m.row), [&](int k, int row) {
            to.at[k][row] = row < rows && k < steps ? load_real(m.dtype, entry_of(m, row, k)) : 0;
        });
    }

    template <class Tiling>
    DEVICE void add(shared<Tiling> &slices, const tile_task &tile,
                    typename Tiling::sums &sums) const {
        const offsets<int64_t> entry = offsets_at(p.batch, tile.entry);
        tile.each_slice<Tiling>([&](int64_t segment, int64_t first, int steps, bool ends_run) {
            const offsets<int64_t> at = offsets_at(p.segments, segment);
            stage<Tiling>(slices.a,
                          submatrix(p.a, entry.of[PRODUCT_A] + at.of[PRODUCT_A], tile.top, first),
                          tile.rows, steps);
            stage<Tiling>(slices.b,
                          submatrix(transposed(p.b), entry.of[PRODUCT_B] + at.of[PRODUCT_B],
                                    tile.left, first),
                          tile.columns, steps);
            slices.multiply(sums, steps, ends_run);
        });
    }

    DEVICE auto writer(int64_t entry) const {
        return [write = result_writer(p, entry)](int64_t row, int64_t column, real sum) {
            write(row, column, NUMBER(write.p.alpha_real) * sum);
        };
    }
};

/* The pass after cuBLAS, or the only one if there are no terms. */
struct finish_job {
    asz_product p;
    const real *products; /* dense; or NULL if they are in out, or there are none */

    DEVICE void operator()(int64_t result) const {
        int64_t entry = result;
        const int64_t column = take_digit(entry, p.columns), row = take_digit(entry, p.rows);
        const result_writer write(p, entry);
        const char *in_out = entry_of(write.out, row, column);
        const real *sum = products ? products + result : reinterpret_cast<const real *>(in_out);
        write(row, column, p.depth == 0 ? 0 : *sum);
    }
};

/* The plan with a dense tensor of reals for its out, and no c. */
asz_product into_dense(asz_product p, real *products) {
    p.out = {reinterpret_cast<char *>(products), REAL_DTYPE, p.columns * REAL_SIZE, REAL_SIZE};
    ptrdiff_t stride = p.rows * p.out.row;
    for (int d = p.batch.ndim - 1; d >= 0; d--) {
        p.batch.dim[d].stride[PRODUCT_OUT] = stride;
        stride *= p.batch.dim[d].size;
    }
    return p;
}

int64_t results_of(const asz_product &p) { return loop_count(&p.batch) * p.rows * p.columns; }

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

void multiply_in_tiles(asz_queue &queue, const asz_product &p) {
    reduce(queue,
           product_sum{{loop_count(&p.batch), p.rows, p.columns, loop_count(&p.segments), p.depth},
                       p});
}

/* `products` is room for them, or NULL if out can hold them. */
void multiply_and_finish(asz_queue &queue, const asz_product &p, real *products) {
    if (asz_blas_multiply(queue, products ? into_dense(p, products) : p, 0))
        launch_threads(queue, results_of(p), finish_job{p, products});
    else
        multiply_in_tiles(queue, p);
}

/* cuBLAS adds c only if c is out. Any other c, and the activation, take a second pass; for a
 * 16-bit out that starts from f32 products, so that results are rounded once. */
void multiply_with_blas(asz_queue &queue, const asz_product &p) {
    const bool in_place = p.c.data == p.out.data;
    if (p.activation == ASZ_ACT_NONE && (in_place || !p.c.data)) {
        if (!asz_blas_multiply(queue, p, in_place ? p.beta : 0))
            multiply_in_tiles(queue, p);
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

} // namespace

asz_status KERNEL(asz_product)(const asz_call *call, const asz_product *plan) {
    asz_queue queue(call);
    if (plan->depth == 0)
        launch_threads(queue, results_of(*plan), finish_job{*plan, nullptr});
    else
        multiply_with_blas(queue, *plan);
    return queue.status();
}
