/* The loop that products and distances share. It combines every row of a with every column of b,
 * through one fixed workspace of the stack:
 *
 *   for each block of columns, and each block of rows whose sums the workspace can keep
 *     for each slice of the depth          b's slice is packed into a *panel*
 *       for each *micropanel* of MR rows   read in place, or packed
 *         sweep    adds the micropanel's terms against the panel to the sums
 *         finish   after the last slice: turns the micropanel's sums into results
 *
 * A user embeds block_loop as the first member of its own state, and supplies the last two steps.
 */
#ifndef ASZ_SIMD_MATMUL_BLOCKS_H
#define ASZ_SIMD_MATMUL_BLOCKS_H

#include "copy/rows.h"
#include "core/loop.h"
#include "matmul/matrix.h"

enum {
    MR = TRAIT(MR, ASZ_KERNEL_ISA),
    NR_VECTORS = TRAIT(NR_VECTORS, ASZ_KERNEL_ISA),
    NR = NR_VECTORS * LANES,

    LARGE_STACK = ISA_HAS(FEATURE_LARGE_STACK),
    WORKSPACE = (IS_SCALAR     ? 768
                 : LARGE_STACK ? 80 * 1024
                               : 7 * 1024) /
                (int)sizeof(real),
    MIN_NC = LARGE_STACK ? 256 / (int)sizeof(real)
             : IS_SCALAR ? 4
                         : NR,
    FITTING_KC = (WORKSPACE - MR * MIN_NC) / (MIN_NC + MR),
    MAX_KC = FITTING_KC < 256 ? FITTING_KC : 256
};

/* Element k of row r is data[r * row + k * step]. */
typedef struct {
    const real *data;
    ptrdiff_t row, step;
} micropanel;

/* Where the loop stands. */
typedef struct {
    int64_t row, column; /* of the micropanel and the panel, within a and b */
    int rows, columns, depth;
    int64_t slice_start;
    const ptrdiff_t *segment; /* its offsets */
    int row_in_block;
    bool first, last; /* slice */
    micropanel a;
    asz_matrix b;   /* the slice as it lies in memory */
    real *panel;    /* tiles of NR columns, each [depth][NR] */
    real *a_buffer; /* room for a micropanel; `a` may be there */
    real *sums;     /* the micropanel's, in rows of whole tiles; unset before the first sweep */
    ptrdiff_t pitch;
} block_step;

typedef struct block_loop block_loop;
typedef void block_hook(block_loop *loop, block_step *step);

struct block_loop {
    asz_matrix a, b;
    int64_t rows, columns, depth;
    const asz_loop *segments; /* if set, the sum runs over these offsets of a and b too */

    int kc; /* slice; at most MAX_KC with a panel; without, a micropanel of it must leave a
                    third of WORKSPACE */
    int plain_slices; /* slices whose sums may be added plainly; more are added with compensation */
    int nc;           /* block of columns */
    int mc;           /* block of rows that shares a panel over several slices */
    bool unpacked;    /* no panel: the sweep reads b itself */
    bool own_panel, own_micropanels; /* on_panel, or the sweep, does that packing */
    bool dense_micropanels;          /* a micropanel's step must be 1 */
    bool sums_in_output;             /* the sweep keeps them; not for a sum that is_long */
    block_hook *on_panel, *accumulate, *epilogue; /* the first two may be NULL */
    bool stop; /* a hook may set it, to end the loop after its micropanel */
};

void KERNEL(asz_run_blocks)(block_loop *loop);

/* The packers. Columns past the panel's last, up to a whole tile, hold harmless values. */
void KERNEL(asz_pack_panel)(real *panel, const asz_matrix *from, int depth, int columns);
micropanel KERNEL(asz_pack_micropanel)(real *a_buffer, const asz_matrix *from, int rows, int depth,
                                       bool dense);

/* A b of reals as plain rows, each with room for whole vectors. */
void KERNEL(asz_pack_rows)(real *to, ptrdiff_t pitch, const asz_matrix *b, int depth, int columns);

#define run_blocks KERNEL(asz_run_blocks)
#define pack_panel KERNEL(asz_pack_panel)
#define pack_micropanel KERNEL(asz_pack_micropanel)

/* The start of the panel's vector at a column, in its first row. */
INLINE ptrdiff_t panel_offset(int depth, int column) {
    return (ptrdiff_t)(column / NR) * NR * depth + column % NR;
}

INLINE real *panel_at(real *panel, int depth, int column) {
    return panel + panel_offset(depth, column);
}

INLINE int64_t segment_count(const block_loop *loop) {
    return loop->segments && loop->segments->ndim ? asz_loop_count(loop->segments) : 1;
}

/* Slices that share the workspace with a block of sums are half as deep. */
INLINE bool is_long(const block_loop *loop) {
    return mul_saturated(ceil_div(loop->depth, loop->unpacked ? loop->kc : loop->kc / 2),
                         segment_count(loop)) > loop->plain_slices;
}

#endif
