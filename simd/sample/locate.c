/* From coordinates to taps. Here `real` is the arithmetic of positions. */
#include "sample/coordinates.h"
#include "sample/position.h"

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

/* The map of axis a for the vector at point i of the tile. */
INLINE axis_map axis_map_of(const asz_sample_plan *plan, const sample_tile *tile, int a, int i) {
    const vreal index = v_set((real)(tile->walk.at[a] + (a == 0 ? i : 0)));
    return axis_map_at(plan, a, a == 0 ? v_add(index, v_iota()) : index);
}

/* ---- Inner points ---- */

INLINE vlong offsets_of(bool wide, int dims, const vreal *index, const ptrdiff_t *stride) {
    if (wide) {
        vlong sum = vl_mul(index[0], stride[0]);
        UNROLL
        for (int a = 1; a < dims; a++)
            sum = vl_add(sum, vl_mul(index[a], stride[a]));
        return sum;
    }
    vint sum = vi_set(0);
    UNROLL
    for (int a = 0; a < dims; a++)
        sum = vi_add(sum, vi_mul(vi_from_real(index[a]), vi_set((int32_t)stride[a])));
    return vl_widen(sum);
}

/* From a coordinate to its offset is one long chain. It is cut in two loops without a branch, so
 * that a processor can keep several vectors under way. */
typedef real tile_taps[3][TILE];

INLINE void find_first_taps(tile_taps first_tap, const asz_sample_plan *plan, sample_tile *tile,
                            int count, int dims, bool paired, int taps) {
    const bool narrower = samples_are_narrower(plan);
    const vreal flow_step = v_set(plan->points.coordinates == ASZ_COORDS_FLOW ? LANES : 0);
    const void *rows[3];
    axis_map map[3];
    UNROLL
    for (int a = 0; a < dims; a++) {
        rows[a] = tile->coordinate[paired ? 0 : a];
        map[a] = axis_map_of(plan, tile, a, 0);
    }
    for (ptrdiff_t i = 0; i < count; i += LANES, map[0].bias = v_add(map[0].bias, flow_step)) {
        vreal coordinate[3];
        load_coordinates(rows, dims, paired, i, coordinate);
        UNROLL
        for (int a = 0; a < dims; a++) {
            const vreal position = position_of(map[a], coordinate[a]),
                        pixel = pixel_of(taps, position);
            if (taps > 1)
                store_for_samples(narrower, tile->fraction.f32[a], tile->fraction.f64[a], (int)i,
                                  v_sub(position, pixel));
            v_store(first_tap[a] + i, taps == 4 ? v_sub(pixel, v_set(taps_before(4))) : pixel);
        }
    }
}

INLINE void find_plane_taps(tile_taps first_tap, const asz_sample_plan *plan, sample_tile *tile,
                            int count, bool paired) {
    if (plan->taps == 2)
        find_first_taps(first_tap, plan, tile, count, 2, paired, 2);
    else if (!IS_SCALAR && plan->taps == 1)
        find_first_taps(first_tap, plan, tile, count, 2, paired, 1);
    else
        find_first_taps(first_tap, plan, tile, count, 2, paired, plan->taps);
}

/* Returns the edges, whose offsets mean nothing. */
INLINE uint32_t find_offsets(tile_taps first_tap, const asz_sample_plan *plan, sample_tile *tile,
                             int count, int dims, bool wide) {
    const unsigned lanes = (unsigned)sample_lanes(plan);
    vreal lowest[3], highest[3];
    ptrdiff_t stride[3];
    UNROLL
    for (int a = 0; a < dims; a++) {
        stride[a] = plan->image.axis[a];
        lowest[a] = v_set(NUMBER(plan->axis[a].inner_first));
        highest[a] = v_set(NUMBER(plan->axis[a].inner_last) - (real)(plan->taps - 1));
    }
    uint32_t edges = 0;
    for (unsigned i = 0; i < (unsigned)count; i += LANES) {
        vreal index[3];
        vmask inner = v_eq(v_zero(), v_zero());
        UNROLL
        for (int a = 0; a < dims; a++) {
            index[a] = v_load(first_tap[a] + i);
            const vmask fits = m_and(v_le(lowest[a], index[a]), v_le(index[a], highest[a]));
            inner = a == 0 ? fits : m_and(inner, fits);
        }
        if (m_all(inner))
            vl_store(tile->offset + i, offsets_of(wide, dims, index, stride));
        else
            edges |= UINT32_C(1) << (i / lanes);
    }
    return edges;
}

