/* From positions to taps. Here `real` is the arithmetic of positions. */
#include "sample/coordinates.h"

/* Samples are in this compilation's arithmetic, or are f32 under f64 positions. */
INLINE bool samples_are_narrower(const asz_sample_plan *plan) { return REAL_IS_F64 && !plan->f64; }
INLINE int sample_lanes(const asz_sample_plan *plan) {
    return samples_are_narrower(plan) ? F32_LANES : LANES;
}

INLINE void store_for_samples(bool narrower, float *f32, double *f64, int i, vreal x) {
    if (REAL_IS_F64 && !narrower)
        v_store((real *)f64 + i, x);
    else
        v_store_f32(f32 + i, x);
}

INLINE vreal position_at(const sample_packet *packet, int a, ptrdiff_t i) {
    return v_load(NUMBER(packet->position)[a] + i);
}

/* ---- Inner points ---- */

/* Returns the edges, whose offsets are left unset. */
INLINE uint32_t locate_inner(const asz_sample_plan *plan, sample_packet *packet, int count,
                             int dims, bool wide, int taps) {
    const bool narrower = samples_are_narrower(plan);
    const unsigned lanes = (unsigned)sample_lanes(plan);
    vreal lowest[3], highest[3];
    ptrdiff_t stride[3];
    UNROLL
    for (int a = 0; a < dims; a++) {
        stride[a] = plan->image.axis[a];
        lowest[a] = v_set(NUMBER(plan->axis[a].inner_first));
        highest[a] = v_set(NUMBER(plan->axis[a].inner_last) - (real)(taps - 1));
    }
    uint32_t edges = 0;
    vreal least_fraction = v_set(1);
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        vreal first_tap[3], least = least_fraction;
        vmask inner = v_eq(v_zero(), v_zero());
        UNROLL
        for (int a = 0; a < dims; a++) {
            const vreal position = position_at(packet, a, i), pixel = pixel_of(taps, position);
            if (taps > 1) {
                const vreal fraction = v_sub(position, pixel);
                store_for_samples(narrower, packet->fraction.f32[a], packet->fraction.f64[a],
                                  (int)i, fraction);
                least = v_min(fraction, least);
            }
            first_tap[a] = taps == 4 ? v_sub(pixel, v_set(taps_before(4))) : pixel;
            const vmask fits = m_and(v_le(lowest[a], first_tap[a]), v_le(first_tap[a], highest[a]));
            inner = a == 0 ? fits : m_and(inner, fits);
        }
        if (m_all(inner)) {
            vl_store(packet->offset + i, offsets_of(wide, dims, first_tap, stride));
            least_fraction = least;
        } else {
            edges |= UINT32_C(1) << ((unsigned)i / lanes);
        }
    }
    packet->has_whole = m_any(v_eq(least_fraction, v_zero()));
    return edges;
}

INLINE uint32_t locate_plane(const asz_sample_plan *plan, sample_packet *packet, int count) {
    if (plan->wide)
        return locate_inner(plan, packet, count, 2, true, plan->taps);
    if (plan->taps == 2)
        return locate_inner(plan, packet, count, 2, false, 2);
    if (!IS_SCALAR && plan->taps == 1)
        return locate_inner(plan, packet, count, 2, false, 1);
    return locate_inner(plan, packet, count, 2, false, plan->taps);
}

INLINE bool is_void(const asz_sample_plan *plan, const sample_packet *packet, ptrdiff_t i,
                    int dims) {
    const real reach = (real)plan->taps / 2;
    vmask near = v_eq(v_zero(), v_zero());
    UNROLL
    for (int a = 0; a < dims; a++)
        near = m_and(near, is_between(position_at(packet, a, i), -reach,
                                      NUMBER(plan->axis[a].last) + reach));
    return !m_any(near);
}

INLINE uint32_t find_voids(const asz_sample_plan *plan, const sample_packet *packet, int dims) {
    uint32_t voids = 0;
    for (uint32_t left = packet->edges; left; left &= left - 1) {
        const ptrdiff_t vector = lowest_bit(left);
        voids |= (uint32_t)is_void(plan, packet, vector * LANES, dims) << vector;
    }
    return voids;
}

/* In 2D. If so, the packet is located. */
INLINE bool is_all_void(const asz_sample_plan *plan, sample_packet *packet, int count) {
    for (ptrdiff_t i = 0; i < count; i += LANES)
        if (!is_void(plan, packet, i, 2))
            return false;
    packet->edges = packet->voids = UINT32_MAX >> (32 - count / LANES);
    packet->has_whole = false;
    return true;
}

