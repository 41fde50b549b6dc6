/* Sampling a frame: Y, U and V are blended with luma's weights, and then converted once. */
#include "camera/colour.h"
#include "sample/byte_run.h"
#include "sample/position.h"
#include "sample/store.h"

/* A build may compile every file for both types. */
#if !REAL_IS_F64

INLINE void store_rgb(const channel_group *group, int i, const vreal pixel[3]) {
    UNROLL
    for (int c = 0; c < 3; c++)
        v_store(group->rows + c * group->pitch + i, pixel[c]);
}

/* ---- Tap by tap ---- */

/* An edge has each tap's offsets in the plan's image, which are multiples of its indices. */
static void read_tap(const channel_group *group, const ptrdiff_t *x, const ptrdiff_t *y,
                     vreal tap[PLANES]) {
    const asz_sample_plan *plan = group->plan;
    real samples[PLANES][LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const ptrdiff_t column = x[lane] / plan->image.axis[0], row = y[lane] / plan->image.axis[1];
        for (int p = 0; p < PLANES; p++)
            samples[p][lane] =
                *plane_at(&plan->frame->plane[p], group->packet->walk.entry, column, row);
    }
    for (int p = 0; p < PLANES; p++)
        tap[p] = v_load(samples[p]);
}

static NOINLINE void blend_taps(const channel_group *group, int i) {
    const asz_sample_plan *plan = group->plan;
    vreal pixel[3] = {v_zero(), v_zero(), v_zero()}, outside = v_set(1);
    sample_edge edge;
    if (resolve_edge(plan, group->packet, i, &edge)) {
        const stencil s = {2, plan->taps, plan->taps * plan->taps, 1, true};
        tap_set f;
        find_taps(&f, s, plan, group->packet, i, &edge);
        outside = outside_weight(&f, s);
        for (int t = 0; t < s.count; t++) {
            const vreal weight = v_keep(tap_present(&f, s, t), tap_weight(&f, s, t));
            vreal tap[PLANES];
            read_tap(group, edge.offset[0][tap_on_axis(s, t, 0)],
                     edge.offset[1][tap_on_axis(s, t, 1)], tap);
            for (int p = 0; p < PLANES; p++)
                pixel[p] = v_fma(tap[p], weight, pixel[p]);
        }
    }
    convert_edge(plan, &plan->frame->colours, outside, pixel);
    store_rgb(group, i, pixel);
}

static void blend_all_taps(const channel_group *group, int begin, int end) {
    for (int i = begin; i < end; i += LANES)
        blend_taps(group, i);
}

/* ---- In runs ---- */

/* Where the points' chroma is, which a pass of its own finds: a gather would stall on new offsets.
 */
typedef struct {
    ptrdiff_t offset[PACKET];
    VEC_ALIGNED real odd[2][PACKET]; /* 0 if the first tap is the first of a pair, and else 1 */
} chroma_places;

INLINE void locate_chroma(chroma_places *restrict places, const channel_group *g,
                          const asz_plane *plane, int begin, int end, int taps) {
    const bool wide = sizeof(ptrdiff_t) > 4 && g->plan->wide;
    const vreal share[2] = {v_set(plane->halved[0] ? 0.5F : 1), v_set(plane->halved[1] ? 0.5F : 1)};
    for (int i = begin; i < end; i += LANES) {
        vreal first[2];
        UNROLL
        for (int a = 0; a < 2; a++) {
            const vreal pixel = pixel_of(taps, v_load(g->packet->position.f32[a] + i)),
                        place = v_mul(taps == 4 ? v_sub(pixel, v_set(taps_before(4))) : pixel,
                                      share[a]);
            first[a] = v_floor(place);
            v_store(places->odd[a] + i,
                    plane->halved[a] ? v_keep(v_lt(first[a], place), v_set(1)) : v_set(1));
        }
        vl_store(places->offset + i, offsets_of(wide, 2, first, plane->axis));
    }
}

INLINE vreal lerp(vreal a, vreal b, vreal t) { return v_fma(v_sub(b, a), t, a); }

