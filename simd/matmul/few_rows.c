/* Products of few rows. Each element of b is used too seldom to be worth packing, so these read it
 * where it lies, in the order that it lies. */
#include "matmul/dots.h"
#include "matmul/sweeps.h"

void KERNEL(asz_accumulate_dots)(block_loop *loop, block_step *step) {
    clear_sums(step);
    if (REAL_IS_F64 || loop->b.dtype == ASZ_F32)
        accumulate_dots(step, product_term, REAL_DTYPE);
    else if (dtype_is(loop->b.dtype, ASZ_F16))
        accumulate_dots(step, product_term, ASZ_F16);
    else if (dtype_is(loop->b.dtype, ASZ_BF16))
        accumulate_dots(step, product_term, ASZ_BF16);
}

void KERNEL(asz_accumulate_one_dot)(block_loop *loop, block_step *step) {
    (void)loop;
    clear_sums(step);
    if (!IS_SCALAR)
        *step->sums += dot_of(step->a.data, (const real *)step->b.data, step->depth);
}

/* ---- Rows of b are contiguous: several of them at a time are added to each row of sums. ---- */

INLINE void add_scaled_rows(const block_step *step, int r, int k, int count, asz_dtype dtype) {
    const ptrdiff_t size = dtype_size(dtype), columns = step->columns;
    real *const sums = step->sums + r * step->pitch;
    const char *row[8];
    vreal factor[8];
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
    for (int k = 0; k < step->depth; k += step->depth - k >= 8 ? 8 : 1) {
        for (int r = 0; r < step->rows; r++) {
            if (step->depth - k >= 8)
                add_scaled_rows(step, r, k, 8, dtype);
            else
                add_scaled_rows(step, r, k, 1, dtype);
        }
    }
}

void KERNEL(asz_accumulate_rows)(block_loop *loop, block_step *step) {
    clear_sums(step);
    if (REAL_IS_F64 || loop->b.dtype == ASZ_F32)
        accumulate_rows(step, REAL_DTYPE);
    else if (dtype_is(loop->b.dtype, ASZ_F16))
        accumulate_rows(step, ASZ_F16);
    else if (dtype_is(loop->b.dtype, ASZ_BF16))
        accumulate_rows(step, ASZ_BF16);
}
