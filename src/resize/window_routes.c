/* The routes of asz_resize that hand out taps by permutations. */
#include "resize/planner.h"

enum {
    /* With less of a vector in use, windows lose to gathers; and sooner where a gather fetches
     * whole pixels for more than two taps. */
    WINDOW_BYTES = 24,
    WINDOW_BYTES_OF_LONG_PIXELS = 36,
    /* A band's width is worked out in such parts of a pixel. */
    STEP_PARTS = 64,
    LONGEST_LINE = RESIZE_LINE_BYTES(true) /* in pixels */
};

/* The step, rounded up to parts of a pixel. One that passes a whole line counts as that. */
static int64_t parts_of_step(const asz_resize_axis *x) {
    if (x->step.whole >= LONGEST_LINE)
        return (int64_t)LONGEST_LINE * STEP_PARTS;
    const asz_mixed parts = mixed_times(x->step, STEP_PARTS, x->denominator);
    return max64(parts.whole + (parts.rest > 0), 1);
}

/* So many columns, at least, have all their taps within so many pixels. */
static int64_t columns_over(const asz_resize_axis *x, int64_t pixels) {
    return pixels < x->taps ? 0 : 1 + (pixels - x->taps) * STEP_PARTS / parts_of_step(x);
}

/* The columns whose pixels fit a vector, and their taps so many. */
static int columns_within(const asz_resize_plan *p, int vectors, int lanes,
                          asz_line_layout layout) {
    return (int)min64(lanes / channels_together(p, layout),
                      columns_over(&p->axis[0], (int64_t)vectors * lanes / pixel_reals(p, layout)));
}

static bool gains_rows(const asz_resize_plan *p) { return p->axis[1].outputs > p->axis[1].inputs; }

/* Two of the pixels must fill a vector, and a byte must count from one's taps to the other's. A
 * shrinking image gains only where its columns share neither taps nor a window. */
static bool goes_by_halves(const asz_resize_plan *p, int lanes, asz_line_layout layout) {
    const asz_resize_axis *x = &p->axis[0];
    return layout == LINE_PIXELS && lanes == 2 * PIXEL_REALS && !p->f64 && p->channels >= 3 &&
           p->input.channel > 0 && x->taps <= MOST_TAPS_BY_HALVES &&
           columns_over(x, UINT8_MAX / PIXEL_REALS) >= 2 &&
           (gains_rows(p) || (x->step.whole >= x->taps && columns_within(p, 2, lanes, layout) < 2));
}

/* Where no permutation spans two vectors, a window that moves on with each tap needs only one. */
static bool slides(const asz_resize_plan *p, const asz_isa_traits *traits, asz_line_layout layout) {
    const asz_resize_axis *x = &p->axis[0];
    const int lanes = real_lanes(traits, p->f64), most = lanes / channels_together(p, layout);
    return !has_features(traits, FEATURE_WIDE_PERMUTE) && x->taps <= MOST_SLIDING_TAPS &&
           columns_within(p, 1, lanes, layout) < most &&
           columns_over(x, lanes / pixel_reals(p, layout) + x->taps - 1) >= most;
}

/* Four vectors take a second permutation a tap, which two fifths more columns repay. */
static asz_window window_of(const asz_resize_plan *p, const asz_isa_traits *traits,
                            asz_line_layout layout) {
    const int lanes = real_lanes(traits, p->f64), in_two = columns_within(p, 2, lanes, layout),
              in_four = has_features(traits, FEATURE_WIDE_PERMUTE) && !p->f64
                            ? columns_within(p, 4, lanes, layout)
                            : 0;
    if (goes_by_halves(p, lanes, layout))
        return (asz_window){2, BY_HALVES, false};
    if (slides(p, traits, layout))
        return (asz_window){lanes / channels_together(p, layout), SLIDING, false};
    if (in_two > 0 && 5 * in_four >= 7 * in_two)
        return (asz_window){in_four, 4, false};
    return (asz_window){in_two, columns_within(p, 1, lanes, layout) == in_two ? 1 : 2, false};
}

/* Pixels stay interleaved if the output has them so too. */
static asz_line_layout windows_layout(const asz_resize_plan *p) {
    const int size = dtype_size(p->out.dtype);
    return has_pixels(p) && !p->frame && p->out.channel == size &&
                   p->out.axis[0] == p->channels * size
               ? LINE_PIXELS
               : LINE_PLANES;
}

bool asz_line_windows_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    const asz_line_layout layout = windows_layout(p);
    const int64_t lanes = real_lanes(traits, p->f64);
    return !only_moves(p) && channels_together(p, layout) <= lanes &&
           p->axis[0].taps <= 2 * lanes / pixel_reals(p, layout);
}

/* Whether windows give so many bytes for each permutation. Gathers do better, whatever the bytes,
 * at making planes of pixels, or pixels of planes. */
