/* Euclidean distances in a few dimensions. A row goes from the panel to its place in one pass, at
 * the pace of the square root. */
#include "distance/scan.h"

INLINE vreal fused_squares(const vreal *own, const real *others, int depth) {
    vreal sum = v_zero();
    UNROLL
    for (ptrdiff_t k = 0; k < depth; k++)
        sum = square_term(own[k], v_load(others + k * TILE_COLUMNS), sum);
    return sum;
}

/* Whole tiles from vector i on. Returns where it stopped: after the last, or at one that may have
 * a sum whose root cannot be trusted. */
INLINE int fuse_tiles(const sum_row *row, int i, real *to, int depth, bool rooted) {
    vreal own[FUSED_DIMENSIONS];
    UNROLL
    for (int k = 0; k < depth; k++)
        own[k] = v_set(row->point[k]);
    const real *const panel = row->panel;
    for (const int count = row->count; i + TILE_COLUMNS <= count; i += TILE_COLUMNS) {
        vreal least, total;
        UNROLL
        for (int v = 0; v < TILE_VECTORS; v++) {
            const vreal sum = fused_squares(own, panel + (i * depth + v * LANES), depth);
            least = v ? v_min(least, sum) : sum;
            total = v ? v_add(total, sum) : sum;
            if (v * LANES % LINE_REALS == 0)
                prefetch(to + (i + v * LANES), 2048);
            v_store(to + (i + v * LANES), rooted ? v_quick_sqrt(sum) : sum);
        }
        if (rooted && !m_all(are_roots_safe(least, total)))
            break;
    }
    return i;
}

INLINE int fuse_depth(const sum_row *row, int i, real *to, int depth, bool rooted) {
    return depth == 1   ? fuse_tiles(row, i, to, 1, rooted)
           : depth == 2 ? fuse_tiles(row, i, to, 2, rooted)
           : depth == 3 ? fuse_tiles(row, i, to, 3, rooted)
                        : fuse_tiles(row, i, to, FUSED_DIMENSIONS, rooted);
}

static void fuse_vector(distance_scan *scan, const sum_row *row, int i, real *to, bool rooted) {
    const int depth = (int)scan->loop.depth;
    const real *const others = row->panel + panel_offset(depth, i);
    vreal sum = v_zero();
    for (ptrdiff_t k = 0; k < depth; k++)
        sum = square_term(v_set(row->point[k]), v_load(others + k * TILE_COLUMNS), sum);
    vmask trusted = v_eq(v_zero(), v_zero());
    v_store_n(to + i, rooted ? root_of_squares(sum, &trusted) : sum,
              (int)min64(row->count - i, LANES));
    if (!m_all(trusted))
        measure_again(scan, row, i, m_bits(m_not(trusted)) & lanes_within(row->count, i), to);
}

void KERNEL(asz_finish_fused)(distance_scan *scan, const sum_row *row, real *to) {
    const bool rooted = scan->plan->gauge.measure == MEASURE_EUCLIDEAN;
    const int depth = (int)scan->loop.depth;
    for (int i = 0; !IS_SCALAR && i < row->count;) {
        i = rooted ? fuse_depth(row, i, to, depth, true) : fuse_depth(row, i, to, depth, false);
        for (const int end = (int)min64(i + TILE_COLUMNS, row->count); i < end; i += LANES)
            fuse_vector(scan, row, i, to, rooted);
    }
}