/* From runs in which a sample is at `byte`, and the next is `step` further. */
INLINE vreal blend_runs(const byte_run rows[2], int byte, int step, const vreal fraction[2]) {
    return lerp(lerp(byte_of(&rows[0], byte), byte_of(&rows[0], byte + step), fraction[0]),
                lerp(byte_of(&rows[1], byte), byte_of(&rows[1], byte + step), fraction[0]),
                fraction[1]);
}

/* Into the group's row for a plane; with a partner, into the row for that one too. Halved chroma
 * changes only between pairs, so it has its fractions only where they are `odd`. */
INLINE void blend_linear(const channel_group *group, int begin, int end, int plane,
                         const chroma_places *places, int step, int partner) {
    const channel_group g = *group;
    const asz_plane *const from = &g.plan->frame->plane[plane];
    const char *const image = from->data + g.packet->walk.entry * from->batch;
    const ptrdiff_t stride = from->axis[1], *const offset =
                                                places ? places->offset : g.packet->offset;
    real *const row = g.rows + plane * g.pitch, *const other =
                                                    g.rows +
                                                    (PLANE_U + PLANE_V - plane) % PLANES * g.pitch;
    const int length = step + partner < 4 ? 4 : 8;
    for (int i = begin; i < end; i += LANES) {
        prefetch(image, (size_t)offset[i] + 3 * (size_t)stride);
        const lane_offsets at = offsets_load(offset + i);
        const byte_run rows[2] = {read_bytes(opaque(image), at, length),
                                  read_bytes(opaque(image + stride), at, length)};
        vreal fraction[2];
        UNROLL
        for (int a = 0; a < 2; a++) {
            fraction[a] = v_load(g.packet->fraction.f32[a] + i);
            fraction[a] = places ? v_mul(fraction[a], v_load(places->odd[a] + i)) : fraction[a];
        }
        v_store(row + i, blend_runs(rows, 0, step, fraction));
        if (partner)
            v_store(other + i, blend_runs(rows, partner, step, fraction));
    }
}

/* Pixels share their chroma in pairs, so the weights add up in pairs, from the first on or from the
 * second. Returns how many there now are. */
INLINE int fold_weights(vreal weight[4], int taps, vreal odd) {
    if (taps == 2) {
        weight[1] = v_mul(weight[1], odd);
        weight[0] = v_sub(v_set(1), weight[1]);
    } else if (taps == 4) {
        const vreal second = v_mul(weight[1], odd), last = v_mul(weight[3], odd);
        weight[0] = v_add(weight[0], v_sub(weight[1], second));
        weight[1] = v_add(v_add(weight[2], second), v_sub(weight[3], last));
        weight[2] = last;
    }
    return taps / 2 + 1;
}

/* Any mode, and any spacing. */
static NOINLINE void blend_any(const channel_group *g, int begin, int end, int plane,
                               const chroma_places *places) {
    const asz_plane *const from = &g->plan->frame->plane[plane];
    const char *const image = from->data + g->packet->walk.entry * from->batch;
    const int taps = g->plan->taps;
    for (int i = begin; i < end; i += LANES) {
        vreal weight[2][4], sum = v_zero();
        int count[2];
        UNROLL
        for (int a = 0; a < 2; a++) {
            tap_weights(taps, taps > 1 ? v_load(g->packet->fraction.f32[a] + i) : v_zero(),
                        weight[a]);
            count[a] = places && from->halved[a]
                           ? fold_weights(weight[a], taps, v_load(places->odd[a] + i))
                           : taps;
        }
        const lane_offsets at = offsets_load((places ? places->offset : g->packet->offset) + i);
        for (ptrdiff_t y = 0; y < count[1]; y++) {
            vreal row = v_zero(), run[4];
            if (!IS_SCALAR && from->axis[0] == 1) {
                gather_run(ASZ_U8, image + y * from->axis[1], at,
                           ISA_HAS(FEATURE_WORD_LOADS) ? 4 : count[0], run);
            } else {
                for (ptrdiff_t x = 0; x < count[0]; x++) {
                    vreal one[4];
                    gather_run(ASZ_U8, image + y * from->axis[1] + x * from->axis[0], at, 1, one);
                    run[x] = one[0];
                }
            }
            for (int x = 0; x < count[0]; x++)
                row = v_fma(run[x], weight[0][x], row);
            sum = v_fma(row, weight[1][y], sum);
        }
        v_store(g->rows + plane * g->pitch + i, sum);
    }
}

