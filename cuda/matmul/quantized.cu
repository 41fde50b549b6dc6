/* Products of bytes, on plain tiles. A slice's sums are exact in f32, and their totals in 64 bits.
 */
#include "tiles.cuh"

namespace {

template <class Tiling> struct quantized_job {
    static constexpr int THREADS = Tiling::THREADS, BLOCKS = 1, M = Tiling::MICRO;
    static_assert(Tiling::SLICE * LARGEST_BYTE_TERM < 1 << 24);
    struct shared {
        typename Tiling::slice a, b;
    };
    asz_quantized_plan plan;

    static DEVICE void stage(typename Tiling::slice &to, const asz_matrix &m, int64_t rows,
                             int steps, int zero) {
        Tiling::each_place(is_nearer_in_memory(m.column, m.row), [&](int k, int row) {
            const int byte = row < rows && k < steps
                                 ? *reinterpret_cast<const uint8_t *>(entry_of(m, row, k))
                                 : zero & 0xff;
            to.at[k][row] = (real)((m.dtype == ASZ_I8 ? (int8_t)byte : byte) - zero);
        });
    }

    DEVICE void operator()(block_place block, shared &slices) const {
        const asz_product &p = plan.product;
        const offsets<int64_t> at = offsets_at(p.batch, block.z);
        const int64_t top = block.y * Tiling::SIDE, left = block.x * Tiling::SIDE;
        int64_t total[M][M] = {};
        for (int64_t first = 0; first < p.depth; first += Tiling::SLICE) {
            const int steps = (int)min64(p.depth - first, Tiling::SLICE);
            stage(slices.a, submatrix(p.a, at.of[PRODUCT_A], top, first), p.rows - top, steps,
                  plan.by.input_zero);
            stage(slices.b, submatrix(transposed(p.b), at.of[PRODUCT_B], left, first),
                  p.columns - left, steps, 0);
            __syncthreads();
            typename Tiling::sums sums = {};
            sums.add(slices.a, slices.b, steps,
                     [](real a, real b, real sum) { return v_fma(a, b, sum); });
            Tiling::each_sum([&](int i, int j) { total[i][j] += (int)sums.run[i][j]; });
            __syncthreads();
        }
        Tiling::each_sum([&](int i, int j) {
            const int64_t row = top + Tiling::row() + i, column = left + Tiling::column() + j;
            if (row < p.rows && column < p.columns)
                store_quantized(&plan.by, p.out.dtype,
                                entry_of(p.out, row, column) + at.of[PRODUCT_OUT], column,
                                total[i][j] + (p.c.data ? word_in(&p.c, column) : 0));
        });
    }
};

} // namespace

asz_status asz_gpu_quantized(const asz_call *call, const asz_quantized_plan *plan) {
    const asz_product &p = plan->product;
    asz_queue queue(call);
    with_tiling(p.rows, p.columns, [&](auto tiles) {
        using Tiling = decltype(tiles);
        launch_blocks(queue,
                      {ceil_div(p.columns, Tiling::SIDE), ceil_div(p.rows, Tiling::SIDE),
                       loop_count(&p.batch)},
                      quantized_job<Tiling>{*plan});
    });
    return queue.status();
}
