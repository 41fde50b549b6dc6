#ifndef ASZ_MATMUL_MATRIX_H
#define ASZ_MATMUL_MATRIX_H

#include "core/extent.h"

/* One matrix of a plan, with strides in bytes. */
typedef struct asz_matrix {
    char *data;
    asz_dtype dtype;
    ptrdiff_t row, column;
} asz_matrix;

/* Two dimensions of a tensor; a negative one stands for none. An empty tensor gives no data. */
static inline asz_matrix matrix_of(const asz_tensor *t, int row_dim, int column_dim) {
    if (is_empty(t))
        return (asz_matrix){.dtype = t->dtype};
    return (asz_matrix){(char *)t->data, t->dtype, row_dim < 0 ? 0 : byte_stride(t, row_dim),
                        column_dim < 0 ? 0 : byte_stride(t, column_dim)};
}

SHARED_INLINE asz_matrix transposed(asz_matrix m) {
    return (asz_matrix){m.data, m.dtype, m.column, m.row};
}

/* The part of m that starts at a row and a column, and a further offset in bytes. */
SHARED_INLINE asz_matrix submatrix(asz_matrix m, ptrdiff_t offset, int64_t row, int64_t column) {
    if (m.data)
        m.data += offset + row * m.row + column * m.column;
    return m;
}

#endif
