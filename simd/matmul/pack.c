#include "matmul/pack.h"

enum {
    /* Steps of a 16-bit operand that are widened on the stack before they are transposed. */
    STAGED_KC = LARGE_STACK ? 64 : 16,
    PREFETCH_ROWS = 8
};

/* The whole tiles of a b whose rows are contiguous. */
INLINE void copy_tiles(real *panel, asz_matrix b, asz_dtype dtype, int depth, int tiles) {
    const ptrdiff_t vector_bytes = (ptrdiff_t)LANES * dtype_size(dtype);
    for (ptrdiff_t k = 0; k < depth; k++) {
        const char *from = b.data + k * b.row;
        real *to = panel + k * NR;
        for (int tile = 0; tile < tiles;
             tile++, from += NR_VECTORS * vector_bytes, to += (ptrdiff_t)depth * NR) {
            prefetch(from, PREFETCH_ROWS * (size_t)b.row);
            UNROLL
            for (ptrdiff_t v = 0; v < NR_VECTORS; v++)
                v_store(to + v * LANES, v_load_as(dtype, from + v * vector_bytes));
        }
    }
}

/* One vector of columns, each of them contiguous reals. */
INLINE void transpose_columns(real *to, ptrdiff_t pitch, const char *from, ptrdiff_t stride,
                              int columns, int depth) {
    const lane_offsets at = column_offsets(stride, columns);
    ptrdiff_t k = 0;
    for (; k + 4 <= depth; k += 4) {
        /* Four iterations ask for one line of each of the next columns. */
        UNROLL
        for (int i = 0; i < LANES / 4; i++)
            prefetch(from + k * REAL_SIZE,
                     (size_t)(LANES + (k / 4 & 3) * (LANES / 4) + i) * (size_t)stride);
        vreal rows[4];
        v_gather4(opaque(from + k * REAL_SIZE), at, rows);
        UNROLL
        for (int i = 0; i < 4; i++)
            v_store(to + (k + i) * pitch, rows[i]);
    }
    if (!IS_SCALAR && k + 2 <= depth) {
        vreal rows[2];
        v_gather2(opaque(from + k * REAL_SIZE), at, rows);
        v_store(to + k++ * pitch, rows[0]);
        v_store(to + k++ * pitch, rows[1]);
    }
    for (; k < depth; k++)
        v_store(to + k * pitch, v_gather(opaque(from + k * REAL_SIZE), at));
}

/* Whole vectors of a narrow dtype; the rest as any other row. */
INLINE void widen_row(real *to, asz_dtype dtype, const char *from, int count) {
    int k = 0;
    for (; k + LANES <= count; k += LANES)
        v_store(to + k, v_load_as(dtype, from + (ptrdiff_t)k * dtype_size(dtype)));
    if (k < count)
        load_row(to + k, dtype, from + (ptrdiff_t)k * dtype_size(dtype), dtype_size(dtype),
                 count - k);
}

/* The first rows of m, as dense rows of reals. */
static void load_rows(real *to, ptrdiff_t pitch, asz_matrix m, int rows, int count) {
    const bool dense = !REAL_IS_F64 && m.column == 2;
    if (!IS_SCALAR && pitch == count && m.row == count * m.column) /* They are one row. */
        count *= rows, rows = 1;
    for (ptrdiff_t r = 0; r < rows; r++) {
        if (dense && dtype_is(m.dtype, ASZ_F16))
            widen_row(to + r * pitch, ASZ_F16, m.data + r * m.row, count);
        else if (dense && dtype_is(m.dtype, ASZ_BF16))
            widen_row(to + r * pitch, ASZ_BF16, m.data + r * m.row, count);
        else
            load_row(to + r * pitch, m.dtype, m.data + r * m.row, m.column, count);
    }
}

INLINE bool is_one_run(asz_matrix b, int depth) {
    return depth <= STAGED_KC && b.column == depth * b.row;
}

/* They are widened first: all at once, if they are short and follow one another. */
INLINE void transpose_narrow_columns(real *to, asz_matrix b, int depth, int columns) {
    VEC_ALIGNED real staged[LANES * STAGED_KC];
    for (int k = 0; k < depth; k += STAGED_KC) {
        const int n = (int)min64(depth - k, STAGED_KC),
                  pitch = is_one_run(b, depth) ? n : STAGED_KC;
        load_rows(staged, pitch, transposed(submatrix(b, 0, k, 0)), columns, n);
        transpose_columns(to + (ptrdiff_t)k * NR, NR, (const char *)staged, pitch * REAL_SIZE,
                          columns, n);
    }
}

