/* The route "fused": Euclidean distances in a few dimensions. A row goes from the panel to its
 * place in one pass, so that its sums, its roots and its stores overlap. */
#include "distance/wary.h"

#if !IS_SCALAR

enum {
    /* Independent sums, to hide their latency and that of their roots. */
    VECTORS = 4,
    RUN = VECTORS * LANES,
    /* Rows are as long as leave the panel in the nearest cache, in whole runs of any set. */
    PANEL_BYTES = 24 * 1024,
    COLUMN_UNIT = 128
};

typedef enum { SQUARES, ROOTS, WARY_ROOTS } finishing;

/* Whole runs from vector i on. Returns where it stopped: after the last, or at one that may have a
 * sum whose root cannot be trusted. */
INLINE int fuse_runs(const distance_scan *scan, const sum_row *row, int i, real *to, int depth,
                     finishing how) {
    const size_t ahead = store_prefetch(scan, 1);
    const real *const panel = row->panel, *const own = row->point;
    for (const int count = row->count; i + RUN <= count; i += RUN) {
        const real *const others = panel + (ptrdiff_t)i * depth;
        vreal sum[VECTORS] = {v_zero(), v_zero(), v_zero(), v_zero()};
        for (ptrdiff_t k = 0; k < depth; k++) {
            UNROLL
            for (int v = 0; v < VECTORS; v++)
                sum[v] = l2_term(v_set(own[k]),
                                 v_load(others + panel_offset(depth, v * LANES) + k * NR), sum[v]);
        }
        UNROLL
        for (int v = 0; v < VECTORS; v++) {
            if (v * LANES % LINE_REALS == 0)
                prefetch(to + (i + v * LANES), ahead);
            vreal found = how == SQUARES ? sum[v] : v_quick_sqrt(sum[v]);
            if (how == WARY_ROOTS) {
                const vmask is_plain = is_own_root(scan, sum[v], FORMULA_L2);
                found = v_select(is_plain, with_plain_nan(sum[v]), found);
                sum[v] = v_select(is_plain, v_set(1), sum[v]);
            }
            v_store(to + (i + v * LANES), found);
        }
        if (how != SQUARES &&
            !m_all(are_roots_safe(v_min(v_min(sum[0], sum[1]), v_min(sum[2], sum[3])),
                                  v_add(v_add(sum[0], sum[1]), v_add(sum[2], sum[3])))))
            break;
    }
    return i;
}

INLINE int fuse_depth(const distance_scan *scan, const sum_row *row, int i, real *to,
                      finishing how) {
    const int depth = (int)scan->loop.depth;
    return depth == 2   ? fuse_runs(scan, row, i, to, 2, how)
           : depth == 3 ? fuse_runs(scan, row, i, to, 3, how)
                        : fuse_runs(scan, row, i, to, depth, how);
}

static void fuse_vector(distance_scan *scan, const sum_row *row, int i, real *to, bool rooted) {
    const int depth = (int)scan->loop.depth;
    const real *const others = row->panel + panel_offset(depth, i);
    vreal sum = v_zero();
    for (ptrdiff_t k = 0; k < depth; k++)
        sum = l2_term(v_set(row->point[k]), v_load(others + k * NR), sum);
    vmask trusted = v_eq(v_zero(), v_zero());
    vreal found = rooted ? root_of_squares(sum, &trusted) : sum;
    if (scan->is_wary) {
        const vmask is_plain = is_own_root(scan, sum, FORMULA_L2);
        found = v_select(is_plain, with_plain_nan(sum), found);
        trusted = m_or(trusted, is_plain);
    }
    v_store_n(to + i, found, (int)min64(row->count - i, LANES));
    if (!m_all(trusted))
        measure_again(scan, row, i, m_bits(m_not(trusted)) & lanes_within(row->count, i), to);
}

void KERNEL(asz_finish_fused)(distance_scan *scan, const sum_row *row, real *to) {
    const bool rooted = scan->plan->metric.formula == FORMULA_L2;
    for (int i = 0; i < row->count;) {
        i = !rooted         ? fuse_depth(scan, row, i, to, SQUARES)
            : scan->is_wary ? fuse_depth(scan, row, i, to, WARY_ROOTS)
                            : fuse_depth(scan, row, i, to, ROOTS);
        for (const int end = (int)min64(i + RUN, row->count); i < end; i += LANES)
            fuse_vector(scan, row, i, to, rooted);
    }
}

void KERNEL(asz_scan_fused)(void *loop) {
    distance_scan *scan = loop;
    scan->fused = true;
    scan->loop.nc =
        PANEL_BYTES / ((int)scan->loop.depth * (int)sizeof(real)) / COLUMN_UNIT * COLUMN_UNIT;
}

#endif
