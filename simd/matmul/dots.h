/* The kernel for few rows against a b whose columns are contiguous: vectors run along the depth,
 * four columns against up to DOT_ROWS rows at a time. The term of two zeros must be 0. */
#ifndef ASZ_SIMD_MATMUL_DOTS_H
#define ASZ_SIMD_MATMUL_DOTS_H

#include "matmul/blocks.h"
#include "matmul/tile.h"

enum {
    /* The depth of a plain sum, over all its lanes. */
    LONGEST_DOT = IS_SCALAR ? 256 : 1024,
    /* MR rows of this depth take at most half the workspace. */
    FITTING_DOT = WORKSPACE / (2 * MR) / LANES * LANES,
    DOT_KC = FITTING_DOT < LONGEST_DOT ? FITTING_DOT : LONGEST_DOT,
    /* How many such sums a product may add plainly. */
    PLAIN_DOTS = 56,
    /* With four columns, as many rows as the registers allow. */
    DOT_ROWS = TRAIT(REGISTERS, ASZ_KERNEL_ISA) < 16 ? 1 : 3,
    /* With more lanes, one row waits on memory, and a leaner loop gains nothing. */
    HAS_ONE_ROW_LOOP = F32_LANES <= 4,
    /* From this many columns on, b is read as four streams. */
    STREAMED_COLUMNS = 64,
    /* A microcontroller gains nothing by streams, and stores neighbouring sums as one vector. */
    READS_STREAMS = !ISA_IS(helium)
};

/* One dot product on its own, in four chains. */
INLINE real dot_of(const real *a, const real *b, int depth) {
    vreal sum[4] = {v_zero(), v_zero(), v_zero(), v_zero()};
    ptrdiff_t k = 0;
    for (; k + (ptrdiff_t)4 * LANES <= depth; k += (ptrdiff_t)4 * LANES) {
        UNROLL
        for (ptrdiff_t v = 0; v < 4; v++)
            sum[v] = v_fma(v_load(a + k + v * LANES), v_load(b + k + v * LANES), sum[v]);
    }
    for (; k < depth; k += LANES) {
        const int lanes = (int)min64(depth - k, LANES);
        sum[0] = v_fma(v_load_n(a + k, lanes), v_load_n(b + k, lanes), sum[0]);
    }
    return v_sum(v_add(v_add(sum[0], sum[1]), v_add(sum[2], sum[3])));
}

/* What becomes of a column's terms. */
typedef enum {
    DOTS_ADDED,
    DOTS_LARGEST,     /* the term keeps the largest magnitude */
    DOTS_WITH_SQUARES /* added; and the column's own squares are summed as a second row's terms */
} dot_fold;

/* The last n of some elements of a narrow dtype, which are at least a vector. */
INLINE vreal v_load_last(asz_dtype dtype, const char *p, int n) {
    const ptrdiff_t repeated = LANES - n;
    return v_keep(v_le(v_set((real)repeated), v_iota()),
                  v_load_as(dtype, p - repeated * dtype_size(dtype)));
}

INLINE void add_dot_terms(vreal sum[][4], term_fn *term, dot_fold fold, int rows, micropanel a,
                          asz_dtype dtype, const char *const *column, ptrdiff_t k, int lanes) {
    const bool steps_back = lanes < LANES && dtype != REAL_DTYPE && k >= LANES;
    vreal row[DOT_ROWS];
    UNROLL
    for (int r = 0; r < rows; r++) {
        const real *from = a.data + r * a.row + k;
        row[r] = lanes == LANES ? v_load(from)
                 : steps_back   ? v_load_last(REAL_DTYPE, (const char *)from, lanes)
                                : v_load_n(from, lanes);
    }
    UNROLL
    for (int c = 0; c < 4; c++) {
        const char *from = column[c] + k * dtype_size(dtype);
        const vreal b = lanes < LANES && steps_back ? v_load_last(dtype, from, lanes)
                                                    : v_load_first(dtype, from, lanes);
        UNROLL
        for (int r = 0; r < rows; r++)
            sum[r][c] = term(row[r], b, sum[r][c]);
        if (fold == DOTS_WITH_SQUARES)
            sum[1][c] = product_term(b, b, sum[1][c]);
    }
}

