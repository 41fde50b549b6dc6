/* The loop that products and distances share. It combines every row of a with every column of b,
 * through one fixed area of the stack:
 *
 *   for each block of columns, and each block of rows whose sums the area can keep
 *     for each slice of the depth          b's slice is packed into a *panel*
 *       for each *strip* of TILE_ROWS rows   read in place, or packed
 *         sweep    adds the strip's terms against the panel to the sums
 *         finish   after the last slice: turns the strip's sums into results
 *
 * A user embeds block_loop as the first member of its own state, and supplies the last two steps.
 */
#ifndef ASZ_SIMD_MATMUL_BLOCKS_H
#define ASZ_SIMD_MATMUL_BLOCKS_H

#include "copy/rows.h"
#include "core/loop.h"
#include "matmul/matrix.h"

enum {
    /* The register tile. AVX-512 and NEON have 32 registers. */
    TILE_ROWS = 6,
    TILE_VECTORS = F32_LANES == 16 || F32_LANES == 4 ? 4 : 2,
    TILE_COLUMNS = TILE_VECTORS * LANES,

    ROOMY = !IS_SCALAR && !ASZ_SMALL_STACK,
    AREA = (IS_SCALAR ? 768
            : ROOMY   ? 80 * 1024
                      : 7 * 1024) /
           (int)sizeof(real),
    NARROWEST_PANEL = ROOMY       ? 256 / (int)sizeof(real)
                      : IS_SCALAR ? 4
                                  : TILE_COLUMNS,
    FITTING_SLICE = (AREA - TILE_ROWS * NARROWEST_PANEL) / (NARROWEST_PANEL + TILE_ROWS),
    DEEPEST_SLICE = FITTING_SLICE < 256 ? FITTING_SLICE : 256
};

/* Element k of row r is data[r * row + k * step]. */
typedef struct {
    const real *data;
    ptrdiff_t row, step;
} strip;

/* Where the loop stands. */
typedef struct {
    int64_t row, column; /* of the strip and the panel, within a and b */
    int rows, columns, depth;
    int64_t slice_start;
    const ptrdiff_t *segment; /* its offsets */
    int row_in_block;
    bool first, last; /* slice */
    strip a;
    asz_matrix b; /* the slice as it lies in memory */
    real *panel;  /* tiles of TILE_COLUMNS columns, each [depth][TILE_COLUMNS] */
    real *spare;  /* room for a strip; `a` may be there */
    real *sums;   /* the strip's, in rows of whole tiles; unset before the first sweep */
    ptrdiff_t pitch;
} block_step;

typedef struct block_loop block_loop;
typedef void block_hook(block_loop *loop, block_step *step);

struct block_loop {
    asz_matrix a, b;
    int64_t rows, columns, depth;
    const asz_loop *segments; /* if set, the sum runs over these offsets of a and b too */

    int deepest;   /* slice; at most DEEPEST_SLICE with a panel; without, a strip of it must leave a
                      third of AREA */
    int run;       /* slices whose sums may be added plainly; more are added with compensation */
    int widest;    /* block of columns */
    int tallest;   /* block of rows that shares a panel over several slices */
    bool unpacked; /* no panel: the sweep reads b itself */
    bool own_panel, own_strips;            /* on_panel, or the sweep, does that packing */
    bool dense_strips;                     /* a strip's step must be 1 */
    bool sums_are_outside;                 /* the sweep keeps them; not for a sum that is_long */
    block_hook *on_panel, *sweep, *finish; /* the first two may be NULL */
    bool stop;                             /* a hook may set it, to end the loop after its strip */
};

void KERNEL(asz_run_blocks)(block_loop *loop);

/* The packers. Columns past the panel's last, up to a whole tile, hold harmless values. */
void KERNEL(asz_pack_panel)(real *panel, const asz_matrix *from, int depth, int columns);
strip KERNEL(asz_pack_strip)(real *spare, const asz_matrix *from, int rows, int depth, bool dense);

/* A b of reals as plain rows, each with room for whole vectors. */
void KERNEL(asz_pack_rows)(real *to, ptrdiff_t pitch, const asz_matrix *b, int depth, int columns);

#define run_blocks KERNEL(asz_run_blocks)
#define pack_panel KERNEL(asz_pack_panel)
#define pack_strip KERNEL(asz_pack_strip)

/* The start of the panel's vector at a column, in its first row. */
INLINE ptrdiff_t panel_offset(int depth, int column) {
    return (ptrdiff_t)(column / TILE_COLUMNS) * TILE_COLUMNS * depth + column % TILE_COLUMNS;
}

INLINE real *panel_at(real *panel, int depth, int column) {
    return panel + panel_offset(depth, column);
}

INLINE int64_t segment_count(const block_loop *loop) {
    return loop->segments && loop->segments->ndim ? asz_loop_count(loop->segments) : 1;
}

/* Slices that share the area with a block of sums are half as deep. */
INLINE bool is_long(const block_loop *loop) {
    return mul_saturated(ceil_div(loop->depth, loop->unpacked ? loop->deepest : loop->deepest / 2),
                         segment_count(loop)) > loop->run;
}

#endif
