/* Our own tiles, for the products whose strides or dtypes cuBLAS cannot take. */
#include "matmul/kernels.cuh"
#include "matmul/result.cuh"
#include "reduction.cuh"

namespace {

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

} // namespace

void KERNEL(asz_product_general)(asz_queue &queue, const asz_product &p) {
    reduce(queue,
           product_sum{{loop_count(&p.batch), p.rows, p.columns, loop_count(&p.segments), p.depth},
                       p});
}
