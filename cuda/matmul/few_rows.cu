/* The route "few_rows", where reading the weights is the work: a warp takes one column of out, and
 * its lanes take that column's weights a packet at a time. */
#include "dtype_packets.cuh"
#include "matmul/kernels.cuh"
#include "matmul/result.cuh"
#include "warps.cuh"

namespace {

template <asz_dtype DTYPE> struct few_rows_job {
    static constexpr int WARPS = 4, THREADS = WARPS * WARP, BLOCKS = 6, BATCH = 4;
    using shared = no_shared_memory;
    using factors = dtype_packet<DTYPE, PACKET_BYTES / size_of(DTYPE)>;
    asz_product p;

    DEVICE void operator()(block_place block, shared &) const {
        const int64_t column = block.x * WARPS + own_warp();
        if (column >= p.columns)
            return;
        const int packets = (int)p.depth / factors::COUNT;
        const auto *const weights = reinterpret_cast<const factors *>(entry_of(p.b, 0, column));
        float sum[MOST_FEW_ROWS] = {};
        KEEP_LOOP
        for (int first = own_lane(); first < packets; first += BATCH * WARP) {
            const auto batch_of = [&](const factors *from, factors *to) {
                UNROLL
                for (int i = 0; i < BATCH; i++)
                    to[i] = first + i * WARP < packets ? from[first + i * WARP] : factors{};
            };
            factors a[BATCH], b[BATCH];
            batch_of(weights, b);
            UNROLL
            for (int row = 0; row < MOST_FEW_ROWS; row++) {
                if (row >= p.rows)
                    break;
                batch_of(reinterpret_cast<const factors *>(entry_of(p.a, row, 0)), a);
                UNROLL
                for (int e = 0; e < BATCH * factors::COUNT; e++)
                    sum[row] = v_fma(a[e / factors::COUNT][e % factors::COUNT],
                                     b[e / factors::COUNT][e % factors::COUNT], sum[row]);
            }
        }
        float own = 0;
        UNROLL
        for (int row = 0; row < MOST_FEW_ROWS; row++) {
            const float total = row < p.rows ? sum_lanes(sum[row]) : 0;
            own = row == own_lane() ? total : own;
        }
        if (own_lane() < p.rows)
            result_writer(p, 0)(own_lane(), column, NUMBER(p.alpha_real) * own);
    }
};

} // namespace

void asz_product_few_rows(asz_queue &queue, const asz_product &p) {
    with_constant<ASZ_F32, ASZ_F16, ASZ_BF16>(p.a.dtype, [&](auto dtype) {
        using job = few_rows_job<decltype(dtype)::value>;
        launch_blocks(queue, {ceil_div(p.columns, job::WARPS)}, job{p});
    });
}
