/* The route "across": an interleaved image with more than four channels. Vectors run along a
 * point's channels, with no gather. With a plan that pairs taps, it is also the route "tap_pairs".
 */
#include "copy/rows.h"
#include "sample/four_floats.h"
#include "sample/short_pixels.h"
#include "sample/tap_pairs.h"

#define HAS_TAP_PAIRS (HAS_WIDE_PERMUTE || HAS_HALVES)

/* Weights are read lane by lane. A cubic volume's would take too much stack, so it keeps those of
 * one plane, and those along z. */
enum { KEPT_TAPS = 16 };

/* Vectors of channels that share each tap's address and weight. */
enum { VECTORS = 4 };

/* Whether a pixel is less than a vector. */
INLINE bool has_thin_pixels(const asz_sample_plan *plan) {
    return LANES > CHANNELS_IN_A_LOAD && plan->channels < LANES;
}

INLINE void spread_weights(const tap_set *f, stencil s, lanes_of_real weight[KEPT_TAPS + 4]) {
    if (s.count > KEPT_TAPS) {
        for (int z = 0; z < 4; z++)
            weight[KEPT_TAPS + z].all = f->weight[2][z];
        s.dims = 2;
        s.count = KEPT_TAPS;
    }
    FOR_EACH_TAP(t, s) {
        weight[t].all = tap_weight(f, s, t);
    }
}

INLINE real lane_weight(const lanes_of_real *weight, stencil s, int t, int lane) {
    return s.count > KEPT_TAPS
               ? weight[t % KEPT_TAPS].lane[lane] * weight[KEPT_TAPS + t / KEPT_TAPS].lane[lane]
               : weight[t].lane[lane];
}

typedef struct {
    const char *image;
    asz_dtype from, to;
    const tap_set *f;
    const lanes_of_real *weight;
    bool may_be_idle;    /* some weight may be 0, and must then spread no NaN or infinity */
    lanes_of_real start; /* of an edge's sums */
} blending;

INLINE void sum_taps(vreal *sum, const blending *b, stencil s, int lane, ptrdiff_t first,
                     int vectors, int lanes) {
    const ptrdiff_t from_size = dtype_size(b->from);
    UNROLL
    for (int v = 0; v < vectors; v++)
        sum[v] = v_set(s.edge ? b->start.lane[lane] : (real)-0.0);
    FOR_EACH_TAP(t, s) {
        const real share = lane_weight(b->weight, s, t, lane);
        if (!lane_present(b->f, s, t, lane) || (b->may_be_idle && share == 0))
            continue;
        const char *tap = b->image + lane_tap_offset(b->f, s, t, lane) + first * from_size;
        const vreal weight = v_set(share);
        UNROLL
        for (int v = 0; v < vectors; v++)
            sum[v] =
                v_fma(v_load_first(b->from, tap + v * from_size * LANES, lanes), weight, sum[v]);
    }
}

INLINE void blend_channels(const blending *b, stencil s, int lane, char *out, ptrdiff_t first,
                           int vectors) {
    const ptrdiff_t to_size = dtype_size(b->to);
    vreal sum[VECTORS];
    sum_taps(sum, b, s, lane, first, vectors, LANES);
    UNROLL
    for (int v = 0; v < vectors; v++)
        v_store_as(b->to, out + (first + (ptrdiff_t)v * LANES) * to_size, sum[v]);
}

/* A pixel of less than a vector is stored as a whole one where that only spills onto later points
 * that are yet to be stored. Returns the first point that may not, for the vector at i. */
INLINE int spilling_points(const asz_sample_plan *plan, const sample_packet *packet, int i) {
    const int channels = (int)plan->channels, count = packet->walk.count,
              end = HAS_TAP_PAIRS && plan->pairs_taps ? (int)min64(i + LANES, count) : count;
    return plan->samples.axis[0] == channels * plan->samples.channel ? end - (LANES - 1) / channels
                                                                     : 0;
}

static NOINLINE void store_pixel(const asz_sample_plan *plan, char *out, const real *lanes) {
    store_row(plan->samples.dtype, out, plan->samples.channel, lanes, (int)plan->channels);
}

INLINE void blend_thin_pixels(const blending *b, stencil s, const asz_sample_plan *plan, char *out,
                              int points, int spilling, int readable) {
    const ptrdiff_t point_stride = plan->samples.axis[0];
    for (int lane = 0; lane < points; lane++, out += point_stride) {
        vreal sum;
        if (!s.edge && lane % 2 == 0) {
            prefetch(b->image, plan->next_row + (size_t)lane_tap_offset(b->f, s, 0, lane));
            prefetch(out, PREFETCH_PIXEL_BYTES);
        }
        sum_taps(&sum, b, s, lane, 0, 1, readable);
        if (lane < spilling) {
            v_store_as(b->to, out, sum);
        } else {
            const lanes_of_real pixel = {sum};
            store_pixel(plan, out, pixel.lane);
        }
    }
}

