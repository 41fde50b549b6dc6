/* The route "narrow": few rows against a b whose rows are contiguous and short. The register tile
 * reads b in place. */
#include "matmul/items.h"
#include "matmul/macrokernel.h"

enum {
    KC = MAX_MICROPANEL / MR < 128 ? MAX_MICROPANEL / MR : 128,
    PLAIN_SLICES = 128,
    CHAINED_ROWS = 4,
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

static void accumulate_chains(block_loop *loop, block_step *step) {
    const asz_matrix a = submatrix(loop->a, step->segment[PRODUCT_A], 0, step->slice_start);
    clear_sums(step);
    if (step->rows == 1)
        add_in_two_chains(step, a, 1);
    else if (step->rows == 2)
        add_in_two_chains(step, a, 2);
    else if (step->rows == 3)
        add_in_two_chains(step, a, 3);
    else
        add_in_two_chains(step, a, CHAINED_ROWS);
}

static void multiply(product_item *item) {
    block_loop *loop = &item->loop;
    const bool is_chained = LANES >= 8 && item->plan->rows <= CHAINED_ROWS &&
                            item->plan->columns <= LANES && loop->a.dtype == REAL_DTYPE;
    loop->unpacked = loop->dense_micropanels = true;
    loop->own_micropanels = is_chained;
    loop->kc = is_chained && LARGE_STACK ? 2 * KC : KC;
    loop->plain_slices = PLAIN_SLICES;
    loop->accumulate = is_chained ? accumulate_chains : accumulate;
    run_blocks(loop);
}

void KERNEL(asz_product_narrow)(const void *plan, int64_t begin, int64_t end) {
    multiply_items(plan, begin, end, multiply);
}
