/* The sweeps of a product, one for each of its methods. */
#ifndef ASZ_SIMD_MATMUL_SWEEPS_H
#define ASZ_SIMD_MATMUL_SWEEPS_H

#include "matmul/blocks.h"

/* to = scale * (the strip's products) + from_scale * from; `from` may be NULL, or `to` itself. */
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

/* Multiplies the step's strip by its panel; it writes exactly the step's rows and columns. */
void KERNEL(asz_multiply_tiles)(const block_step *step, const tile_target *target);

/* Without a panel, for a b whose columns are contiguous, and for one whose rows are. */
block_hook KERNEL(asz_sweep_dots), KERNEL(asz_sweep_rows);

#endif