INLINE void blend_vector(const asz_sample_plan *plan, const sample_packet *packet, int i, stencil s,
                         const sample_edge *edge, bool may_be_idle, asz_dtype from, asz_dtype to) {
    tap_set f;
    lanes_of_real weight[KEPT_TAPS + 4];
    find_taps(&f, s, plan, packet, i, edge);
    spread_weights(&f, s, weight);
    const blending b = {plan->image.data + packet->walk.entry * plan->image.batch,
                        from,
                        to,
                        &f,
                        weight,
                        may_be_idle,
                        {s.edge ? fill_share(&f, s, NUMBER(plan->fill)) : v_zero()}};

    const ptrdiff_t channels = (ptrdiff_t)plan->channels, point_stride = plan->samples.axis[0];
    char *const out =
        field_at(&plan->samples, packet->walk.entry, packet->walk.at) + i * point_stride;
    const int points = (int)min64(packet->walk.count - i, LANES);
    if (has_thin_pixels(plan)) {
        blend_thin_pixels(&b, s, plan, out, points, spilling_points(plan, packet, i) - i,
                          s.edge && !(plan->overreads && edge->may_overread) ? (int)channels
                                                                             : LANES);
        return;
    }
    for (int lane = 0; lane < points; lane++) {
        ptrdiff_t c = 0;
        for (; channels - c >= (ptrdiff_t)VECTORS * LANES; c += (ptrdiff_t)VECTORS * LANES)
            blend_channels(&b, s, lane, out + lane * point_stride, c, VECTORS);
        for (; c < channels; c += LANES) /* The last vector steps back to be whole. */
            blend_channels(&b, s, lane, out + lane * point_stride,
                           (ptrdiff_t)min64(c, channels - LANES), 1);
    }
}

static void fill_vector(const asz_sample_plan *plan, const sample_packet *packet, int i) {
    const asz_field *out = &plan->samples;
    char *const first = field_at(out, packet->walk.entry, packet->walk.at);
    const lanes_of_real fill = {v_set(NUMBER(plan->fill))};
    const int whole = has_thin_pixels(plan) ? spilling_points(plan, packet, i) : PACKET_F32;
    const int64_t last = max64(plan->channels - LANES, 0);
    for (int point = i; point < min64(i + LANES, packet->walk.count); point++) {
        char *const pixel = first + point * out->axis[0];
        if (point >= whole)
            store_pixel(plan, pixel, fill.lane);
        for (int64_t c = 0; point < whole && c < plan->channels; c += LANES)
            v_store_as(out->dtype, pixel + min64(c, last) * out->channel, fill.all);
    }
}

INLINE void blend_as_edge(const asz_sample_plan *plan, const sample_packet *packet, int i,
                          asz_dtype from, asz_dtype to) {
    sample_edge edge;
    if (resolve_edge(plan, packet, i, &edge))
        blend_vector(plan, packet, i, any_stencil(plan, true), &edge, true, from, to);
    else
        fill_vector(plan, packet, i);
}

INLINE void blend_packet(const asz_sample_plan *plan, const sample_packet *packet, asz_dtype from,
                         asz_dtype to) {
    const bool is_short = BLENDS_SHORT_PIXELS && from == ASZ_U8 && has_short_pixels(plan);
    for (int i = 0, end; i < packet->walk.count; i = end) {
        const uint32_t unusual = packet->edges | packet->rims;
        const bool inner = !(unusual >> (i / LANES) & 1);
        end = inner && is_short ? run_end(packet, unusual, i) : i + LANES;
        if (inner && is_short)
            blend_short_pixels(plan, packet, i, end);
        else if (inner && is_linear(plan, 2) && !packet->has_whole)
            blend_vector(plan, packet, i, linear_stencil(2, false), NULL, false, from, to);
        else if (inner && is_linear(plan, 2))
            blend_vector(plan, packet, i, linear_stencil(2, false), NULL, true, from, to);
        else if (inner)
            blend_vector(plan, packet, i, any_stencil(plan, false), NULL, true, from, to);
        else
            blend_as_edge(plan, packet, i, from, to);
    }
}

static NOINLINE void blend(const asz_sample_plan *plan, const sample_packet *packet) {
    const asz_dtype from = plan->image.dtype, to = plan->samples.dtype;
#if HAS_TAP_PAIRS
    if (plan->pairs_taps) {
        for (uint32_t left = blend_tap_pairs(plan, packet); left; left &= left - 1)
            blend_as_edge(plan, packet, lowest_bit(left) * LANES, ASZ_F32, ASZ_F32);
        return;
    }
#endif
    if (REAL_IS_F64 || (from == ASZ_F32 && to == ASZ_F32))
        blend_packet(plan, packet, REAL_DTYPE, REAL_DTYPE);
    else if (dtype_is(from, ASZ_F16) && to == ASZ_F16)
        blend_packet(plan, packet, ASZ_F16, ASZ_F16);
    else if (dtype_is(from, ASZ_U8) && to == ASZ_U8)
        blend_packet(plan, packet, ASZ_U8, ASZ_U8);
    else
        blend_packet(plan, packet, from, to);
}

void KERNEL(asz_sample_across)(const void *job, int64_t begin, int64_t end) {
    const asz_sample_plan *plan = job;
    VEC_ALIGNED sample_packet packet;
    packet.walk = walk_from(&plan->points, begin, end);
    while (next_packet(plan, &packet))
        blend(plan, &packet);
}