/* One vector of columns, from rows that are contiguous. */
INLINE void copy_vector(real *to, asz_matrix b, asz_dtype dtype, int depth, int columns) {
    for (ptrdiff_t k = 0; k < depth; k++)
        v_store(to + k * NR, dtype != REAL_DTYPE && columns == LANES
                                 ? v_load_as(dtype, b.data + k * b.row)
                                 : v_load_tail(dtype, b.data + k * b.row, columns));
}

INLINE void pack_vector(real *to, asz_matrix b, int depth, int columns) {
    const bool is_real = b.dtype == REAL_DTYPE;
    if (is_real && b.row == REAL_SIZE) {
        transpose_columns(to, NR, b.data, b.column, columns, depth);
    } else if (!IS_SCALAR && !REAL_IS_F64 && b.row == dtype_size(b.dtype) &&
               (depth >= LANES || is_one_run(b, depth))) {
        transpose_narrow_columns(to, b, depth, columns);
    } else if (is_real && b.column == REAL_SIZE) {
        copy_vector(to, b, REAL_DTYPE, depth, columns);
    } else if (HAS_SHORT_LOADS && dtype_is(b.dtype, ASZ_F16) && b.column == dtype_size(ASZ_F16)) {
        copy_vector(to, b, ASZ_F16, depth, columns);
    } else if (HAS_SHORT_LOADS && b.column == dtype_size(b.dtype)) {
        copy_vector(to, b, b.dtype, depth, columns);
    } else {
        const lane_offsets at = column_offsets(b.column, columns);
        for (ptrdiff_t k = 0; k < depth; k++)
            v_store(to + k * NR, v_gather_as(b.dtype, opaque(b.data + k * b.row), at));
    }
}

void pack_panel(real *panel, const asz_matrix *from, int depth, int columns) {
    const asz_matrix b = *from;
    const int tiles = b.column == dtype_size(b.dtype) ? columns / NR : 0;
    if (tiles > 0 && (REAL_IS_F64 || b.dtype == ASZ_F32))
        copy_tiles(panel, b, REAL_DTYPE, depth, tiles);
    else if (tiles > 0 && dtype_is(b.dtype, ASZ_F16))
        copy_tiles(panel, b, ASZ_F16, depth, tiles);
    else if (tiles > 0)
        copy_tiles(panel, b, b.dtype, depth, tiles);

    int column = tiles * NR;
    const bool column_major = !IS_SCALAR && b.dtype == REAL_DTYPE && b.row == REAL_SIZE;
    for (; column_major && column + LANES <= columns; column += LANES)
        transpose_columns(panel_at(panel, depth, column), NR, b.data + column * b.column, b.column,
                          LANES, depth);
    for (; column < columns; column += LANES)
        pack_vector(panel_at(panel, depth, column), submatrix(b, 0, 0, column), depth,
                    (int)min64(columns - column, LANES));
    for (; column % NR; column += LANES)
        for (ptrdiff_t k = 0; k < depth; k++)
            v_store(panel_at(panel, depth, column) + k * NR, v_zero());
}

void pack_rows(real *to, ptrdiff_t pitch, const asz_matrix *b, int depth, int columns) {
    for (int column = 0; !IS_SCALAR && b->row == REAL_SIZE && column < columns; column += LANES)
        transpose_columns(to + column, pitch, b->data + column * b->column, b->column,
                          columns - column, depth);
    if (!IS_SCALAR && b->row != REAL_SIZE)
        load_rows(to, pitch, *b, depth, columns);
}

/* A column-major a has the micropanel's elements of one step side by side, and they stay so. */
INLINE void copy_steps(char *to, asz_matrix a, size_t size, int depth) {
    for (int k = 0; k < depth; k++) {
        prefetch(a.data + k * a.column, NEXT_MICROPANELS_BYTES);
        memcpy(to + (size_t)k * MR * size, a.data + k * a.column, MR * size);
    }
}

micropanel pack_micropanel(real *a_buffer, const asz_matrix *from, int rows, int depth,
                           bool dense) {
    const asz_matrix a = *from;
    if (dense || rows < MR || a.row != dtype_size(a.dtype) || a.row == 1) {
        load_rows(a_buffer, depth, a, rows, depth);
        return (micropanel){a_buffer, depth, 1};
    }
    if (a.dtype == REAL_DTYPE)
        copy_steps((char *)a_buffer, a, sizeof(real), depth);
    for (int k = 0; a.dtype != REAL_DTYPE && k < depth; k += STAGED_KC) {
        const int n = (int)min64(depth - k, STAGED_KC);
        uint16_t halves[STAGED_KC * MR];
        copy_steps((char *)halves, submatrix(a, 0, 0, k), sizeof *halves, n);
        load_row(a_buffer + (ptrdiff_t)k * MR, a.dtype, (const char *)halves, sizeof *halves,
                 n * MR);
    }
    return (micropanel){a_buffer, 1, MR};
}
