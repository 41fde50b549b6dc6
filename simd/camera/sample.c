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

static vreal read_tap(const asz_plane *plane, int64_t image, const ptrdiff_t *x,
                      const ptrdiff_t *y) {
    real samples[LANES];
    for (int lane = 0; lane < LANES; lane++)
        samples[lane] = *plane_at(plane, image, x[lane], y[lane]);
    return v_load(samples);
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
            for (int p = 0; p < PLANES; p++)
                pixel[p] = v_fma(read_tap(&plan->frame->plane[p], group->packet->walk.entry,
                                          edge.offset[0][tap_on_axis(s, t, 0)],
                                          edge.offset[1][tap_on_axis(s, t, 1)]),
                                 weight, pixel[p]);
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

/* The bytes from one sample of a row to the next, or 0 if they are not known here; and from a
 * sample of chroma to its partner, or 0 if the two have planes of their own. */
typedef struct {
    int luma, chroma, partner;
} spacing;

/* A plane's taps on one axis. */
typedef struct {
    vreal first, weight[4];
    int count;
} plane_taps;

/* Pixels share their chroma in pairs, so the weights add up in pairs, from the first on or from the
 * second. */
INLINE plane_taps halve(const plane_taps *luma) {
    const vreal half = v_mul(luma->first, v_set(0.5F));
    plane_taps chroma = {v_floor(half), {v_set(1)}, luma->count / 2 + 1};
    const vmask odd = v_lt(chroma.first, half);
    const vreal *const w = luma->weight;
    if (luma->count == 2) {
        chroma.weight[1] = v_keep(odd, w[1]);
        chroma.weight[0] = v_sub(v_set(1), chroma.weight[1]);
    } else if (luma->count == 4) {
        chroma.weight[0] = v_add(w[0], v_keep(m_not(odd), w[1]));
        chroma.weight[1] = v_add(w[2], v_select(odd, w[1], w[3]));
        chroma.weight[2] = v_keep(odd, w[3]);
    }
    return chroma;
}

INLINE vreal lerp(vreal a, vreal b, vreal t) { return v_fma(v_sub(b, a), t, a); }

/* Bilinear, from runs in which a sample is at `byte` and the next is `step` further. */
INLINE vreal blend_runs(const byte_run rows[2], int byte, int step, const plane_taps taps[2]) {
    const vreal along = taps[0].weight[1];
    return lerp(lerp(byte_of(&rows[0], byte), byte_of(&rows[0], byte + step), along),
                lerp(byte_of(&rows[1], byte), byte_of(&rows[1], byte + step), along),
                taps[1].weight[1]);
}

/* With a partner, that one's sample follows the plane's own. */
INLINE void blend_plane(const asz_plane *plane, bool wide, const plane_taps taps[2], int step,
                        int partner, vreal *sample) {
    ptrdiff_t offset[LANES];
    vl_store(offset,
             offsets_of(wide, 2, (const vreal[]){taps[0].first, taps[1].first}, plane->axis));
    const lane_offsets at = offsets_load(offset);
    prefetch(plane->data, (size_t)offset[0] + (size_t)(taps[1].count + 1) * (size_t)plane->axis[1]);
    if (step) {
        const int length = step + partner < 4 ? 4 : 8;
        const byte_run rows[2] = {read_bytes(opaque(plane->data), at, length),
                                  read_bytes(opaque(plane->data + plane->axis[1]), at, length)};
        sample[0] = blend_runs(rows, 0, step, taps);
        if (partner)
            sample[1] = blend_runs(rows, partner, step, taps);
        return;
    }
    vreal rows[4] = {v_zero()};
    for (ptrdiff_t y = 0; y < taps[1].count; y++) {
        rows[y] = v_zero();
        for (ptrdiff_t x = 0; x < taps[0].count; x++) {
            vreal run[4];
            gather_run(ASZ_U8, plane->data + y * plane->axis[1] + x * plane->axis[0], at, 1, run);
            rows[y] = v_fma(run[0], taps[0].weight[x], rows[y]);
        }
    }
    sample[0] = v_zero();
    for (int y = 0; y < taps[1].count; y++)
        sample[0] = v_fma(rows[y], taps[1].weight[y], sample[0]);
}

INLINE void blend_inner(const channel_group *group, int begin, int end, int taps, spacing bytes) {
    const channel_group g = *group;
    const bool wide = sizeof(ptrdiff_t) > 4 && g.plan->wide;
    asz_frame_plan frame = *g.plan->frame;
    for (int p = 0; p < PLANES; p++)
        frame.plane[p].data += g.packet->walk.entry * frame.plane[p].batch;
    const bool v_first = bytes.partner && frame.plane[PLANE_V].data < frame.plane[PLANE_U].data;
    const asz_plane first = frame.plane[v_first ? PLANE_V : PLANE_U];
    for (int i = begin; i < end; i += LANES) {
        plane_taps luma[2], chroma[2];
        UNROLL
        for (int a = 0; a < 2; a++) {
            const vreal position = v_load(g.packet->position.f32[a] + i),
                        pixel = pixel_of(taps, position);
            luma[a] = (plane_taps){v_sub(pixel, v_set(taps_before(taps))), .count = taps};
            tap_weights(taps, v_sub(position, pixel), luma[a].weight);
            chroma[a] = first.halved[a] ? halve(&luma[a]) : luma[a];
        }
        vreal sample[3];
        blend_plane(&frame.plane[PLANE_Y], wide, luma, bytes.luma, 0, sample);
        blend_plane(&first, wide, chroma, bytes.chroma, bytes.partner, sample + 1);
        if (!bytes.partner)
            blend_plane(&frame.plane[PLANE_V], wide, chroma, bytes.chroma, 0, sample + 2);
        vreal pixel[3] = {sample[0], v_first ? sample[2] : sample[1],
                          v_first ? sample[1] : sample[2]};
        convert_pixel(&frame.colours, pixel);
        store_rgb(&g, i, pixel);
    }
}

static spacing spacing_of(const asz_frame_plan *frame) {
    const asz_plane *y = &frame->plane[PLANE_Y], *u = &frame->plane[PLANE_U],
                    *v = &frame->plane[PLANE_V];
    const uint64_t apart = magnitude((intptr_t)((uintptr_t)v->data - (uintptr_t)u->data));
    if (y->axis[0] > 2 || u->axis[0] > 4 || u->axis[0] != v->axis[0])
        return (spacing){0, 0, 0};
    const bool paired = u->axis[1] == v->axis[1] && u->batch == v->batch && apart <= 2;
    return (spacing){(int)y->axis[0], (int)u->axis[0], paired ? (int)apart : 0};
}

static void blend_in_runs(const channel_group *group, int begin, int end) {
    const int taps = group->plan->taps;
    const spacing bytes =
        IS_SCALAR || taps != 2 ? (spacing){0, 0, 0} : spacing_of(group->plan->frame);
    if (bytes.luma == 1 && bytes.chroma == 2 && bytes.partner == 1) /* NV12 */
        blend_inner(group, begin, end, 2, (spacing){1, 2, 1});
    else if (bytes.luma == 1 && bytes.chroma == 2)
        blend_inner(group, begin, end, 2, (spacing){1, 2, 0});
    else if (bytes.luma == 1 && bytes.chroma == 1) /* I420 */
        blend_inner(group, begin, end, 2, (spacing){1, 1, 0});
    else if (bytes.luma == 2 && bytes.chroma == 4 && bytes.partner == 2) /* YUYV */
        blend_inner(group, begin, end, 2, (spacing){2, 4, 2});
    else
        blend_inner(group, begin, end, taps, (spacing){0, 0, 0});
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
