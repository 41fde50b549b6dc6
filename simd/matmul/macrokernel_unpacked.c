/* The register tile over a b that is read in place, for products too small to repay packing. */
#include "matmul/macrokernel.h"

/* A second, shorter tile wastes fewer rows at the bottom. */
enum { SHORT_MR = 4 };

/* A small tile's step is too short to hide its addresses and its partial load. */
enum { UNROLLS = NR_VECTORS * F32_LANES <= 8 };

/* The tile at a row and a column. It stores `rows` rows, and `lanes` lanes of its last vector. */
INLINE void multiply_tile(const unpacked_product *p, const tile_target *target, ptrdiff_t row,
                          int column, tile_shape shape, int rows, int lanes) {
    lanes &= 2 * LANES - 1; /* shows the compiler that it is never WHOLE */
    const real *a[MR], *b = p->b + column;
    tile_sums tile;
    start_tile(&tile, a, shape, (micropanel){p->a.data + row * p->a.row, p->a.row, p->a.step},
               rows);
    const ptrdiff_t step = p->a.step, pitch = p->b_pitch;
    const ptrdiff_t depth = p->depth;
    ptrdiff_t k = 0;
    if (UNROLLS && shape.vectors == NR_VECTORS && lanes == LANES && step == 1) {
        for (; k + K_UNROLL <= depth; k += K_UNROLL) {
            UNROLL
            for (int i = 0; i < K_UNROLL; i++)
                rank_one_update(&tile, shape, product_term, a, k + i, b + (k + i) * pitch, WHOLE);
        }
    }
    for (; k < depth; k++)
        rank_one_update(&tile, shape, product_term, a, k * step, b + k * pitch, lanes);
    store_tile(&tile, shape, target, row, column, rows, shape.vectors, lanes);
}

INLINE void multiply_columns(const unpacked_product *p, const tile_target *target, int column,
                             int vectors, int lanes) {
    for (ptrdiff_t row = 0, left; (left = (ptrdiff_t)p->rows - row) > 0;) {
        if (left <= SHORT_MR || (left > MR && left <= 2L * SHORT_MR)) {
            multiply_tile(p, target, row, column, (tile_shape){SHORT_MR, vectors},
                          (int)min64(left, SHORT_MR), lanes);
            row += SHORT_MR;
        } else {
            multiply_tile(p, target, row, column, (tile_shape){MR, vectors}, (int)min64(left, MR),
                          lanes);
            row += MR;
        }
    }
}

void multiply_unpacked(const unpacked_product *p, const tile_target *target) {
    for (int column = 0; column < p->columns;) {
        /* One vector more than a tile has is split evenly: alone, it would idle most registers. */
        const int left = whole_vectors(p->columns - column) / LANES;
        const int vectors =
            NR_VECTORS > 2 && left == NR_VECTORS + 1 ? 3 : (int)min64(left, NR_VECTORS);
        const int lanes = (int)min64(p->columns - column - (vectors - 1) * LANES, LANES);
        if (vectors == 1)
            multiply_columns(p, target, column, 1, lanes);
        else if (vectors == NR_VECTORS)
            multiply_columns(p, target, column, NR_VECTORS, lanes);
        else if (NR_VECTORS > 2)
            vectors == 2 ? multiply_columns(p, target, column, 2, lanes)
                         : multiply_columns(p, target, column, NR_VECTORS - 1, lanes);
        column += vectors * LANES;
    }
}