static bool windows_yield(const asz_resize_plan *p, const asz_isa_traits *traits, int bytes) {
    const asz_line_layout layout = windows_layout(p);
    if (layout == LINE_PLANES && !p->frame && p->channels > 1 &&
        (has_pixels(p) || is_interleaved(&p->input) || is_interleaved(&p->out)))
        return false;
    const asz_window window = window_of(p, traits, layout);
    const int columns = window.vectors == 4 ? window.columns * 2 / 3 : window.columns;
    return window.vectors == BY_HALVES ||
           channels_together(p, layout) * columns * real_size(p) >= bytes;
}

bool asz_line_windows_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    const bool has_long_pixels = windows_layout(p) == LINE_PIXELS && p->axis[0].taps > 2;
    return windows_yield(p, traits, has_long_pixels ? WINDOW_BYTES_OF_LONG_PIXELS : WINDOW_BYTES);
}

/* How many vectors of a band get weights. What those leave of their room goes to the line. */
static int64_t weighed_vectors(const asz_resize_plan *p, int lanes) {
    const int64_t weights = p->axis[0].taps * lanes,
                  of_line = p->window.columns *
                            (p->layout == LINE_PIXELS ? pixel_reals(p, p->layout) : p->group) *
                            parts_of_step(&p->axis[0]) / STEP_PARTS,
                  room = RESIZE_WEIGHT_BYTES(true) / real_size(p);
    return min64(min64(room / weights, WINDOW_RESULT_BYTES / real_size(p) / lanes),
                 ceil_div(room + RESIZE_LINE_BYTES(true) / real_size(p), weights + of_line));
}

/* Planes go together if a band of one would leave room in the line. */
void asz_prepare_line_windows(void *plan, const asz_isa_traits *traits) {
    asz_resize_plan *p = plan;
    const asz_resize_axis *x = &p->axis[0];
    const int lanes = real_lanes(traits, p->f64);
    prepare_without_weights(p, traits, windows_layout(p));
    p->window = window_of(p, traits, p->layout);
    if (p->layout == LINE_PLANES && !p->frame)
        p->group = min64(p->group, max64(p->line_reals / round_up(x->inputs, lanes), 1));
    const int64_t vectors = weighed_vectors(p, lanes);
    p->line_reals = line_reals(
        p, traits, RESIZE_WEIGHT_BYTES(true) - (int)(vectors * x->taps) * lanes * real_size(p));
    const int64_t pixels = line_pixels(p, p->line_reals, lanes, p->layout, p->group);
    p->band = vectors * p->window.columns;
    if (pixels < x->inputs)
        p->band = min64(p->band, columns_over(x, pixels));
    if (p->frame && p->band > lanes) /* Colours are converted and stored by whole vectors. */
        p->band = min64(p->band, WINDOW_FRAME_COLUMNS) / lanes * lanes;
}

bool asz_ring_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    return p->axis[1].taps <= FEW_ROWS && p->axis[2].inputs == 1 && !p->scale.data &&
           !p->bias.data && !p->frame && asz_line_windows_can_run(plan, traits);
}

bool asz_ring_prefers(const void *plan, const asz_isa_traits *traits) {
    return gains_rows(plan) && windows_yield(plan, traits, WINDOW_BYTES);
}

/* A row must hold the widest window. */
static bool has_windows_on_input(const asz_resize_plan *p, const asz_isa_traits *traits) {
    const asz_line_layout layout = windows_layout(p);
    return has_dense_reals(p, &p->input, layout) &&
           p->axis[0].inputs > INT64_C(4) * real_lanes(traits, p->f64) / pixel_reals(p, layout) + 1;
}

bool asz_straight_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    return has_windows_on_input(p, traits) && has_dense_reals(p, &p->out, windows_layout(p)) &&
           asz_ring_can_run(plan, traits);
}

static bool has_three_narrow_columns(const asz_resize_plan *p, const asz_isa_traits *traits) {
    return !has_features(traits, FEATURE_WIDE_PERMUTE) && windows_layout(p) == LINE_PLANES &&
           window_of(p, traits, LINE_PLANES).columns >= 3;
}

/* With two taps, even one column a vector beats the making of a line; on narrow vectors, so do
 * three columns of a plane with more. */
bool asz_straight_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    return !gains_rows(p) &&
           (p->axis[0].taps <= 2 || (p->axis[0].taps <= 4 && has_three_narrow_columns(p, traits)) ||
            asz_line_windows_prefers(plan, traits));
}

void asz_prepare_few_rows(void *plan, const asz_isa_traits *traits) {
    asz_resize_plan *p = plan;
    const asz_resize_axis *x = &p->axis[0];
    p->layout = windows_layout(p);
    p->group = channels_together(p, p->layout);
    p->window = window_of(p, traits, p->layout);
    p->window.is_on_input = has_windows_on_input(p, traits);
    const int64_t bytes = min64(RESIZE_WEIGHT_BYTES(true) / x->taps, RING_BYTES / ring_slots(p)),
                  vectors = bytes / real_size(p) / real_lanes(traits, p->f64),
                  converted = WINDOW_RESULT_BYTES / real_size(p) / pixel_reals(p, p->layout);
    p->band = min64(vectors * p->window.columns,
                    columns_over(x, p->window.is_on_input ? LONGEST_LINE : converted));
}
