/* Bilinear sampling of dense pixels of two to eight floats. One load takes a point's two taps in a
 * row, and the pixels stay interleaved throughout: permutations bring the weights to them. */
#ifndef ASZ_SIMD_SAMPLE_TAP_PAIRS_H
#define ASZ_SIMD_SAMPLE_TAP_PAIRS_H

#include "sample/packet.h"
#include "sample/position.h"

INLINE vreal between(vreal a, vreal b, vreal fraction) {
    return v_fma(b, fraction, v_mul(a, v_sub(v_set(1), fraction)));
}

#if HAS_WIDE_PERMUTE
/* A pair of taps gets `run` lanes. A step takes two vectors of runs, and makes one of samples. */
typedef struct {
    vint point_of_run, point_of_sample; /* each lane's, within the step */
    vint left, right;                   /* where a sample's taps are among the runs */
} step_lanes;

/* Spare lanes repeat the step's last sample. */
INLINE step_lanes step_lanes_of(int channels, int run) {
    const int points = 2 * LANES / run;
    const vreal sample = v_min(v_iota(), v_set((real)(points * channels - 1))),
                point = v_floor(v_div(sample, v_set((real)channels)));
    const vint left = vi_from_real(v_fma(point, v_set((real)(run - channels)), sample));
    return (step_lanes){vi_from_real(v_mul(v_iota(), v_set(1 / (real)run))), vi_from_real(point),
                        left, vi_add(left, vi_set(channels))};
}

INLINE vreal of_points(const real *values, vint point, int first) {
    return v_permute2(v_load(values), v_load(values), vi_add(point, vi_set(first)));
}

/* The step at point `first` of the vector at i. */
INLINE vreal blend_step(const char *image, ptrdiff_t row_stride, const sample_packet *packet, int i,
                        int first, const step_lanes *lanes, int run) {
    vreal pairs[2];
    UNROLL
    for (int half = 0; half < 2; half++) {
        const int point = first + half * LANES / run;
        const ptrdiff_t *const offset = packet->offset + i + point;
        pairs[half] = between(v_gather_runs(image, offset, run),
                              v_gather_runs(opaque(image + row_stride), offset, run),
                              of_points(packet->fraction.f32[1] + i, lanes->point_of_run, point));
    }
    return between(v_permute2(pairs[0], pairs[1], lanes->left),
                   v_permute2(pairs[0], pairs[1], lanes->right),
                   of_points(packet->fraction.f32[0] + i, lanes->point_of_sample, first));
}

INLINE uint32_t blend_pairs_in(const asz_sample_plan *plan, const sample_packet *packet, int run) {
    const int channels = (int)plan->channels, step = 2 * LANES / run, count = packet->walk.count;
    const step_lanes lanes = step_lanes_of(channels, run);
    const char *const image = plan->image.data + packet->walk.entry * plan->image.batch;
    const ptrdiff_t row_stride = plan->image.axis[1];
    const size_t next_row = plan->next_row;
    const real fill = NUMBER(plan->fill);
    real *const out = (real *)field_at(&plan->samples, packet->walk.entry, packet->walk.at);
    uint32_t left = packet->edges & ~packet->voids;
    for (int i = 0; i < count; i += LANES) {
        const uint32_t vector = UINT32_C(1) << (i / LANES);
        if (left & vector)
            continue;
        const bool is_rim = packet->rims & vector, is_void = packet->voids & vector;
        vmask numbers = v_eq(v_zero(), v_zero());
        for (int first = 0; first < LANES && i + first < count; first += step) {
            real *const to = out + (ptrdiff_t)(i + first) * channels;
            prefetch(to, PREFETCH_PIXEL_BYTES);
            vreal sample = v_set(fill);
            if (!is_void) {
                prefetch(image, next_row + (size_t)packet->offset[i + first]);
                sample = blend_step(image, row_stride, packet, i, first, &lanes, run);
            }
            if (is_rim)
                sample = with_fill(
                    sample, of_points(packet->coverage.f32 + i, lanes.point_of_sample, first),
                    fill);
            numbers = m_and(numbers, v_eq(sample, sample));
            v_store_n(to, sample, (int)min64(count - i - first, step) * channels);
        }
        if ((is_rim || packet->has_whole) && !m_all(numbers))
            left |= vector;
    }
    return left;
}

/* Returns the vectors that are left to blend with care: edges but for voids, and those where a tap
 * of weight 0 may have made a NaN. */
static NOINLINE uint32_t blend_tap_pairs(const asz_sample_plan *plan, const sample_packet *packet) {
    return plan->channels <= LANES / 8   ? blend_pairs_in(plan, packet, LANES / 4)
           : plan->channels <= LANES / 4 ? blend_pairs_in(plan, packet, LANES / 2)
                                         : blend_pairs_in(plan, packet, LANES);
}
#endif

#endif