/* ---- Rims ---- */

INLINE vmask are_somewhere(const asz_sample_plan *plan, const sample_packet *packet, int i,
                           int dims, asz_padding padding) {
    vmask somewhere = v_eq(v_zero(), v_zero());
    UNROLL
    for (int a = 0; a < dims; a++)
        somewhere = m_and(somewhere, is_somewhere(padding, position_at(packet, a, i),
                                                  NUMBER(plan->axis[a].last)));
    return somewhere;
}

typedef struct {
    bool inner;   /* all points could be moved inside */
    bool covered; /* some point is more than `fill` */
    bool plain;   /* each point is just the pixel that it was moved to */
} rim_verdict;

/* Moves the points at i inside the image, and locates them there. */
INLINE rim_verdict locate_rim(const asz_sample_plan *plan, sample_packet *packet, int i, int dims,
                              sampling_mode mode) {
    const bool narrower = samples_are_narrower(plan);
    vreal first_tap[3];
    const vmask somewhere = are_somewhere(plan, packet, i, dims, mode.padding);
    vreal coverage = v_keep(somewhere, v_set(1));
    vmask inner = v_eq(coverage, coverage);
    UNROLL
    for (int a = 0; a < dims; a++) {
        const asz_axis *axis = &plan->axis[a];
        const real last = NUMBER(axis->last), spread = (real)(mode.taps - 1);
        const moved_point moved =
            moved_inside(mode, v_keep(somewhere, position_at(packet, a, i)), last);
        const vreal pixel = v_min(v_floor(moved.position), v_set(mode.taps > 1 ? last - 1 : last));
        first_tap[a] = mode.taps == 4 ? v_sub(pixel, v_set(taps_before(4))) : pixel;
        if (mode.taps > 1)
            store_for_samples(narrower, packet->fraction.f32[a], packet->fraction.f64[a], i,
                              v_sub(moved.position, pixel));
        inner = m_and(inner, is_between(first_tap[a], NUMBER(axis->inner_first),
                                        NUMBER(axis->inner_last) - spread));
        coverage = v_mul(coverage, moved.coverage);
    }
    store_for_samples(narrower, packet->coverage.f32, packet->coverage.f64, i, coverage);
    if (m_all(inner))
        vl_store(packet->offset + i, offsets_of(plan->wide, dims, first_tap, plan->image.axis));
    return (rim_verdict){m_all(inner), m_any(v_lt(v_zero(), coverage)),
                         mode.taps != 2 && m_all(v_eq(coverage, v_set(1)))};
}

INLINE void locate_rims(const asz_sample_plan *plan, sample_packet *packet, int dims,
                        sampling_mode mode) {
    const int lanes = sample_lanes(plan);
    uint32_t moved = 0, plain = 0;
    for (uint32_t left = packet->edges & ~packet->voids; left; left &= left - 1) {
        const int vector = lowest_bit(left);
        rim_verdict all = {true, false, true};
        for (int lane = 0; lane < lanes; lane += LANES) {
            const rim_verdict part = locate_rim(plan, packet, vector * lanes + lane, dims, mode);
            all = (rim_verdict){all.inner && part.inner, all.covered || part.covered,
                                all.plain && part.plain};
        }
        moved |= (uint32_t)(all.inner && all.covered) << vector;
        plain |= (uint32_t)all.plain << vector;
    }
    packet->edges &= ~moved;
    packet->rims = moved & ~plain;
    packet->has_whole = packet->has_whole || (mode.taps > 1 && (moved & plain));
}

static NOINLINE void find_rims(const asz_sample_plan *plan, sample_packet *packet) {
    const sampling_mode mode = mode_of(plan);
    if (plan->points.dims == 3)
        locate_rims(plan, packet, 3, mode);
    else if (is_default_mode(mode))
        locate_rims(plan, packet, 2, default_mode());
    else if (!IS_SCALAR && mode.taps == 1 && mode.padding == ASZ_PAD_BORDER)
        locate_rims(plan, packet, 2, (sampling_mode){1, ASZ_PAD_BORDER, false});
    else if (!IS_SCALAR && mode.taps == 1)
        locate_rims(plan, packet, 2, (sampling_mode){1, mode.padding, mode.align_corners});
    else
        locate_rims(plan, packet, 2, mode);
}

