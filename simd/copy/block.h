/* A block of a copy: some of its plan's rows and columns. */
#ifndef ASZ_SIMD_COPY_BLOCK_H
#define ASZ_SIMD_COPY_BLOCK_H

#include "copy/plan.h"
#include "vec/dtypes.h"

typedef void copy_block_fn(const asz_copy_plan *plan, char *dst, const char *src, int rows,
                           int columns);

copy_block_fn KERNEL_F32(asz_copy_block), KERNEL_F64(asz_copy_block);
#define copy_block KERNEL(asz_copy_block)

/* The one change of width that a transposition makes on its way. */
INLINE bool narrows_doubles(const asz_copy_plan *plan) {
    return plan->src_dtype == ASZ_F64 && plan->dst_dtype == ASZ_F32 &&
           plan->columns.stride[COPY_DST] == dtype_size(ASZ_F32);
}

/* These dtypes are converted by vectors only in dense rows, so a change of layout is made apart. */
INLINE bool goes_in_stages(const asz_copy_plan *plan) {
    enum { LEAST_ELEMENTS = 64 };
    const unsigned dense_only =
        DTYPE_BIT(ASZ_BOOL) | DTYPE_BIT(ASZ_I32) | DTYPE_BIT(ASZ_I64) | DTYPE_BIT(ASZ_F64);
    const asz_dtype to = plan->dst_dtype, from = plan->src_dtype;
    return !IS_SCALAR && to != from && !narrows_doubles(plan) &&
           (dtype_in(to, dense_only) || dtype_in(from, dense_only)) &&
           plan->block_rows * plan->block_columns >= LEAST_ELEMENTS &&
           (plan->columns.stride[COPY_DST] != dtype_size(to) ||
            plan->columns.stride[COPY_SRC] != dtype_size(from));
}

/* Rows that lie end to end on both sides are converted as one. */
static void convert_block(const asz_copy_plan *plan, char *dst, const char *src, int rows,
                          int columns) {
    const ptrdiff_t *down = plan->rows.stride, *across = plan->columns.stride;
    const bool is_one_run = across[COPY_DST] == dtype_size(plan->dst_dtype) &&
                            down[COPY_DST] == columns * across[COPY_DST] &&
                            across[COPY_SRC] == dtype_size(plan->src_dtype) &&
                            down[COPY_SRC] == columns * across[COPY_SRC];
    copy_block(plan, dst, src, is_one_run ? 1 : rows, is_one_run ? rows * columns : columns);
}

/* One stage only moves elements, between the side that is not dense and a few dense rows. The other
 * converts, between those rows and the other side. */
static NOINLINE void copy_in_stages(const asz_copy_plan *plan, char *dst, const char *src, int rows,
                                    int columns) {
    enum { TRANSPOSED_ROWS = 4, ROW_BYTES = 768 };
    VEC_ALIGNED char staged[TRANSPOSED_ROWS * ROW_BYTES];
    const ptrdiff_t *down = plan->rows.stride, *across = plan->columns.stride;
    const bool moves_first = across[COPY_SRC] != dtype_size(plan->src_dtype);
    const asz_dtype dtype = moves_first ? plan->src_dtype : plan->dst_dtype;
    const int size = dtype_size(dtype), widest = (int)min64(columns, ROW_BYTES / size),
              tallest = ROW_BYTES / size / widest * TRANSPOSED_ROWS;
    asz_copy_plan in = *plan, out = *plan;
    in.dst_dtype = out.src_dtype = dtype;
    in.rows.stride[COPY_DST] = out.rows.stride[COPY_SRC] = (ptrdiff_t)widest * size;
    in.columns.stride[COPY_DST] = out.columns.stride[COPY_SRC] = size;
    copy_block_fn *const move = size == 8 ? copy_block : KERNEL_F32(asz_copy_block),
                         *const stage_in = moves_first ? move : convert_block,
                         *const stage_out = moves_first ? convert_block : move;
    for (ptrdiff_t row = 0; row < rows; row += tallest) {
        for (ptrdiff_t column = 0; column < columns; column += widest) {
            const int height = (int)min64(rows - row, tallest),
                      width = (int)min64(columns - column, widest);
            stage_in(&in, staged, src + row * down[COPY_SRC] + column * across[COPY_SRC], height,
                     width);
            stage_out(&out, dst + row * down[COPY_DST] + column * across[COPY_DST], staged, height,
                      width);
        }
    }
}

#endif
