/* What the routes of asz_resize share: how a line holds pixels, and how many. */
#ifndef ASZ_RESIZE_PLANNER_H
#define ASZ_RESIZE_PLANNER_H

#include "resize/plan.h"

/* A load of a pixel's channels may reach this far past its first. */
enum { PIXEL_REALS = 4 };

static inline int real_size(const asz_resize_plan *p) { return p->f64 ? 8 : 4; }
static inline bool is_simd(const asz_isa_traits *traits) {
    return has_features(traits, FEATURE_SIMD);
}

/* A long sum of rows also needs room for its next part, and for what its additions have lost. */
static inline int line_reals(const asz_resize_plan *p, const asz_isa_traits *traits, int spare) {
    const int room = (RESIZE_LINE_BYTES(is_simd(traits)) + spare) / real_size(p),
              lanes = real_lanes(traits, p->f64);
    const int64_t rows = mul_saturated(p->axis[1].taps, p->axis[2].taps);
    return rows <= RESIZE_ROW_TAPS(is_simd(traits)) ? room : room / 3 / lanes * lanes;
}

/* Up to four elements a pixel, with the channels in a row, forwards or backwards. */
static inline bool has_pixels(const asz_resize_plan *p) {
    const int size = dtype_size(p->input.dtype);
    const ptrdiff_t pixel = p->input.axis[0];
    return p->channels > 1 && magnitude(p->input.channel) == (uint64_t)size &&
           pixel / size >= p->channels && pixel / size <= PIXEL_REALS;
}

static inline int64_t group_of(const asz_resize_plan *p, asz_line_layout layout) {
    return min64(p->channels, layout == LINE_ACROSS ? ACROSS_BYTES / real_size(p) : RESIZE_GROUP);
}

static inline int64_t pixel_reals(const asz_resize_plan *p, asz_line_layout layout) {
    return layout == LINE_PIXELS ? p->input.axis[0] / dtype_size(p->input.dtype) : 1;
}

/* The pixels that fit a line of so many reals. */
static inline int64_t line_pixels(const asz_resize_plan *p, int room, int lanes,
                                  asz_line_layout layout, int64_t group) {
    return layout == LINE_PIXELS   ? (room - PIXEL_REALS) / pixel_reals(p, layout)
           : layout == LINE_ACROSS ? room / round_up(group, lanes)
                                   : plane_pixels(p, room, (int)group, lanes);
}

static inline void prepare_without_weights(asz_resize_plan *p, const asz_isa_traits *traits,
                                           asz_line_layout layout) {
    p->layout = layout;
    p->group = group_of(p, layout);
    p->line_reals = line_reals(p, traits, 0);
}

/* The routes that take their taps from windows. */
asz_route_test asz_line_windows_can_run, asz_line_windows_prefers, asz_ring_can_run,
    asz_ring_prefers, asz_straight_can_run, asz_straight_prefers;
asz_route_step asz_prepare_line_windows, asz_prepare_few_rows;

#endif
