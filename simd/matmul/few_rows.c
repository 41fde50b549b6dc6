/* Products of few rows. Each element of b is used too seldom to be worth packing, so these read it
 * where it lies, in the order that it lies. */
#include "matmul/sweeps.h"

static void clear_sums(const block_step *step) {
    if (step->first)
        memset(step->sums, 0, sizeof(real) * (size_t)(step->rows * step->pitch));
}

/* The first n elements, then zeros. */
INLINE vreal v_load_tail(asz_dtype dtype, const char *p, int n) {
    if (dtype == REAL_DTYPE)
        return v_load_n((const real *)p, n);
    real lanes[LANES] = {0};
    load_row(lanes, dtype, p, dtype_size(dtype), n);
    return v_load(lanes);
}

/* ---- Columns of b are contiguous: dot products, four columns against up to three rows. ---- */

enum { DOT_ROWS = 3 };

INLINE void add_dot_terms(vreal sum[DOT_ROWS][4], int rows, strip a, asz_dtype dtype,
                          const char *const *column, ptrdiff_t k, int lanes) {
    vreal row[DOT_ROWS];
    UNROLL
    for (int r = 0; r < rows; r++)
        row[r] = lanes == LANES ? v_load(a.data + r * a.row + k)
                                : v_load_n(a.data + r * a.row + k, lanes);
    UNROLL
    for (int c = 0; c < 4; c++) {
        const char *from = column[c] + k * dtype_size(dtype);
        const vreal b = lanes == LANES ? v_load_as(dtype, from) : v_load_tail(dtype, from, lanes);
        UNROLL
        for (int r = 0; r < rows; r++)
            sum[r][c] = v_fma(row[r], b, sum[r][c]);
    }
}

INLINE void dot_tile(const block_step *step, int first_row, int rows, int first_column,
                     asz_dtype dtype) {
    const strip a = {step->a.data + first_row * step->a.row, step->a.row, 1};
    const char *column[4];
    vreal sum[DOT_ROWS][4];
    UNROLL
    for (int c = 0; c < 4; c++) {
        column[c] = step->b.data + min64(first_column + c, step->columns - 1) * step->b.column;
        UNROLL
        for (int r = 0; r < rows; r++)
            sum[r][c] = v_zero();
    }
    const ptrdiff_t depth = step->depth;
    ptrdiff_t k = 0;
    for (; k + LANES <= depth; k += LANES)
        add_dot_terms(sum, rows, a, dtype, column, k, LANES);
    if (k < depth)
        add_dot_terms(sum, rows, a, dtype, column, k, (int)(depth - k) % LANES);
    UNROLL
    for (int r = 0; r < rows; r++)
        v_add_sums(step->sums + (first_row + r) * step->pitch + first_column, sum[r]);
}

INLINE void sweep_dots(const block_step *step, asz_dtype dtype) {
    for (int column = 0; column < step->columns; column += 4) {
        for (int row = 0; row < step->rows; row += DOT_ROWS) {
            if (step->rows - row == 1)
                dot_tile(step, row, 1, column, dtype);
            else if (step->rows - row == 2)
                dot_tile(step, row, 2, column, dtype);
            else
                dot_tile(step, row, DOT_ROWS, column, dtype);
        }
    }
}

void KERNEL(asz_sweep_dots)(block_loop *loop, block_step *step) {
    clear_sums(step);
    if (REAL_IS_F64 || loop->b.dtype == ASZ_F32)
        sweep_dots(step, REAL_DTYPE);
    else if (dtype_is(loop->b.dtype, ASZ_F16))
        sweep_dots(step, ASZ_F16);
    else if (dtype_is(loop->b.dtype, ASZ_BF16))
        sweep_dots(step, ASZ_BF16);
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

INLINE void sweep_rows(const block_step *step, asz_dtype dtype) {
    for (int k = 0; k < step->depth; k += step->depth - k >= 8 ? 8 : 1) {
        for (int r = 0; r < step->rows; r++) {
            if (step->depth - k >= 8)
                add_scaled_rows(step, r, k, 8, dtype);
            else
                add_scaled_rows(step, r, k, 1, dtype);
        }
    }
}

void KERNEL(asz_sweep_rows)(block_loop *loop, block_step *step) {
    clear_sums(step);
    if (REAL_IS_F64 || loop->b.dtype == ASZ_F32)
        sweep_rows(step, REAL_DTYPE);
    else if (dtype_is(loop->b.dtype, ASZ_F16))
        sweep_rows(step, ASZ_F16);
    else if (dtype_is(loop->b.dtype, ASZ_BF16))
        sweep_rows(step, ASZ_BF16);
}
