/* The route "few_rows" on bytes: their squared differences are summed as integers, which fit twice
 * as many to a vector as reals do. */
#ifndef ASZ_SIMD_DISTANCE_BYTE_SQUARES_H
#define ASZ_SIMD_DISTANCE_BYTE_SQUARES_H

#include "distance/scan.h"
#include "matmul/dots.h"

#define HAS_BYTE_SQUARES (ISA_HAS(FEATURE_LANE_DOT) && !REAL_IS_F64)

#if HAS_BYTE_SQUARES
#include "matmul/bytes.h"

static_assert(DOT_KC <= INT32_MAX / (UINT8_MAX * UINT8_MAX), "a slice's sum fits a word");

INLINE bool has_byte_squares(const distance_scan *scan, const block_step *step) {
    return dtype_size(scan->y.dtype) == 1 && scan->x.dtype == scan->y.dtype &&
           scan->x.column == 1 && step->depth >= BYTE_LANES;
}

/* `flip` makes the bytes unsigned, and only those in `counted` count. */
INLINE void add_byte_terms(vdot sum[4], const char *own, const char *const other[4], ptrdiff_t k,
                           vint flip, vint counted) {
    const vint a = vi_and(vi_xor(vb_load(own + k), flip), counted);
    UNROLL
    for (int c = 0; c < 4; c++) {
        const vint b = vi_and(vi_xor(vb_load(other[c] + k), flip), counted);
        UNROLL
        for (int odd = 0; odd < 2; odd++) {
            const vint d = vb_sub_widened(vb_widen(b, odd, true, 0), vb_widen(a, odd, true, 0));
            sum[c] = vi_add(sum[c], vb_dot_widened(d, d));
        }
    }
}

/* Four of y's points at a time. Those past the last repeat it, and a last vector steps back. */
static NOINLINE void add_byte_squares(const distance_scan *scan, const block_step *original) {
    const block_step step = *original;
    const asz_matrix x = submatrix(scan->x, 0, scan->top + step.row, step.slice_start);
    const ptrdiff_t last = step.depth - BYTE_LANES, rest = step.depth % BYTE_LANES;
    const vint flip = vi_set(x.dtype == ASZ_I8 ? (int32_t)TOP_BITS : 0),
               of_rest = last_bytes((int)rest);
    for (int first = 0; first < step.columns; first += 4) {
        const char *other[4];
        UNROLL
        for (int c = 0; c < 4; c++)
            other[c] = step.b.data + min64(first + c, step.columns - 1) * step.b.column;
        if (step.prefetches)
            prefetch_columns(&step, first);
        for (ptrdiff_t r = 0; r < step.rows; r++) {
            vdot sum[4] = {vd_zero(), vd_zero(), vd_zero(), vd_zero()};
            for (ptrdiff_t k = 0; k <= last; k += BYTE_LANES)
                add_byte_terms(sum, x.data + r * x.row, other, k, flip, vi_set(-1));
            if (rest)
                add_byte_terms(sum, x.data + r * x.row, other, last, flip, of_rest);
            uint32_t totals[4];
            real four[4];
            vd_totals(totals, sum);
            memcpy(four, step.sums + r * step.pitch + first, sizeof four);
            UNROLL
            for (int c = 0; c < 4; c++)
                four[c] += (real)(int32_t)totals[c];
            memcpy(step.sums + r * step.pitch + first, four, sizeof four);
        }
    }
}
#endif

#endif
