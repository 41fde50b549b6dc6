/* The route "rows": few rows against a b whose rows are contiguous. Those are read in place, scaled
 * and added to each row of sums, as BLAS's axpy does. */
#include "matmul/dots.h"
#include "matmul/items.h"

enum {
    /* Rows of b that are added in one pass over the sums. */
    AT_ONCE = 8,
    KC = IS_SCALAR ? AT_ONCE : 64,
    PLAIN_SLICES = IS_SCALAR ? 256 : 32
};

INLINE void add_scaled_rows(const block_step *step, int r, int k, int count, asz_dtype dtype) {
    const ptrdiff_t size = dtype_size(dtype), columns = step->columns;
    real *const sums = step->sums + r * step->pitch;
    const char *row[AT_ONCE];
    vreal factor[AT_ONCE];
    UNROLL
    for (int i = 0; i < count; i++) {
        row[i] = step->b.data + (k + i) * step->b.row;
        factor[i] = v_set(step->a.data[r * step->a.row + k + i]);
    }
    ptrdiff_t c = 0;
    for (; c + LANES <= columns; c += LANES) {
        vreal sum = v_mul(factor[0], v_load_as(dtype, row[0] + c * size));
        UNROLL
        for (int i = 1; i < count; i++)
            sum = v_fma(factor[i], v_load_as(dtype, row[i] + c * size), sum);
        v_store(sums + c, v_add(v_load(sums + c), sum));
    }
    if (c == columns)
        return;
    vreal sum = v_set((real)-0.0);
    for (int i = 0; i < count; i++)
        sum = v_fma(
            v_set(step->a.data[r * step->a.row + k + i]),
            v_load_tail(dtype, step->b.data + (k + i) * step->b.row + c * size, (int)(columns - c)),
            sum);
    v_store(sums + c, v_add(v_load(sums + c), sum));
}

INLINE void accumulate_rows(const block_step *step, asz_dtype dtype) {
    for (int k = 0; k < step->depth; k += step->depth - k >= AT_ONCE ? AT_ONCE : 1) {
        for (int r = 0; r < step->rows; r++) {
            if (step->depth - k >= AT_ONCE)
                add_scaled_rows(step, r, k, AT_ONCE, dtype);
            else
                add_scaled_rows(step, r, k, 1, dtype);
        }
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