/* The bytes from a sample of U to its V, if one load can take both; else 0. */
static int distance_of_partners(const asz_plane *u, const asz_plane *v) {
    const intptr_t apart = (intptr_t)((uintptr_t)v->data - (uintptr_t)u->data);
    const bool alike = u->axis[0] == v->axis[0] && u->axis[1] == v->axis[1] && u->batch == v->batch;
    return alike && (u->axis[0] == 2 || u->axis[0] == 4) &&
                   magnitude(apart) == (uint64_t)u->axis[0] / 2
               ? (int)apart
               : 0;
}

/* The usual spacings get code of their own. */
static void blend_luma(const channel_group *group, int begin, int end, bool is_usual) {
    const ptrdiff_t step = group->plan->frame->plane[PLANE_Y].axis[0];
    if (is_usual && step == 1)
        blend_linear(group, begin, end, PLANE_Y, NULL, 1, 0);
    else if (is_usual && step == 2)
        blend_linear(group, begin, end, PLANE_Y, NULL, 2, 0);
    else
        blend_any(group, begin, end, PLANE_Y, NULL);
}

static NOINLINE void blend_chroma(const channel_group *group, int begin, int end, bool is_usual) {
    const asz_plane *const planes = group->plan->frame->plane;
    const int apart = is_usual ? distance_of_partners(&planes[PLANE_U], &planes[PLANE_V]) : 0;
    chroma_places places;
    for (int p = apart < 0 ? PLANE_V : PLANE_U; p < PLANES; p += apart ? PLANES : 1) {
        if (is_usual)
            locate_chroma(&places, group, &planes[p], begin, end, 2);
        else
            locate_chroma(&places, group, &planes[p], begin, end, group->plan->taps);
        if (magnitude(apart) == 1) /* NV12 */
            blend_linear(group, begin, end, p, &places, 2, 1);
        else if (apart) /* YUYV */
            blend_linear(group, begin, end, p, &places, 4, 2);
        else if (is_usual && planes[p].axis[0] == 1) /* I420 */
            blend_linear(group, begin, end, p, &places, 1, 0);
        else if (is_usual && planes[p].axis[0] == 2)
            blend_linear(group, begin, end, p, &places, 2, 0);
        else
            blend_any(group, begin, end, p, &places);
    }
}

static void blend_in_runs(const channel_group *group, int begin, int end) {
    const bool is_usual = !IS_SCALAR && group->plan->taps == 2;
    blend_luma(group, begin, end, is_usual);
    blend_chroma(group, begin, end, is_usual);
    const channel_group g = *group;
    const asz_colour_matrix colours = g.plan->frame->colours;
    for (int i = begin; i < end; i += LANES) {
        vreal pixel[3];
        UNROLL
        for (int p = 0; p < PLANES; p++)
            pixel[p] = v_load(g.rows + p * g.pitch + i);
        convert_pixel(&colours, pixel);
        store_rgb(&g, i, pixel);
    }
}

/* ---- The stages ---- */

static NOINLINE void blend_packet(const asz_sample_plan *plan, const sample_packet *packet,
                                  blend_fn *blend) {
    char *const to = field_at(&plan->samples, packet->walk.entry, packet->walk.at);
    staging staged;
    const channel_group group = group_from(plan, packet, 0, to, &staged);
    for (int i = 0; i < packet->walk.count;) {
        const int end = is_edge(packet, i) ? i + LANES : inner_run_end(packet, i);
        (is_edge(packet, i) ? blend_all_taps : blend)(&group, i, end);
        i = end;
    }
    store_group(&group, 0, to);
}

static void sample_frame(const asz_sample_plan *plan, int64_t begin, int64_t end, blend_fn *blend) {
    VEC_ALIGNED sample_packet packet;
    packet.walk = walk_from(&plan->points, begin, end);
    while (next_packet(plan, &packet))
        blend_packet(plan, &packet, blend);
}

void KERNEL(asz_sample_frame_runs)(const void *plan, int64_t begin, int64_t end) {
    sample_frame(plan, begin, end, blend_in_runs);
}

void KERNEL(asz_sample_frame_taps)(const void *plan, int64_t begin, int64_t end) {
    sample_frame(plan, begin, end, blend_all_taps);
}
#endif
