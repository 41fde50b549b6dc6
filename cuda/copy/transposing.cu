/* The route "transposing". A tile goes through shared memory, so that neighbouring threads read
 * down its columns, where src is dense, and write along its rows, where dst is. */
#include "copy/kernels.cuh"
#include "elements.cuh"
#include "warps.cuh"

namespace {

/* A tile has 2^TILE_BITS elements, and each of its sides is a power of two. */
constexpr int TILE_BITS = 12, LEAST_SIDE_BITS = 2;

struct transposing_job {
    static constexpr int THREADS = 256, BLOCKS = 4, EACH = (1 << TILE_BITS) / THREADS;
    struct shared {
        float at[(1 << TILE_BITS) + (1 << (TILE_BITS - LEAST_SIDE_BITS))];
    };
    asz_copy_plan plan;
    int row_bits, column_bits, pitch;

    DEVICE void operator()(block_place block, shared &tile) const {
        const int64_t top = block.y << row_bits, left = block.x << column_bits;
        const int rows = (int)min64(plan.rows.size - top, 1 << row_bits),
                  columns = (int)min64(plan.columns.size - left, 1 << column_bits);
        const offsets<int64_t> plane = offsets_at(plan.planes, block.z);
        const auto offset = [&](int operand, int64_t row, int64_t column) {
            return row * plan.rows.stride[operand] + column * plan.columns.stride[operand];
        };
        const char *const from = plan.src + (plane.of[COPY_SRC] + offset(COPY_SRC, top, left));
        char *const to = plan.dst + (plane.of[COPY_DST] + offset(COPY_DST, top, left));

        with_dtype(plan.src_dtype, [&](asz_dtype dtype) {
            float value[EACH];
            UNROLL
            for (int i = 0; i < EACH; i++) {
                const int e = i * THREADS + own_thread(), column = e >> row_bits,
                          row = e & ((1 << row_bits) - 1);
                value[i] = row < rows && column < columns
                               ? v_load_as(dtype, from + offset(COPY_SRC, row, column))
                               : 0;
            }
            UNROLL
            for (int i = 0; i < EACH; i++) {
                const int e = i * THREADS + own_thread();
                tile.at[(e & ((1 << row_bits) - 1)) * pitch + (e >> row_bits)] = value[i];
            }
        });
        __syncthreads();
        with_dtype(plan.dst_dtype, [&](asz_dtype dtype) {
            UNROLL_BY(4)
            for (int i = 0; i < EACH; i++) {
                const int e = i * THREADS + own_thread(), row = e >> column_bits,
                          column = e & ((1 << column_bits) - 1);
                if (row < rows && column < columns)
                    v_store_as(dtype, to + offset(COPY_DST, row, column),
                               tile.at[row * pitch + column]);
            }
        });
    }
};

/* A short side is taken whole, which leaves more of the tile to the other. */
int bits_of_side(int64_t size) {
    int bits = LEAST_SIDE_BITS;
    while (bits < TILE_BITS / 2 && size > 1 << bits)
        bits++;
    return bits;
}

} // namespace

void asz_copy_transposing(asz_queue &queue, const asz_copy_plan &whole) {
    asz_copy_plan plan = as_numbers(whole);
    const int down = src_inner_dim(plan.planes);
    plan.columns = asz_loop_take(&plan.planes, plan.planes.ndim - 1);
    plan.rows = asz_loop_take(&plan.planes, down);
    const int row_bits = plan.rows.size < plan.columns.size
                             ? bits_of_side(plan.rows.size)
                             : TILE_BITS - bits_of_side(plan.columns.size),
              column_bits = TILE_BITS - row_bits;
    /* The padding puts what a warp reads of src in different banks. */
    const int pitch = (1 << column_bits) + (int)max64(WARP >> row_bits, 1);
    launch_blocks(queue,
                  {ceil_div(plan.columns.size, 1 << column_bits),
                   ceil_div(plan.rows.size, 1 << row_bits), loop_count(&plan.planes)},
                  transposing_job{plan, row_bits, column_bits, pitch});
}