INLINE uint32_t find_voids(tile_taps first_tap, const asz_sample_plan *plan, uint32_t edges,
                           int dims) {
    uint32_t voids = 0;
    for (; edges; edges &= edges - 1) {
        const ptrdiff_t vector = lowest_bit(edges);
        vmask near = v_eq(v_zero(), v_zero());
        UNROLL
        for (int a = 0; a < dims; a++)
            near = m_and(near, is_between(v_load(first_tap[a] + vector * LANES),
                                          (real)(1 - plan->taps), NUMBER(plan->axis[a].last)));
        voids |= (uint32_t)!m_any(near) << vector;
    }
    return voids;
}

INLINE void locate_points(const asz_sample_plan *plan, sample_tile *tile, int count, int dims) {
    VEC_ALIGNED tile_taps first_tap;
    if (dims == 3)
        find_first_taps(first_tap, plan, tile, count, 3, false, plan->taps);
    else if (tile->paired)
        find_plane_taps(first_tap, plan, tile, count, true);
    else
        find_plane_taps(first_tap, plan, tile, count, false);
    tile->edges = plan->wide ? find_offsets(first_tap, plan, tile, count, dims, true)
                             : find_offsets(first_tap, plan, tile, count, dims, false);
    tile->voids = !IS_SCALAR && plan->padding == ASZ_PAD_CONSTANT && !samples_are_narrower(plan)
                      ? find_voids(first_tap, plan, tile->edges, dims)
                      : 0;
}

/* ---- Rims ---- */

INLINE vmask find_positions(const asz_sample_plan *plan, const sample_tile *tile, int i, int dims,
                            asz_padding padding, vreal *position) {
    load_coordinates(tile->coordinate, dims, dims == 2 && tile->paired, i, position);
    vmask somewhere = v_eq(v_zero(), v_zero());
    UNROLL
    for (int a = 0; a < dims; a++) {
        position[a] = position_of(axis_map_of(plan, tile, a, i), position[a]);
        somewhere =
            m_and(somewhere, is_somewhere(padding, position[a], NUMBER(plan->axis[a].last)));
    }
    return somewhere;
}

typedef struct {
    bool inner;   /* all points could be moved inside */
    bool covered; /* some point is more than `fill` */
    bool plain;   /* each point is just the pixel that it was moved to */
} rim_verdict;

/* Moves the points at i inside the image, and locates them there. */
INLINE rim_verdict locate_rim(const asz_sample_plan *plan, sample_tile *tile, int i, int dims,
                              sampling_mode mode) {
    const bool narrower = samples_are_narrower(plan);
    vreal position[3], first_tap[3];
    const vmask somewhere = find_positions(plan, tile, i, dims, mode.padding, position);
    vreal coverage = v_keep(somewhere, v_set(1));
    vmask inner = v_eq(coverage, coverage);
    UNROLL
    for (int a = 0; a < dims; a++) {
        const asz_axis *axis = &plan->axis[a];
        const real last = NUMBER(axis->last), spread = (real)(mode.taps - 1);
        const moved_point moved = moved_inside(mode, v_keep(somewhere, position[a]), last);
        const vreal pixel = v_min(v_floor(moved.position), v_set(last - (mode.taps > 1)));
        first_tap[a] = mode.taps == 4 ? v_sub(pixel, v_set(taps_before(4))) : pixel;
        store_for_samples(narrower, tile->fraction.f32[a], tile->fraction.f64[a], i,
                          v_sub(moved.position, pixel));
        inner = m_and(inner, is_between(first_tap[a], NUMBER(axis->inner_first),
                                        NUMBER(axis->inner_last) - spread));
        coverage = v_mul(coverage, moved.coverage);
    }
    store_for_samples(narrower, tile->coverage.f32, tile->coverage.f64, i, coverage);
    if (m_all(inner))
        vl_store(tile->offset + i, offsets_of(plan->wide, dims, first_tap, plan->image.axis));
    return (rim_verdict){m_all(inner), m_any(v_lt(v_zero(), coverage)),
                         mode.taps != 2 && m_all(v_eq(coverage, v_set(1)))};
}

