/* The route "tiny_halves": an entry of the batch is widened whole, for the kernel of "small" or
 * of "elements". */
#include "copy/rows.h"
#include "matmul/activation.h"
#include "matmul/elements.h"
#include "matmul/macrokernel.h"

INLINE bool is_one_row(asz_matrix m, int rows, int columns) {
    return rows == 1 || m.row == columns * m.column;
}

INLINE void widen(real *to, asz_matrix m, int rows, int columns) {
    const int together = is_one_row(m, rows, columns) ? rows : 1;
    for (ptrdiff_t r = 0; r < rows; r += together)
        load_row(to + r * columns, m.dtype, m.data + r * m.row, m.column, together * columns);
}

INLINE void narrow(asz_matrix m, const real *from, int rows, int columns) {
    const int together = is_one_row(m, rows, columns) ? rows : 1;
    for (ptrdiff_t r = 0; r < rows; r += together)
        store_row(m.dtype, m.data + r * m.row, m.column, from + r * columns, together * columns);
}

/* A side of 1 has no stride of its own, so it gets the one that lets entries and rows join. */
INLINE asz_matrix joining(const asz_product *plan, int operand, asz_matrix m, int rows,
                          int columns) {
    m.row = rows == 1 && plan->batch.ndim == 1 ? plan->batch.dim[0].stride[operand] : m.row;
    m.column = columns == 1 ? m.row : m.column;
    return m;
}

/* Whether an operand's entries follow one another as further rows. */
INLINE bool is_stacked(const asz_product *plan, int operand, asz_matrix m, int rows) {
    return plan->batch.ndim == 1 && plan->batch.dim[0].stride[operand] == rows * m.row;
}

INLINE matrix_stack dense_stack(real *first, ptrdiff_t rows, ptrdiff_t columns) {
    return (matrix_stack){{(char *)first, REAL_DTYPE, columns * REAL_SIZE, REAL_SIZE},
                          rows * columns * REAL_SIZE};
}

/* `out` starts as c, if there is one. */
INLINE void multiply_widened(const asz_product *plan, real *out, real *a, real *b, int entries) {
    const int rows = (int)plan->rows, columns = (int)plan->columns, depth = (int)plan->depth;
    if (longest_side(plan) <= ELEMENTS_SIDE) {
        const matrix_stack stacks[LOOP_OPERANDS] = {
            [PRODUCT_A] = dense_stack(a, rows, depth),
            [PRODUCT_B] = dense_stack(b, depth, columns),
            [PRODUCT_OUT] = dense_stack(out, rows, columns),
            [PRODUCT_C] = dense_stack(plan->c.data ? out : NULL, rows, columns)};
        multiply_elements(plan, stacks, entries);
        return;
    }
    for (ptrdiff_t i = 0; i < entries; i++) {
        real *const to = out + i * rows * columns;
        multiply_unpacked(&(unpacked_product){{a + i * rows * depth, depth, 1},
                                              b + i * depth * columns,
                                              columns,
                                              rows,
                                              columns,
                                              depth},
                          &(tile_target){to, plan->c.data ? to : NULL, columns, columns,
                                         NUMBER(plan->alpha_real), NUMBER(plan->beta_real)});
    }
}

void KERNEL(asz_product_tiny_halves)(const void *job, int64_t begin, int64_t end) {
    enum { ROOM = TINY_SIDE * TINY_SIDE };
    const asz_product *plan = job;
    const int rows = (int)plan->rows, columns = (int)plan->columns, depth = (int)plan->depth;
    const asz_matrix of_a = joining(plan, PRODUCT_A, plan->a, rows, depth),
                     of_b = joining(plan, PRODUCT_B, plan->b, depth, columns),
                     of_c = joining(plan, PRODUCT_C, plan->c, rows, columns),
                     of_out = joining(plan, PRODUCT_OUT, plan->out, rows, columns);
    const bool are_stacked = is_stacked(plan, PRODUCT_A, of_a, rows) &&
                             is_stacked(plan, PRODUCT_B, of_b, depth) &&
                             is_stacked(plan, PRODUCT_OUT, of_out, rows) &&
                             (!plan->c.data || is_stacked(plan, PRODUCT_C, of_c, rows));
    const int most =
        are_stacked ? ROOM / (int)max64(rows * max64(depth, columns), (int64_t)depth * columns) : 1;
    VEC_ALIGNED real a[ROOM], b[ROOM], out[ROOM];
    for (int entries; begin < end; begin += entries) {
        entries = (int)min64(end - begin, most);
        ptrdiff_t offset[LOOP_OPERANDS];
        asz_loop_offsets(&plan->batch, begin, offset);
        widen(a, submatrix(of_a, offset[PRODUCT_A], 0, 0), entries * rows, depth);
        widen(b, submatrix(of_b, offset[PRODUCT_B], 0, 0), entries * depth, columns);
        if (plan->c.data)
            widen(out, submatrix(of_c, offset[PRODUCT_C], 0, 0), entries * rows, columns);
        multiply_widened(plan, out, a, b, entries);
        if (plan->activation != ASZ_ACT_NONE)
            KERNEL(asz_activate)(plan->activation, out, entries * rows * columns);
        narrow(submatrix(of_out, offset[PRODUCT_OUT], 0, 0), out, entries * rows, columns);
    }
}