/* to[c * gap] += the lanes of sum[c], in the same order for any gap. */
INLINE void add_four_sums(real *to, ptrdiff_t gap, const vreal sum[4]) {
    real four[4] = {-(real)0, -(real)0, -(real)0, -(real)0};
    v_add_sums(four, sum);
    UNROLL
    for (ptrdiff_t c = 0; c < 4; c++)
        to[c * gap] += four[c];
}

INLINE void keep_four_largest(real *to, ptrdiff_t gap, const vreal sum[4]) {
    UNROLL
    for (ptrdiff_t c = 0; c < 4; c++) {
        const vreal largest = m_all(v_eq(sum[c], sum[c])) ? v_largest(sum[c]) : v_set((real)NAN);
        v_store_n(to + c * gap, v_max_magnitude(largest, v_set(to[c * gap])), 1);
    }
}

/* Four columns that are `gap` apart. If it is 1 they may run past the last, which they repeat. Only
 * one row can have its columns' squares summed. */
INLINE void dot_tile(const block_step *step, term_fn *term, dot_fold fold, real *squares,
                     int first_row, int rows, int first_column, int gap, ptrdiff_t k,
                     asz_dtype dtype) {
    const micropanel a = {step->a.data + first_row * step->a.row, step->a.row, 1};
    const int sums = fold == DOTS_WITH_SQUARES ? 2 : rows;
    const char *column[4];
    vreal sum[DOT_ROWS + 1][4];
    UNROLL
    for (int c = 0; c < 4; c++) {
        column[c] =
            step->b.data + min64(first_column + c * gap, step->columns - 1) * step->b.column;
        UNROLL
        for (int r = 0; r < sums; r++)
            sum[r][c] = v_zero();
    }
    const ptrdiff_t depth = (ptrdiff_t)min64(k + LONGEST_DOT, step->depth);
    for (; k + LANES <= depth; k += LANES)
        add_dot_terms(sum, term, fold, rows, a, dtype, column, k, LANES);
    if (k < depth)
        add_dot_terms(sum, term, fold, rows, a, dtype, column, k, (int)(depth - k) % LANES);
    UNROLL
    for (int r = 0; r < sums; r++) {
        real *const to =
            (r < rows ? step->sums + (first_row + r) * step->pitch : squares) + first_column;
        if (fold == DOTS_LARGEST)
            keep_four_largest(to, gap, sum[r]);
        else if (IS_SCALAR || gap == 1)
            v_add_sums(to, sum[r]);
        else
            add_four_sums(to, gap, sum[r]);
    }
}

/* Loads one vector or four, and moves the pointer on. On Arm, one instruction does both. */
INLINE void load_next(const char **from, size_t count, vreal *vectors) {
    if (count == 4)
        v_load_four((const real *)*from, vectors);
    else
        *vectors = v_load((const real *)*from);
    *from = opaque(*from + count * sizeof(vreal));
}

/* Four vectors of the row against each column, whose pointers all move on. */
INLINE void add_row_terms(vreal sum[4], term_fn *term, const char **row, const char *column[4]) {
    /* Where the registers allow, all loads come first, so that an in-order core need not wait. */
    enum { AHEAD = TRAIT(REGISTERS, ASZ_KERNEL_ISA) >= 32 };
    vreal a[4], b[4][4];
    if (AHEAD) {
        load_next(row, 4, a);
        UNROLL
        for (int c = 0; c < 4; c++)
            load_next(&column[c], 4, b[c]);
    }
    UNROLL
    for (int v = 0; v < 4; v++) {
        if (!AHEAD)
            load_next(row, 1, &a[v]);
        UNROLL
        for (int c = 0; c < 4; c++) {
            if (!AHEAD)
                load_next(&column[c], 1, &b[c][v]);
            sum[c] = v_settled(term(a[v], b[c][v], sum[c]));
        }
    }
}