INLINE void locate_rims(const asz_sample_plan *plan, sample_tile *tile, int dims,
                        sampling_mode mode) {
    const int lanes = sample_lanes(plan);
    uint32_t moved = 0, plain = 0;
    for (uint32_t left = tile->edges & ~tile->voids; left; left &= left - 1) {
        const int vector = lowest_bit(left);
        rim_verdict all = {true, false, true};
        for (int lane = 0; lane < lanes; lane += LANES) {
            const rim_verdict part = locate_rim(plan, tile, vector * lanes + lane, dims, mode);
            all = (rim_verdict){all.inner && part.inner, all.covered || part.covered,
                                all.plain && part.plain};
        }
        moved |= (uint32_t)(all.inner && all.covered) << vector;
        plain |= (uint32_t)all.plain << vector;
    }
    tile->edges &= ~moved;
    tile->rims = moved & ~plain;
}

static NOINLINE void find_rims(const asz_sample_plan *plan, sample_tile *tile) {
    const sampling_mode mode = mode_of(plan);
    if (plan->points.dims == 3)
        locate_rims(plan, tile, 3, mode);
    else if (is_default_mode(mode))
        locate_rims(plan, tile, 2, default_mode());
    else if (!IS_SCALAR && mode.taps == 1)
        locate_rims(plan, tile, 2, (sampling_mode){1, mode.padding, mode.align_corners});
    else
        locate_rims(plan, tile, 2, mode);
}

void KERNEL(asz_locate)(const asz_sample_plan *plan, sample_tile *tile) {
    const int count = (tile->walk.count + sample_lanes(plan) - 1) & -sample_lanes(plan);
    find_coordinates(&plan->points, tile, count);
    if (plan->points.dims == 3)
        locate_points(plan, tile, count, 3);
    else
        locate_points(plan, tile, count, 2);
    tile->rims = 0;
    if (tile->edges != tile->voids && plan->rims)
        find_rims(plan, tile);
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
            edge->roomy = false;
    }
    store_truth(narrower, &edge->moves[a], lane, taps.moves);
    edge->moving |= (unsigned)m_any(taps.moves) << a;
    store_for_samples(narrower, edge->fraction[a].f32, edge->fraction[a].f64, lane, taps.fraction);
    return taps.any_present;
}

INLINE bool resolve_points(const asz_sample_plan *plan, const sample_tile *tile, int first,
                           int dims, sampling_mode mode, sample_edge *edge) {
    bool any = false;
    edge->roomy = true;
    edge->moving = 0;
    for (int lane = 0; lane < sample_lanes(plan); lane += LANES) {
        vreal position[3];
        const vmask near = find_positions(plan, tile, first + lane, dims, mode.padding, position);
        if (sample_lanes(plan) == LANES && !m_any(near))
            return false;
        vmask somewhere = near;
        for (int a = 0; a < dims; a++)
            somewhere = m_and(somewhere, resolve_axis(plan, a, mode, v_keep(near, position[a]),
                                                      near, lane, edge));
        store_truth(samples_are_narrower(plan), &edge->somewhere, lane, somewhere);
        any = any || m_any(somewhere);
    }
    return any;
}

bool KERNEL(asz_resolve)(const asz_sample_plan *plan, const sample_tile *tile, int first,
                         sample_edge *edge) {
    const sampling_mode mode = mode_of(plan);
    if (plan->points.dims == 2)
        return is_default_mode(mode) ? resolve_points(plan, tile, first, 2, default_mode(), edge)
                                     : resolve_points(plan, tile, first, 2, mode, edge);
    return is_default_mode(mode) ? resolve_points(plan, tile, first, 3, default_mode(), edge)
                                 : resolve_points(plan, tile, first, 3, mode, edge);
}
