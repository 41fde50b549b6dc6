/* The route "tap_pairs" on AVX2, for dense pixels of four floats. A vector is two points, and each
 * half loads its own point's taps. */
#ifndef ASZ_SIMD_SAMPLE_FOUR_FLOATS_H
#define ASZ_SIMD_SAMPLE_FOUR_FLOATS_H

#include "sample/tap_pairs.h"
#include "vec/halves.h"

#if HAS_HALVES
INLINE vreal of_two_points(const real *values) { return v_set_halves(values[0], values[1]); }

INLINE vreal load_two_taps(const char *tap, const ptrdiff_t *offset) {
    return v_load_halves((const real *)(tap + offset[0]), (const real *)(tap + offset[1]),
                         HALF_LANES);
}

INLINE vreal blend_two_points(const char *upper, const char *lower, const sample_packet *packet,
                              ptrdiff_t point) {
    const ptrdiff_t *const offset = packet->offset + point, pixel = HALF_LANES * REAL_SIZE;
    const vreal down = of_two_points(packet->fraction.f32[1] + point);
    return between(
        between(load_two_taps(upper, offset), load_two_taps(lower, offset), down),
        between(load_two_taps(upper + pixel, offset), load_two_taps(lower + pixel, offset), down),
        of_two_points(packet->fraction.f32[0] + point));
}

/* Returns the sum of the vector's samples, in which a NaN shows. */
INLINE vreal blend_four_floats(real *out, const char *upper, const char *lower,
                               const asz_sample_plan *plan, const sample_packet *packet,
                               ptrdiff_t first, ptrdiff_t points, bool is_rim) {
    vreal total = v_zero();
    UNROLL
    for (ptrdiff_t k = 0; k < LANES; k += 2) {
        if (k >= points)
            break;
        if (k * HALF_LANES % LINE_REALS == 0) {
            prefetch(out + k * HALF_LANES, PREFETCH_PIXEL_BYTES);
            prefetch(upper, plan->next_row + (size_t)packet->offset[first + k]);
        }
        vreal sample = blend_two_points(upper, lower, packet, first + k);
        if (is_rim)
            sample = with_fill(sample, of_two_points(packet->coverage.f32 + first + k),
                               NUMBER(plan->fill));
        total = v_add(total, sample);
        v_store_n(out + k * HALF_LANES, sample, k + 1 < points ? LANES : HALF_LANES);
    }
    return total;
}

static NOINLINE uint32_t blend_tap_pairs(const asz_sample_plan *plan, const sample_packet *packet) {
    const char *const upper = plan->image.data + packet->walk.entry * plan->image.batch,
                      *const lower = opaque(upper + plan->image.axis[1]);
    real *out = (real *)field_at(&plan->samples, packet->walk.entry, packet->walk.at);
    const ptrdiff_t count = packet->walk.count;
    const vreal fill = v_set(NUMBER(plan->fill));
    uint32_t left = packet->edges, vector = 1;
    for (ptrdiff_t i = 0; i < count;
         i += LANES, out += (ptrdiff_t)LANES * HALF_LANES, vector *= 2) {
        const bool is_whole = i + LANES <= count, is_rim = packet->rims & vector;
        if (is_whole && packet->voids & vector) {
            UNROLL
            for (ptrdiff_t v = 0; v < HALF_LANES; v++)
                v_store(out + v * LANES, fill);
            left &= ~vector;
        } else if (!(left & vector)) {
            const vreal total =
                is_whole && !is_rim
                    ? blend_four_floats(out, upper, lower, plan, packet, i, LANES, false)
                    : blend_four_floats(out, upper, lower, plan, packet, i, count - i, is_rim);
            if ((is_rim || packet->has_whole) && !m_all(v_eq(total, total)))
                left |= vector;
        }
    }
    return left;
}
#endif

#endif