/* One row against 4 * quarter columns of reals, with the same sums as dot_tile gives. */
INLINE void one_row_dots(const block_step *step, term_fn *term, ptrdiff_t quarter, int k) {
    const int depth = (int)min64(step->depth - k, LONGEST_DOT), turns = depth / (4 * LANES);
    const ptrdiff_t stride = step->b.column, rest = depth - turns * 4 * LANES;
    const real *const a = step->a.data + k;
    const char *const b = step->b.data + k * REAL_SIZE;
    real *const sums = step->sums;
    const ptrdiff_t gap = READS_STREAMS ? quarter : 1;
    for (ptrdiff_t tile = 0; tile < quarter; tile++) {
        const ptrdiff_t first = READS_STREAMS ? tile : 4 * tile;
        const char *row = (const char *)a, *column[4];
        vreal sum[DOT_ROWS][4];
        UNROLL
        for (ptrdiff_t c = 0; c < 4; c++) {
            column[c] = b + (first + c * gap) * stride;
            sum[0][c] = v_zero();
        }
        for (int turn = 0; turn < turns; turn++)
            add_row_terms(sum[0], term, &row, column);
        for (ptrdiff_t i = 0; i < rest; i += LANES)
            add_dot_terms(sum, term, DOTS_ADDED, 1, (micropanel){(const real *)row, 0, 1},
                          REAL_DTYPE, column, i, IS_SCALAR ? 1 : (int)min64(rest - i, LANES));
        if (READS_STREAMS)
            add_four_sums(sums + first, gap, sum[0]);
        else
            v_add_sums(sums + first, sum[0]);
    }
}

/* Short columns make short streams, which end before the processor has learnt them. Those are read
 * in order instead, and asked for well ahead. */
INLINE void prefetch_columns(const block_step *step, int first) {
    enum { AHEAD_BYTES = 6144 };
    const size_t stride = (size_t)step->b.column;
    for (size_t at = 0; at < 4 * stride; at += LINE_BYTES)
        prefetch(step->b.data, (size_t)first * stride + at + AHEAD_BYTES);
}

/* A wide b is read as four long streams, one in each quarter, which a processor prefetches far
 * better than four short ones side by side. Rows go `together` at a time, 1 or DOT_ROWS. */
INLINE void fold_dots(const block_step *step, term_fn *term, dot_fold fold, real *squares,
                      int together, asz_dtype dtype) {
    const bool in_order = !HAS_ONE_ROW_LOOP && step->prefetches;
    const int quarter =
        IS_SCALAR || in_order || step->columns < STREAMED_COLUMNS ? 0 : step->columns / 16 * 4;
    const int done =
        HAS_ONE_ROW_LOOP && fold == DOTS_ADDED && step->rows == 1 && dtype == REAL_DTYPE
            ? step->columns / 4
            : 0;
    for (int k = 0; done && k < step->depth; k += LONGEST_DOT)
        one_row_dots(step, term, done, k);
    for (int tile = done; 4 * tile < step->columns; tile++) {
        const int column = tile < quarter ? tile : 4 * tile, gap = tile < quarter ? quarter : 1;
        if (in_order)
            prefetch_columns(step, column);
        for (int k = 0; k < step->depth; k += LONGEST_DOT) {
            for (int row = 0; row < step->rows; row += together) {
                if (together == 1 || step->rows - row == 1)
                    dot_tile(step, term, fold, squares, row, 1, column, gap, k, dtype);
                else if (step->rows - row == 2)
                    dot_tile(step, term, fold, squares, row, 2, column, gap, k, dtype);
                else
                    dot_tile(step, term, fold, squares, row, DOT_ROWS, column, gap, k, dtype);
            }
        }
    }
}

INLINE void accumulate_dots(const block_step *step, term_fn *term, asz_dtype dtype) {
    fold_dots(step, term, DOTS_ADDED, NULL, DOT_ROWS, dtype);
}

#endif
