/* Bilinear sampling of dense pixels of five to eight bytes, which would leave most of a wide vector
 * empty. One load a lane takes both taps of a row, and vectors run along the points. */
#ifndef ASZ_SIMD_SAMPLE_SHORT_PIXELS_H
#define ASZ_SIMD_SAMPLE_SHORT_PIXELS_H

#include "sample/blend.h"

#if !REAL_IS_F64 && ISA_HAS(FEATURE_WORD_LOADS) && TRAIT(LANES, ASZ_KERNEL_ISA) >= 8
enum { BLENDS_SHORT_PIXELS = 1 };

/* A pixel is stored as its first four bytes, and its last four. */
typedef struct {
    uint8_t first[PACKET][4], last[PACKET][4];
} staged_pixels;

INLINE void blend_short_vector(staged_pixels *to, const tap_set *f, const char *image, int i,
                               int channels) {
    vreal words[2][4], weight[4];
    v_gather4(image, offsets_load(f->offset), words[0]);
    v_gather4(opaque(image + f->stride[1]), offsets_load(f->offset), words[1]);
    UNROLL
    for (int t = 0; t < 4; t++)
        weight[t] = tap_weight(f, linear_stencil(2, false), t);
    vint latest = vi_set(0);
    UNROLL
    for (int c = 0; c < channels; c++) {
        vreal value[4];
        UNROLL
        for (int t = 0; t < 4; t++) {
            const int byte = c + t % 2 * channels;
            value[t] = v_unpack(ASZ_U8, vi_bits(words[t / 2][byte / 4]), byte % 4);
        }
        const vint level = vi_saturate(weighted_sum(4, value, weight), 0, UINT8_MAX);
        latest = vi_or(vi_shr(latest, 8), vi_shl(level, 24));
        if (c == 3)
            vi_store_32(to->first[i], latest);
    }
    vi_store_32(to->last[i], latest);
}

INLINE void blend_short_run(const asz_sample_plan *plan, const sample_packet *packet, int begin,
                            int end, int channels) {
    const char *const image = plan->image.data + packet->walk.entry * plan->image.batch;
    VEC_ALIGNED staged_pixels staged;
    for (int i = begin; i < end; i += LANES) {
        tap_set f;
        find_taps(&f, linear_stencil(2, false), plan, packet, i, NULL);
        prefetch(image, plan->next_row + (size_t)packet->offset[i]);
        prefetch(image, plan->next_row + (size_t)packet->offset[i + LANES / 2]);
        blend_short_vector(&staged, &f, image, i, channels);
    }
    char *const out = field_at(&plan->samples, packet->walk.entry, packet->walk.at);
    const ptrdiff_t count = (ptrdiff_t)min64(end, packet->walk.count);
    UNROLL_FEW
    for (ptrdiff_t i = begin; i < count; i++) {
        memcpy(out + i * channels, staged.first[i], 4);
        memcpy(out + (i + 1) * channels - 4, staged.last[i], 4);
    }
}

/* The inner points [begin, end) of a plan that has_short_pixels. */
static NOINLINE void blend_short_pixels(const asz_sample_plan *plan, const sample_packet *packet,
                                        int begin, int end) {
    if (plan->channels == 5)
        blend_short_run(plan, packet, begin, end, 5);
    else if (plan->channels == 6)
        blend_short_run(plan, packet, begin, end, 6);
    else if (plan->channels == 7)
        blend_short_run(plan, packet, begin, end, 7);
    else
        blend_short_run(plan, packet, begin, end, 8);
}

#else
enum { BLENDS_SHORT_PIXELS = 0 };

INLINE void blend_short_pixels(const asz_sample_plan *plan, const sample_packet *packet, int begin,
                               int end) {
    (void)plan, (void)packet, (void)begin, (void)end;
}
#endif

#endif
