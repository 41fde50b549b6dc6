/* The register tile: MR by NR_VECTORS sums, which take one term each per step. */
#ifndef ASZ_SIMD_MATMUL_TILE_H
#define ASZ_SIMD_MATMUL_TILE_H

#include "matmul/pack.h"

/* Adds the term of a and b to a sum. */
typedef vreal term_fn(vreal a, vreal b, vreal sum);

typedef struct {
    vreal sum[MR][NR_VECTORS];
} tile_sums;

/* The rows and vectors that a tile computes. Constants, so that it lives in registers. */
typedef struct {
    int rows, vectors;
} tile_shape;

INLINE vreal product_term(vreal a, vreal b, vreal sum) { return v_add_product(a, b, sum); }

/* Steps of a whole tile of products that one turn of its loop takes. */
enum { K_UNROLL = IS_SCALAR ? 1 : 4 };

/* Many Arm cores issue in order. For them a row's element is loaded a row early, and the compiler
 * may interleave a row's terms. */
enum { IN_ORDER = ISA_IS(neon) };

/* As a number of lanes: all of them, known at compile time. */
enum { WHOLE = -1 };

/* `lanes` are those of the last vector. */
INLINE void rank_one_update(tile_sums *tile, tile_shape shape, term_fn *term, const real *const *a,
                            ptrdiff_t at, const real *b, int lanes) {
    vreal columns[NR_VECTORS];
    real next = a[0][at];
    UNROLL
    for (ptrdiff_t v = 0; v < shape.vectors; v++)
        columns[v] =
            v_settled(v + 1 < shape.vectors || lanes == WHOLE ? v_load(b + v * LANES)
                                                              : v_load_n(b + v * LANES, lanes));
    UNROLL
    for (int r = 0; r < shape.rows; r++) {
        const real element = IN_ORDER ? next : a[r][at];
        if (IN_ORDER && r + 1 < shape.rows)
            next = a[r + 1][at];
        vreal *const sum = tile->sum[r];
        UNROLL
        for (int v = 0; v < shape.vectors; v++) {
            sum[v] = term == product_term ? v_add_multiple(element, columns[v], sum[v])
                                          : term(v_set(element), columns[v], sum[v]);
            sum[v] = IN_ORDER ? sum[v] : v_settled(sum[v]);
        }
        UNROLL
        for (int v = 0; IN_ORDER && v < shape.vectors; v++)
            sum[v] = v_settled(sum[v]);
    }
}

/* Clears the sums, and finds the micropanel's rows. Where the shape has more, they repeat its last.
 */
INLINE void start_tile(tile_sums *tile, const real **rows, tile_shape shape, micropanel a,
                       int a_rows) {
    UNROLL
    for (int r = 0; r < shape.rows; r++) {
        rows[r] =
            (const real *)opaque((const char *)(a.data + (r < a_rows ? r : a_rows - 1) * a.row));
        UNROLL
        for (int v = 0; v < shape.vectors; v++)
            tile->sum[r][v] = v_zero();
    }
}

/* Sums `depth` steps of a micropanel against one tile of a panel. */
INLINE void sum_tile(tile_sums *tile, tile_shape shape, term_fn *term, micropanel a, int a_rows,
                     const real *b, int depth, int unrolled) {
    const real *rows[MR];
    start_tile(tile, rows, shape, a, a_rows);
    ptrdiff_t k = 0;
    for (; unrolled > 1 && k + unrolled <= depth; k += unrolled) {
        UNROLL
        for (int i = 0; i < unrolled; i++)
            rank_one_update(tile, shape, term, rows, (k + i) * a.step, b + (k + i) * NR, WHOLE);
    }
    for (; k < depth; k++)
        rank_one_update(tile, shape, term, rows, k * a.step, b + k * NR, WHOLE);
}

#endif
