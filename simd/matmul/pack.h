/* Packing: operands of any dtype and strides become reals, in the order that a tile reads them. */
#ifndef ASZ_SIMD_MATMUL_PACK_H
#define ASZ_SIMD_MATMUL_PACK_H

#include "copy/rows.h"
#include "matmul/matrix.h"

enum {
    /* The register tile is MR rows by NR columns. */
    MR = TRAIT(MR, ASZ_KERNEL_ISA),
    NR_VECTORS = TRAIT(NR_VECTORS, ASZ_KERNEL_ISA),
    NR = NR_VECTORS * LANES,

    LARGE_STACK = ISA_HAS(FEATURE_LARGE_STACK),

    /* Down a column of a column-major a, the next cache line that later micropanels will need. */
    NEXT_MICROPANELS_BYTES = LINE_BYTES + MR * 4
};

static_assert((MR + 1) * NR_VECTORS + 1 <= TRAIT(REGISTERS, ASZ_KERNEL_ISA),
              "the registers hold a tile, a row of b and an element of a");

/* Up to MR rows of a. Element k of row r is data[r * row + k * step]. */
typedef struct {
    const real *data;
    ptrdiff_t row, step;
} micropanel;

/* Whether wide vectors' tiles may read a column-major a where it lies. Their steps are long enough
 * to hide a load from the second cache, but on AVX2 not if the columns crowd a few of its sets. */
enum { READS_COLUMNS_IN_PLACE = F32_LANES >= 8 };

INLINE bool suits_steps_in_place(asz_matrix a) {
    return READS_COLUMNS_IN_PLACE && a.dtype == REAL_DTYPE && a.row == REAL_SIZE &&
           (NR_VECTORS > 2 || a.column % ALIASING_BYTES != 0);
}

/* A panel is b in groups of NR columns, each of them [depth][NR]. This is where a column starts. */
INLINE ptrdiff_t panel_offset(int depth, int column) {
    return (ptrdiff_t)(column / NR) * NR * depth + column % NR;
}

INLINE real *panel_at(real *panel, int depth, int column) {
    return panel + panel_offset(depth, column);
}

/* Columns past the last, up to a multiple of NR, get harmless values. */
void KERNEL(asz_pack_panel)(real *panel, const asz_matrix *from, int depth, int columns);

/* Into a buffer of MR * depth reals. If `dense`, the result's step is 1. */
micropanel KERNEL(asz_pack_micropanel)(real *a_buffer, const asz_matrix *from, int rows, int depth,
                                       bool dense);

/* A b of reals as plain rows, each with room for whole vectors. */
void KERNEL(asz_pack_rows)(real *to, ptrdiff_t pitch, const asz_matrix *b, int depth, int columns);

#define pack_panel KERNEL(asz_pack_panel)
#define pack_micropanel KERNEL(asz_pack_micropanel)
#define pack_rows KERNEL(asz_pack_rows)

#endif
