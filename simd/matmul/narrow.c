/* The route "narrow": few rows against a b whose rows are contiguous and short. The register tile
 * reads b in place. */
#include "matmul/items.h"
#include "matmul/macrokernel.h"

enum {
    KC = MAX_MICROPANEL / MR < 128 ? MAX_MICROPANEL / MR : 128,
    PLAIN_SLICES = 128,
    CHAINED_ROWS = 6,
    PREFETCH_STEPS = 256
};

static void accumulate(block_loop *loop, block_step *step) {
    const tile_target target = own_sums(step);
    (void)loop;
    multiply_unpacked(&(unpacked_product){step->a, (const real *)step->b.data,
                                          step->b.row / REAL_SIZE, step->rows, step->columns,
                                          step->depth},
                      &target);
}

/* So few sums would each wait for their last term. So even and odd steps have sums of their own. */
INLINE void add_in_two_chains(const block_step *step, asz_matrix a, int rows) {
    const int columns = step->columns, depth = step->depth;
    vreal sum[2][CHAINED_ROWS];
    UNROLL
    for (int r = 0; r < rows; r++)
        sum[0][r] = sum[1][r] = v_zero();
    for (ptrdiff_t k = 0; k < depth; k += 2) {
        prefetch(step->b.data, (size_t)(k + PREFETCH_STEPS) * (size_t)step->b.row);
        prefetch(a.data, (size_t)(k + PREFETCH_STEPS) * (size_t)a.column);
        UNROLL
        for (int odd = 0; odd < 2; odd++) {
            if (k + odd == depth)
                break;
            const vreal b = v_load_n((const real *)submatrix(step->b, 0, k + odd, 0).data, columns);
            UNROLL
            for (int r = 0; r < rows; r++)
                sum[odd][r] =
                    v_fma(v_set(*(const real *)submatrix(a, 0, r, k + odd).data), b, sum[odd][r]);
        }
    }
    UNROLL
    for (int r = 0; r < rows; r++) {
        real *const to = step->sums + r * step->pitch;
        v_store(to, v_add(v_load(to), v_add(sum[0][r], sum[1][r])));
    }
}

/* How many steps of the depth one vector holds, of a's row and of b; or 0. Two would gain nothing.
 */
INLINE int steps_side_by_side(const block_loop *loop) {
    const int64_t widest = max64(loop->a.column, loop->b.row), bytes = LANES * REAL_SIZE;
    return HAS_WIDE_PERMUTE && loop->a.column > 0 && loop->b.row >= loop->columns * REAL_SIZE &&
                   3 * widest <= bytes
               ? (int)bytes / (int)widest
               : 0;
}

#if HAS_WIDE_PERMUTE
/* Several rows of b share a vector, as in a point cloud's covariance, and a permutation brings each
 * its factor. The lanes between them sum whatever lies there, and are dropped. */
INLINE void add_side_by_side(const block_step *step, asz_matrix a, int rows, int steps) {
    const int a_pitch = (int)(a.column / REAL_SIZE), b_pitch = (int)(step->b.row / REAL_SIZE),
              columns = step->columns, depth = step->depth;
    const vint factor_of_lane =
        vi_mul(vi_from_real(v_div(v_iota(), v_set((real)b_pitch))), vi_set(a_pitch));
    vreal sum[CHAINED_ROWS];
    UNROLL
    for (int r = 0; r < rows; r++)
        sum[r] = v_zero();
    for (ptrdiff_t k = 0; k < depth; k += steps) {
        const int last = (int)min64(depth - k, steps) - 1;
        const vreal b =
            v_load_n((const real *)step->b.data + k * b_pitch, last * b_pitch + columns);
        UNROLL
        for (int r = 0; r < rows; r++) {
            const vreal own =
                v_load_n((const real *)submatrix(a, 0, r, k).data, last * a_pitch + 1);
            sum[r] = v_fma(v_permute2(own, own, factor_of_lane), b, sum[r]);
        }
    }
    UNROLL
    for (int r = 0; r < rows; r++) {
        real *const to = step->sums + r * step->pitch;
        vreal total = sum[r];
        for (int k = 1; k < steps; k++)
            total = v_add(total, v_permute2(sum[r], sum[r],
                                            vi_add(vi_from_real(v_iota()), vi_set(k * b_pitch))));
        v_store_n(to, v_add(v_load(to), total), columns);
    }
}
#endif

INLINE void add_few_rows(const block_step *step, asz_matrix a, int rows, int steps) {
#if HAS_WIDE_PERMUTE
    if (steps > 0) {
        add_side_by_side(step, a, rows, steps);
        return;
    }
#endif
    (void)steps;
    add_in_two_chains(step, a, rows);
}

static void accumulate_chains(block_loop *loop, block_step *step) {
    const asz_matrix a = submatrix(loop->a, step->segment[PRODUCT_A], 0, step->slice_start);
    const int steps = steps_side_by_side(loop);
    clear_sums(step);
    UNROLL
    for (int rows = 1; rows <= CHAINED_ROWS; rows++)
        if (step->rows == rows)
            add_few_rows(step, a, rows, steps);
}

/* Each lane of a slice sums KC terms at most. */
static_assert(!LARGE_STACK || CHAINED_ROWS * KC * LANES <= MAX_MICROPANEL, "a slice fits");

static void multiply(product_item *item) {
    block_loop *loop = &item->loop;
    const bool is_chained = LANES >= 8 && item->plan->rows <= CHAINED_ROWS &&
                            item->plan->columns <= LANES && loop->a.dtype == REAL_DTYPE;
    loop->unpacked = loop->dense_micropanels = true;
    loop->own_micropanels = is_chained;
    loop->kc = is_chained && LARGE_STACK ? KC * (int)max64(steps_side_by_side(loop), 2) : KC;
    loop->plain_slices = PLAIN_SLICES;
    loop->accumulate = is_chained ? accumulate_chains : accumulate;
    run_blocks(loop);
}

void KERNEL(asz_product_narrow)(const void *plan, int64_t begin, int64_t end) {
    multiply_items(plan, begin, end, multiply);
}
