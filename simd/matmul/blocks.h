/* The blocked loop of a GEMM, which products, distances and their gradients share. It combines
 * every row of a with every column of b, within one fixed workspace on the stack:
 *
 *   for each block of NC columns and MC rows
 *     for each slice of KC steps of the depth      b's part is packed into a panel
 *       for each micropanel of MR rows of a        read in place, or packed
 *         accumulate   adds the terms of the micropanel and the panel to the sums
 *         epilogue     after the last slice, turns those sums into results
 *
 * The workspace holds the panel, the block's sums, and one packed micropanel. A user embeds
 * block_loop as the first member of its own state, and supplies the last two steps. */
#ifndef ASZ_SIMD_MATMUL_BLOCKS_H
#define ASZ_SIMD_MATMUL_BLOCKS_H

#include "core/loop.h"
#include "matmul/pack.h"

enum {
    /* What the stack limits leave, beside the frames of the callers and the hooks. */
    WORKSPACE_BYTES = IS_SCALAR     ? (REAL_IS_F64 ? 640 : 768)
                      : LARGE_STACK ? 80 * 1024
                                    : 7 * 1024,
    WORKSPACE = WORKSPACE_BYTES / (int)sizeof(real),
    /* The narrowest panel that still repays reading a micropanel. */
    MIN_NC = LARGE_STACK ? 4 * LINE_REALS
             : IS_SCALAR ? 2 * NR
                         : NR,
    FITTING_KC = (WORKSPACE - MR * MIN_NC) / (MIN_NC + MR),
    /* A slice is a plain sum, and a longer one would break the error bounds. */
    LONGEST_SLICE = 256,
    MAX_KC = FITTING_KC < LONGEST_SLICE ? FITTING_KC : LONGEST_SLICE,
    /* The reals of a micropanel where there is no panel. The rest of the workspace is for sums. */
    MAX_MICROPANEL = 2 * WORKSPACE / 3
};

/* Where the loop stands. */
typedef struct {
    int64_t row, column; /* of the micropanel and the panel, within a and b */
    int rows, columns, depth;
    int64_t slice_start;
    const ptrdiff_t *segment; /* the current segment's offsets */
    int row_in_block;
    bool first, last; /* slice */
    bool prefetches;  /* b's columns, for the dots; `accumulate` may set it */
    micropanel a;
    asz_matrix b; /* the slice as it lies in memory */
    real *panel;
    real *a_buffer; /* room for a micropanel; `a` may be there */
    real *sums;     /* the micropanel's, in rows of whole tiles; unset in the first slice */
    ptrdiff_t pitch;
} block_step;

typedef struct block_loop block_loop;
typedef void block_hook(block_loop *loop, block_step *step);

struct block_loop {
    asz_matrix a, b;
    int64_t rows, columns, depth;
    const asz_loop *segments; /* if set, the sum runs over these offsets of a and b too */

    /* Upper limits; the loop takes what fits. With a panel, kc is at most MAX_KC. Without one, a
     * micropanel of that depth is at most MAX_MICROPANEL. */
    int kc, nc, mc;
    int plain_slices; /* so many slices are added plainly, and those sums with compensation */

    bool unpacked;          /* there is no panel: `accumulate` reads b in place */
    bool own_panel;         /* `on_panel` packs the panel */
    bool own_micropanels;   /* `accumulate` packs the micropanel, if it cannot be read in place */
    bool dense_micropanels; /* a micropanel's step must be 1 */
    bool sums_in_output;    /* `accumulate` keeps them there; not for a loop that is_long */
    block_hook *on_panel, *accumulate, *epilogue; /* the first two may be NULL */
    bool stop; /* a hook may set it, to end the loop after the current micropanel */
};

void KERNEL(asz_run_blocks)(block_loop *loop);
#define run_blocks KERNEL(asz_run_blocks)

/* The columns of the loop's panels; for SIMD. With that as its `nc`, fewer rows get the same. */
int KERNEL(asz_panel_width)(const block_loop *loop);

INLINE int64_t segment_count(const block_loop *loop) {
    return loop->segments ? loop_count(loop->segments) : 1;
}

/* Whether the sums need compensation. A panel that shares the workspace with a block of sums is
 * half as deep. */
INLINE bool is_long(const block_loop *loop) {
    return mul_saturated(ceil_div(loop->depth, loop->unpacked ? loop->kc : loop->kc / 2),
                         segment_count(loop)) > loop->plain_slices;
}

/* By vectors, since a microcontroller's memset may go byte by byte. */
INLINE void clear_sums(const block_step *step) {
    real *const sums = step->sums;
    const ptrdiff_t count = step->first ? step->rows * step->pitch : 0;
    for (ptrdiff_t i = 0; i < count; i += LANES)
        v_store(sums + i, v_settled(v_zero()));
}

#endif