INLINE int padded_count(const asz_sample_plan *plan, const sample_packet *packet) {
    return (packet->walk.count + sample_lanes(plan) - 1) & -sample_lanes(plan);
}

void KERNEL(asz_locate_positions)(const asz_sample_plan *plan, sample_packet *packet) {
    const int count = padded_count(plan, packet);
    const bool volume = plan->points.dims == 3, has_voids = !IS_SCALAR &&
                                                            plan->padding == ASZ_PAD_CONSTANT &&
                                                            !samples_are_narrower(plan);
    packet->voids = packet->rims = 0;
    if (has_voids && !volume && is_all_void(plan, packet, count))
        return;
    packet->edges = volume ? locate_inner(plan, packet, count, 3, plan->wide, plan->taps)
                           : locate_plane(plan, packet, count);
    if (has_voids)
        packet->voids = volume ? find_voids(plan, packet, 3) : find_voids(plan, packet, 2);
    if (packet->edges != packet->voids && plan->rims)
        find_rims(plan, packet);
}

void KERNEL(asz_locate)(const asz_sample_plan *plan, sample_packet *packet) {
    find_positions(plan, packet, padded_count(plan, packet));
    KERNEL(asz_locate_positions)(plan, packet);
}

/* ---- Edges ---- */

INLINE void store_truth(bool narrower, edge_lanes *to, int lane, vmask truth) {
    store_for_samples(narrower, to->f32, to->f64, lane, v_keep(truth, v_set(1)));
}

/* Resolves one axis of the points at `lane`, and returns which of them have a tap present on it. */
INLINE vmask resolve_axis(const asz_sample_plan *plan, int a, sampling_mode mode, vreal position,
                          vmask somewhere, int lane, sample_edge *edge) {
    const bool narrower = samples_are_narrower(plan);
    const asz_axis *axis = &plan->axis[a];
    padded_axis taps;
    pad_axis(&taps, mode, position, somewhere, NUMBER(axis->last));
    for (int k = 0; k < mode.taps; k++) {
        store_truth(narrower, &edge->present[a][k], lane, taps.present[k]);
        vl_store(edge->offset[a][k] + lane,
                 offsets_of(plan->wide, 1, &taps.index[k], &plan->image.axis[a]));
        if (plan->overreads &&
            !m_all(is_between(taps.index[k], NUMBER(axis->inner_first), NUMBER(axis->inner_last))))
            edge->may_overread = false;
    }
    store_truth(narrower, &edge->moves[a], lane, taps.moves);
    edge->moving |= (unsigned)m_any(taps.moves) << a;
    store_for_samples(narrower, edge->fraction[a].f32, edge->fraction[a].f64, lane, taps.fraction);
    return taps.any_present;
}

INLINE bool resolve_points(const asz_sample_plan *plan, const sample_packet *packet, int first,
                           int dims, sampling_mode mode, sample_edge *edge) {
    bool any = false;
    edge->may_overread = true;
    edge->moving = 0;
    for (int lane = 0; lane < sample_lanes(plan); lane += LANES) {
        const vmask near = are_somewhere(plan, packet, first + lane, dims, mode.padding);
        if (sample_lanes(plan) == LANES && !m_any(near))
            return false;
        vmask somewhere = near;
        for (int a = 0; a < dims; a++)
            somewhere =
                m_and(somewhere, resolve_axis(plan, a, mode,
                                              v_keep(near, position_at(packet, a, first + lane)),
                                              near, lane, edge));
        store_truth(samples_are_narrower(plan), &edge->somewhere, lane, somewhere);
        any = any || m_any(somewhere);
    }
    return any;
}

bool KERNEL(asz_resolve)(const asz_sample_plan *plan, const sample_packet *packet, int first,
                         sample_edge *edge) {
    const sampling_mode mode = mode_of(plan);
    if (!IS_SCALAR && plan->points.dims == 2 && mode.taps == 2 && mode.padding != ASZ_PAD_CONSTANT)
        return resolve_points(plan, packet, first, 2,
                              (sampling_mode){2, mode.padding, mode.align_corners}, edge);
    if (plan->points.dims == 2)
        return is_default_mode(mode) ? resolve_points(plan, packet, first, 2, default_mode(), edge)
                                     : resolve_points(plan, packet, first, 2, mode, edge);
    return is_default_mode(mode) ? resolve_points(plan, packet, first, 3, default_mode(), edge)
                                 : resolve_points(plan, packet, first, 3, mode, edge);
}
