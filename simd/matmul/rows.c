/* The route "rows": few rows against a b whose rows are contiguous. Those are read in place, scaled
 * and added to each row of sums, as BLAS's axpy does. */
#include "matmul/dots.h"
#include "matmul/items.h"

enum {
    /* Rows of b that are added in one pass over the sums. */
    AT_ONCE = 8,
    /* Rows of sums that share those loads, as far as their factors fit the registers. */
    TOGETHER = TRAIT(REGISTERS, ASZ_KERNEL_ISA) >= 3 * AT_ONCE ? 2 : 1,
    KC = IS_SCALAR ? AT_ONCE : 64,
    PLAIN_SLICES = IS_SCALAR ? 256 : 32
};

static_assert(KC * MR <= MAX_MICROPANEL, "a micropanel leaves room for its sums");

/* Adds `count` rows of b to the whole vectors of `rows` rows of sums. */
INLINE void add_scaled_rows(const block_step *step, int first, int rows, int k, int count,
                            asz_dtype dtype) {
    const ptrdiff_t size = dtype_size(dtype), columns = step->columns, pitch = step->pitch;
    real *const sums = step->sums + first * pitch;
    const char *row[AT_ONCE];
    vreal factor[TOGETHER][AT_ONCE];
    UNROLL
    for (int i = 0; i < count; i++) {
        row[i] = step->b.data + (k + i) * step->b.row;
        UNROLL
        for (int r = 0; r < rows; r++)
            factor[r][i] = v_set(step->a.data[(first + r) * step->a.row + k + i]);
    }
    for (ptrdiff_t c = 0; c + LANES <= columns; c += LANES) {
        vreal sum[TOGETHER] = {v_zero()};
        UNROLL
        for (int i = 0; i < count; i++) {
            const vreal loaded = v_load_as(dtype, row[i] + c * size),
                        b = rows > 1 ? v_settled(loaded) : loaded;
            UNROLL
            for (int r = 0; r < rows; r++)
                sum[r] = i == 0 ? v_mul(factor[r][0], b) : v_fma(factor[r][i], b, sum[r]);
        }
        UNROLL
        for (int r = 0; r < rows; r++)
            v_store(sums + r * pitch + c, v_add(v_load(sums + r * pitch + c), sum[r]));
    }
}

/* The same for the last, partial vector of one row. In a narrow dtype it steps back if it can,
 * which is quicker than a short load. */
INLINE void add_scaled_tails(const block_step *step, int r, int k, int count, asz_dtype dtype) {
    const bool steps_back = dtype != REAL_DTYPE && step->columns > LANES;
    const int rest = step->columns % LANES;
    const ptrdiff_t c = step->columns - (steps_back ? LANES : rest);
    real *const sums = step->sums + r * step->pitch + c;
    vreal sum = v_set((real)-0.0);
    for (int i = 0; i < count; i++) {
        const char *const from = step->b.data + (k + i) * step->b.row + c * dtype_size(dtype);
        sum = v_fma(v_set(step->a.data[r * step->a.row + k + i]),
                    steps_back ? v_load_as(dtype, from) : v_load_tail(dtype, from, rest), sum);
    }
    if (steps_back)
        sum = v_select(v_lt(v_iota(), v_set((real)(LANES - rest))), v_set((real)-0.0), sum);
    v_store(sums, v_add(v_load(sums), sum));
}

INLINE void accumulate_rows(const block_step *step, asz_dtype dtype) {
    for (int k = 0, count; k < step->depth; k += count) {
        count = step->depth - k >= AT_ONCE ? AT_ONCE : 1;
        int r = 0;
        for (; TOGETHER > 1 && count == AT_ONCE && r + TOGETHER <= step->rows; r += TOGETHER)
            add_scaled_rows(step, r, TOGETHER, k, AT_ONCE, dtype);
        for (; r < step->rows; r++) {
            if (count == AT_ONCE)
                add_scaled_rows(step, r, 1, k, AT_ONCE, dtype);
            else
                add_scaled_rows(step, r, 1, k, 1, dtype);
        }
        for (r = 0; step->columns % LANES != 0 && r < step->rows; r++)
            add_scaled_tails(step, r, k, count, dtype);
    }
}

static void accumulate(block_loop *loop, block_step *step) {
    clear_sums(step);
    if (REAL_IS_F64 || loop->b.dtype == ASZ_F32)
        accumulate_rows(step, REAL_DTYPE);
    else if (dtype_is(loop->b.dtype, ASZ_F16))
        accumulate_rows(step, ASZ_F16);
    else if (dtype_is(loop->b.dtype, ASZ_BF16))
        accumulate_rows(step, ASZ_BF16);
}

static void multiply(product_item *item) {
    block_loop *loop = &item->loop;
    loop->unpacked = loop->dense_micropanels = true;
    loop->kc = KC;
    loop->plain_slices = PLAIN_SLICES;
    loop->accumulate = accumulate;
    run_blocks(loop);
}

void KERNEL(asz_product_rows)(const void *plan, int64_t begin, int64_t end) {
    multiply_items(plan, begin, end, multiply);
}
