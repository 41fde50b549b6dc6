/* Under a smooth warp, a vector's first taps mostly lie within two vectors' width, in two rows.
 * Where a permutation can span that, loading the rows whole is much quicker than a load for each
 * lane. */
#ifndef ASZ_SIMD_SAMPLE_WINDOW_H
#define ASZ_SIMD_SAMPLE_WINDOW_H

#include "sample/packet.h"

typedef struct {
    ptrdiff_t corner; /* its offset */
    vint column;      /* of each lane's first tap */
    vmask lower;      /* that tap is in the second row */
} window;

#if HAS_WIDE_PERMUTE

static_assert(WINDOW_WIDTH == 2 * LANES, "a window is two vectors wide");

/* For an inner vector. The corner is a guess from the first lane and the last, which the others
 * must bear out. */
INLINE bool find_window(window *w, const asz_sample_plan *plan, const ptrdiff_t *offset,
                        asz_dtype dtype, int taps) {
    if (taps == 1 || plan->window_corners == 0)
        return false;
    const ptrdiff_t row = plan->image.axis[1], size = dtype_size(dtype),
                    width = WINDOW_WIDTH * size;
    const ptrdiff_t upper = (ptrdiff_t)min64(offset[0], offset[LANES - 1]),
                    apart = (ptrdiff_t)max64(offset[0], offset[LANES - 1]) - upper;
    w->corner = apart < width ? upper : upper + (ptrdiff_t)min64(apart - row, 0);
    if (apart >= row + width || (size_t)w->corner >= plan->window_corners)
        return false;
    const vreal past = v_from_int(vi_add(vi_narrow(offset), vi_set((int32_t)-w->corner)));
    w->lower = v_le(v_set((real)width), past);
    const vreal in_row = v_sub(past, v_keep(w->lower, v_set((real)row)));
    w->column = vi_shr(vi_from_real(in_row), (int)size / 2);
    return m_all(m_and(v_le(v_zero(), in_row), v_le(in_row, v_set((real)(width - taps * size)))));
}

/* Each lane's n neighbours, from the window's part of one row. */
INLINE void window_run(asz_dtype dtype, const char *row, const window *w, int n, vreal out[4]) {
    const vreal left = v_load_as(dtype, row + w->corner),
                right = v_load_as(dtype, row + w->corner + (ptrdiff_t)LANES * dtype_size(dtype));
    UNROLL
    for (int k = 0; k < n; k++)
        out[k] = v_permute2(left, right, vi_add(w->column, vi_set(k)));
}

#else

INLINE bool find_window(window *w, const asz_sample_plan *plan, const ptrdiff_t *offset,
                        asz_dtype dtype, int taps) {
    (void)plan, (void)offset, (void)dtype, (void)taps;
    memset(w, 0, sizeof *w);
    return false;
}

INLINE void window_run(asz_dtype dtype, const char *row, const window *w, int n, vreal out[4]) {
    (void)dtype, (void)row, (void)w, (void)n;
    memset(out, 0, sizeof(vreal[4]));
}

#endif

/* A window has one row more than its taps, and the next one starts a line or so further on. */
INLINE size_t window_prefetch(const window *w, const asz_sample_plan *plan) {
    return plan->next_row + (size_t)(w->corner + plan->image.axis[1] + LINE_BYTES);
}

#endif
