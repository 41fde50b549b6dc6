/* The taps of one vector of points, inner or edge, in any mode: their places and their weights. */
#ifndef ASZ_SIMD_SAMPLE_TAPS_H
#define ASZ_SIMD_SAMPLE_TAPS_H

#include "sample/packet.h"
#include "sample/weights.h"

/* A mode. Taps are numbered with x fastest. Code that is handed a constant stencil unrolls. */
typedef struct {
    int dims, taps, count, unrolled;
    bool edge;
} stencil;

INLINE bool is_linear(const asz_sample_plan *plan, int dims) {
    return plan->points.dims == dims && plan->taps == 2;
}
INLINE stencil linear_stencil(int dims, bool edge) {
    return (stencil){dims, 2, 1 << dims, 1 << dims, edge};
}

INLINE stencil any_stencil(const asz_sample_plan *plan, bool edge) {
    const int dims = plan->points.dims, taps = plan->taps;
    return (stencil){dims, taps, taps * taps * (dims == 3 ? taps : 1), 1, edge};
}

/* clang-format off */
#define FOR_EACH_TAP(t, s)                                             \
    for (int t##_0 = 0; t##_0 < (s).count; t##_0 += (s).unrolled)      \
        UNROLL for (int (t) = t##_0; (t) < t##_0 + (s).unrolled; (t)++)
/* clang-format on */

/* Which of axis a's taps tap t is. */
INLINE int tap_on_axis(stencil s, int t, int a) {
    return (t >> (a * (s.taps >> 1))) & (s.taps - 1);
}

typedef union {
    vreal all;
    real lane[LANES];
} lanes_of_real;

typedef struct {
    const ptrdiff_t *offset; /* inner */
    ptrdiff_t stride[3];
    const sample_edge *edge; /* edge */
    vreal fraction[3];
    vreal weight[3][4];
} tap_set;

INLINE vmask edge_truth(const edge_lanes *lanes) { return v_lt(v_zero(), v_load(NUMBER(*lanes))); }

/* The vector at point i; `edge` is read only under an edge stencil. */
INLINE void find_taps(tap_set *f, stencil s, const asz_sample_plan *plan,
                      const sample_packet *packet, int i, const sample_edge *edge) {
    f->offset = packet->offset + i;
    f->edge = edge;
    UNROLL
    for (int a = 0; a < 3; a++) {
        f->stride[a] = plan->image.axis[a];
        f->fraction[a] =
            a >= s.dims || s.taps == 1
                ? v_zero()
                : v_load(s.edge ? NUMBER(edge->fraction[a]) : NUMBER(packet->fraction)[a] + i);
        if (a < s.dims)
            tap_weights(s.taps, f->fraction[a], f->weight[a]);
    }
}

/* A lane's tap t is at tap_shift + tap_offsets.lane. */
INLINE ptrdiff_t tap_shift(const tap_set *f, stencil s, int t) {
    if (s.edge)
        return 0;
    return tap_on_axis(s, t, 0) * f->stride[0] + tap_on_axis(s, t, 1) * f->stride[1] +
           tap_on_axis(s, t, 2) * f->stride[2];
}

INLINE lane_offsets tap_offsets(const tap_set *f, stencil s, int t) {
    if (!s.edge)
        return offsets_load(f->offset);
    const lane_offsets in_plane =
        offsets_add(offsets_load(f->edge->offset[0][tap_on_axis(s, t, 0)]),
                    f->edge->offset[1][tap_on_axis(s, t, 1)]);
    return s.dims == 3 ? offsets_add(in_plane, f->edge->offset[2][tap_on_axis(s, t, 2)]) : in_plane;
}

INLINE vreal tap_weight(const tap_set *f, stencil s, int t) {
    const vreal in_plane =
        v_mul(f->weight[0][tap_on_axis(s, t, 0)], f->weight[1][tap_on_axis(s, t, 1)]);
    return s.dims == 3 ? v_mul(in_plane, f->weight[2][tap_on_axis(s, t, 2)]) : in_plane;
}

/* Under an edge stencil: the lanes whose tap t is a pixel, and not `fill`. */
INLINE vmask tap_present(const tap_set *f, stencil s, int t) {
    const vmask in_plane = m_and(edge_truth(&f->edge->present[0][tap_on_axis(s, t, 0)]),
                                 edge_truth(&f->edge->present[1][tap_on_axis(s, t, 1)]));
    return s.dims == 3 ? m_and(in_plane, edge_truth(&f->edge->present[2][tap_on_axis(s, t, 2)]))
                       : in_plane;
}

/* The lanes whose tap t is a pixel with a weight. Leaving out the others keeps a NaN or an infinity
 * from spreading. */
INLINE vmask tap_counts(const tap_set *f, stencil s, int t) {
    const vmask weighted = v_lt(v_zero(), v_abs(tap_weight(f, s, t)));
    return s.edge ? m_and(weighted, tap_present(f, s, t)) : weighted;
}

/* Under a cubic edge stencil: whether tap t has weight 0 because no lane moves along some axis. */
INLINE bool is_idle(const tap_set *f, stencil s, int t) {
    unsigned aside = 0;
    UNROLL
    for (int a = 0; a < 3; a++)
        aside |= (unsigned)(a < s.dims && tap_on_axis(s, t, a) != 1) << a;
    return s.edge && s.taps == 4 && (aside & ~f->edge->moving);
}

/* A tap's place and presence for a single lane. */
INLINE ptrdiff_t lane_tap_offset(const tap_set *f, stencil s, int t, int lane) {
    if (!s.edge)
        return f->offset[lane] + tap_shift(f, s, t);
    const ptrdiff_t in_plane = f->edge->offset[0][tap_on_axis(s, t, 0)][lane] +
                               f->edge->offset[1][tap_on_axis(s, t, 1)][lane];
    return s.dims == 3 ? in_plane + f->edge->offset[2][tap_on_axis(s, t, 2)][lane] : in_plane;
}

INLINE bool lane_present(const tap_set *f, stencil s, int t, int lane) {
    return !s.edge || (m_bits(tap_present(f, s, t)) >> lane & 1);
}

/* The weight of the taps of an edge that are not pixels. */
INLINE vreal outside_weight(const tap_set *f, stencil s) {
    vreal outside = v_zero();
    for (int a = 0; a < s.dims; a++) {
        vreal absent = v_zero();
        for (int k = 0; k < s.taps; k++)
            absent =
                v_add(absent, v_keep(m_not(edge_truth(&f->edge->present[a][k])), f->weight[a][k]));
        outside = join_outside(outside, absent);
    }
    return v_select(edge_truth(&f->edge->somewhere), outside, v_set(1));
}

/* What `fill` adds to each sample of an edge. Taps of weight 0 add nothing, even if it is NaN. */
INLINE vreal fill_share(const tap_set *f, stencil s, real fill) {
    if (fill == 0)
        return v_keep(edge_truth(&f->edge->somewhere), v_set((real)-0.0));
    const vreal outside = outside_weight(f, s);
    return v_select(v_eq(outside, v_zero()), v_set((real)-0.0), v_mul(outside, v_set(fill)));
}

#endif
