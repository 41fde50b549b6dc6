/* The macrokernels of a product: the loops that take the register tile over a block. */
#ifndef ASZ_SIMD_MATMUL_MACROKERNEL_H
#define ASZ_SIMD_MATMUL_MACROKERNEL_H

#include "matmul/blocks.h"
#include "matmul/tile.h"

/* to = scale * (the micropanel's products) + from_scale * from; `from` may be NULL, or `to` itself.
 */
typedef struct {
    real *to;
    const real *from;
    ptrdiff_t to_pitch, from_pitch;
    real scale, from_scale;
} tile_target;

/* The target that adds to the loop's own sums. */
INLINE tile_target own_sums(const block_step *step) {
    return (tile_target){step->sums, step->first ? NULL : step->sums, step->pitch, step->pitch, 1,
                         1};
}

/* Writes the tile's first rows and vectors, and of the last of those only `lanes`. */
INLINE void store_tile(const tile_sums *tile, tile_shape shape, const tile_target *target,
                       ptrdiff_t row, int column, int rows, int vectors, int lanes) {
    const tile_target t = *target;
    UNROLL
    for (int r = 0; r < shape.rows; r++) {
        UNROLL
        for (int v = 0; v < shape.vectors; v++) {
            if (r >= rows || v >= vectors)
                continue;
            const bool whole = v + 1 < vectors || lanes == WHOLE;
            const int at = column + v * LANES;
            vreal result = v_mul(tile->sum[r][v], v_set(t.scale));
            if (t.from) {
                const real *from = t.from + (row + r) * t.from_pitch + at;
                result = v_fma(whole ? v_load(from) : v_load_n(from, lanes), v_set(t.from_scale),
                               result);
            }
            if (whole)
                v_store(t.to + (row + r) * t.to_pitch + at, result);
            else
                v_store_n(t.to + (row + r) * t.to_pitch + at, result, lanes);
        }
    }
}

/* Multiplies the step's micropanel by its panel; it writes exactly the step's rows and columns. */
void KERNEL(asz_multiply_packed)(const block_step *step, const tile_target *target);

typedef struct {
    micropanel a; /* of any number of rows */
    const real *b;
    ptrdiff_t b_pitch;
    int64_t rows;
    int columns, depth;
} unpacked_product;

/* The same with b read in place, whose rows must be contiguous. */
void KERNEL(asz_multiply_unpacked)(const unpacked_product *p, const tile_target *target);

#define multiply_packed KERNEL(asz_multiply_packed)
#define multiply_unpacked KERNEL(asz_multiply_unpacked)

#endif
