/* Small products of reals, with b read where it lies. Packing and the block loop would cost more
 * than their arithmetic. */
#include "matmul/dots.h"
#include "matmul/sweeps.h"

/* `lanes` are those of the last vector. */
INLINE void direct_tile(const direct_product *p, const tile_target *target, ptrdiff_t row,
                        int column, tile_shape shape, int rows, int lanes) {
    lanes &= 2 * LANES - 1; /* and so never WHOLE */
    const real *a[MR], *b = p->b + column;
    tile_sums tile;
    start_tile(&tile, a, shape, (micropanel){p->a.data + row * p->a.row, p->a.row, p->a.step},
               rows);
    const ptrdiff_t step = p->a.step, pitch = p->b_pitch;
    for (ptrdiff_t k = 0, depth = p->depth; k < depth; k++)
        rank_one_update(&tile, shape, product_term, a, k * step, b + k * pitch, lanes);
    store_tile(&tile, shape, target, row, column, rows, shape.vectors, lanes);
}

INLINE void direct_columns(const direct_product *p, const tile_target *target, int column,
                           int vectors, int lanes) {
    for (ptrdiff_t row = 0, left; (left = (ptrdiff_t)p->rows - row) > 0;) {
        if (left <= 4 || left == 7 || left == 8) {
            direct_tile(p, target, row, column, (tile_shape){4, vectors}, (int)min64(left, 4),
                        lanes);
            row += 4;
        } else {
            direct_tile(p, target, row, column, (tile_shape){MR, vectors}, (int)min64(left, MR),
                        lanes);
            row += MR;
        }
    }
}

void KERNEL(asz_multiply_direct)(const direct_product *p, const tile_target *target) {
    for (int column = 0; !IS_SCALAR && column < p->columns;) {
        /* A last vector on its own would leave most of the registers idle. */
        const int left = whole_vectors(p->columns - column) / LANES;
        const int vectors =
            NR_VECTORS > 2 && left == NR_VECTORS + 1 ? 3 : (int)min64(left, NR_VECTORS);
        const int lanes = (int)min64(p->columns - column - (vectors - 1) * LANES, LANES);
        if (vectors == 1)
            direct_columns(p, target, column, 1, lanes);
        else if (vectors == NR_VECTORS)
            direct_columns(p, target, column, NR_VECTORS, lanes);
        else if (NR_VECTORS > 2)
            vectors == 2 ? direct_columns(p, target, column, 2, lanes)
                         : direct_columns(p, target, column, NR_VECTORS - 1, lanes);
        column += vectors * LANES;
    }
}

/* A deep product with short rows of b takes the same tiles, one slice of the depth at a time. */
void KERNEL(asz_accumulate_direct)(block_loop *loop, block_step *step) {
    const tile_target target = own_sums(step);
    (void)loop;
    KERNEL(asz_multiply_direct)
    (&(direct_product){step->a, (const real *)step->b.data, step->b.row / REAL_SIZE, step->rows,
                       step->columns, step->depth},
     &target);
}
