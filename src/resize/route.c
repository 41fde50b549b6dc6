/* The routes of asz_resize. All but "moves" and "halved" sum input rows into a line first, since
 * that pass is contiguous whatever the channels, and then sum along the line. */
#include "resize/plan.h"

enum {
    /* Fewer channels leave most lanes idle; reals at least go straight to the output. */
    LEAST_ACROSS = 8,
    LEAST_REALS_ACROSS = 5,
    /* A load of a pixel's channels may reach this far past its first. */
    PIXEL_REALS = 4,
    /* With less of a vector in use, windows lose to gathers; and sooner where a gather fetches
     * whole pixels for more than two taps. */
    WINDOW_BYTES = 24,
    WINDOW_BYTES_OF_LONG_PIXELS = 36,
    /* A band's width is worked out in such parts of a pixel. */
    STEP_PARTS = 64
};

static int real_size(const asz_resize_plan *p) { return p->f64 ? 8 : 4; }
static bool is_simd(const asz_isa_traits *traits) { return has_features(traits, FEATURE_SIMD); }

/* What the weights of the widest band leave of their room, for its line. */
static int spare_bytes(const asz_resize_plan *p, const asz_isa_traits *traits,
                       asz_line_layout layout) {
    const int most_taps = RESIZE_WEIGHT_BYTES(true) / RESIZE_BAND_BYTES(true);
    return SIMD_ISAS > 0 && is_simd(traits)
               ? (int)max64(most_taps - padded_taps(&p->axis[0], layout), 0) *
                     RESIZE_BAND_BYTES(true)
               : 0;
}

/* A long sum of rows also needs room for its next part, and for what its additions have lost. */
static int line_reals(const asz_resize_plan *p, const asz_isa_traits *traits, int spare) {
    const int room = (RESIZE_LINE_BYTES(is_simd(traits)) + spare) / real_size(p),
              lanes = real_lanes(traits, p->f64);
    const int64_t rows = mul_saturated(p->axis[1].taps, p->axis[2].taps);
    return rows <= RESIZE_ROW_TAPS(is_simd(traits)) ? room : room / 3 / lanes * lanes;
}

/* Up to four elements a pixel, with the channels in a row, forwards or backwards. */
static bool has_pixels(const asz_resize_plan *p) {
    const int size = dtype_size(p->input.dtype);
    const ptrdiff_t pixel = p->input.axis[0];
    return p->channels > 1 && magnitude(p->input.channel) == (uint64_t)size &&
           pixel / size >= p->channels && pixel / size <= PIXEL_REALS;
}

static int64_t group_of(const asz_resize_plan *p, asz_line_layout layout) {
    return min64(p->channels, layout == LINE_ACROSS ? ACROSS_BYTES / real_size(p) : RESIZE_GROUP);
}

static int64_t pixel_reals(const asz_resize_plan *p, asz_line_layout layout) {
    return layout == LINE_PIXELS ? p->input.axis[0] / dtype_size(p->input.dtype) : 1;
}

/* The pixels that fit a line of so many reals. */
static int64_t line_pixels(const asz_resize_plan *p, int room, int lanes, asz_line_layout layout,
                           int64_t group) {
    return layout == LINE_PIXELS   ? (room - PIXEL_REALS) / pixel_reals(p, layout)
           : layout == LINE_ACROSS ? room / round_up(group, lanes)
                                   : plane_pixels(p, room, (int)group, lanes);
}

/* The most columns whose taps and weights have room; 0 if not even one column's have. */
static int64_t band_of(const asz_resize_plan *p, const asz_isa_traits *traits,
                       asz_line_layout layout, int64_t group) {
    const asz_resize_axis *x = &p->axis[0];
    const int lanes = real_lanes(traits, p->f64),
              room = line_reals(p, traits, spare_bytes(p, traits, layout));
    const int64_t pixels = line_pixels(p, room, lanes, layout, group),
                  taps = padded_taps(x, layout);
    if (taps > pixels)
        return 0;
    const int64_t weighed = RESIZE_WEIGHT_BYTES(is_simd(traits)) / real_size(p) / taps,
                  most = min64(weighed, RESIZE_BAND_BYTES(is_simd(traits)) / real_size(p));
    const int64_t band = min64(most / lanes * lanes, 1 + (pixels - taps) / (x->step.whole + 1));
    return band < lanes || band >= x->outputs ? band : band / lanes * lanes;
}

static void prepare(asz_resize_plan *p, const asz_isa_traits *traits, asz_line_layout layout,
                    int64_t group) {
    p->layout = layout;
    p->group = group;
    p->band = band_of(p, traits, layout, group);
    p->line_reals = line_reals(p, traits, spare_bytes(p, traits, layout));
}

static void prepare_without_weights(asz_resize_plan *p, const asz_isa_traits *traits,
                                    asz_line_layout layout) {
    p->layout = layout;
    p->group = group_of(p, layout);
    p->line_reals = line_reals(p, traits, 0);
}

static bool moves_can_run(const void *plan, const asz_isa_traits *traits) {
    (void)traits;
    return only_moves(plan);
}

/* Channels that are neighbours on both sides move together. */
static void prepare_moves(void *plan, const asz_isa_traits *traits) {
    asz_resize_plan *p = plan;
    (void)traits;
    const int size = dtype_size(p->input.dtype);
    p->group = p->input.channel == size && p->out.channel == size ? p->channels : 1;
    p->band = MOVED_BAND;
}

/* Linear without antialiasing takes two neighbours, if its first output lies between them. */
static bool takes_pairs(const asz_resize_axis *axis) {
    return axis->inputs == 2 * axis->outputs &&
           (axis->filter == ASZ_FILTER_AREA ||
            (axis->filter == ASZ_FILTER_LINEAR && axis->taps == 2 && axis->start.rest > 0));
}

static bool has_word_pixels(const asz_field *f) {
    return f->channel == 1 && f->axis[0] == 4 &&
           ((uintptr_t)f->data | (uintptr_t)(f->batch | f->axis[1] | f->axis[2])) % 4 == 0;
}

/* Dense planes of u8, u16 or f32, or pixels of four bytes, with rows of a vector or more. */
static bool halved_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    const asz_dtype dtype = p->input.dtype;
    const ptrdiff_t pixel = p->input.axis[0];
    const bool planar = pixel == dtype_size(dtype) &&
                        (dtype == ASZ_U8 || dtype == ASZ_U16 || dtype == ASZ_F32),
               rgba = dtype == ASZ_U8 && p->channels == 4 && has_word_pixels(&p->input) &&
                      p->out.channel == 1;
    return takes_pairs(&p->axis[0]) && takes_pairs(&p->axis[1]) &&
           p->axis[2].inputs == p->axis[2].outputs && (planar || rgba) && p->out.dtype == dtype &&
           p->out.axis[0] == pixel && !p->scale.data && !p->bias.data && !p->frame &&
           p->axis[0].outputs >= (pixel == 1 ? 2 : 1) * (int64_t)traits->f32_lanes;
}

static void prepare_halved(void *plan, const asz_isa_traits *traits) {
    asz_resize_plan *p = plan;
    (void)traits;
    p->group = p->input.axis[0] / dtype_size(p->input.dtype);
    p->band = p->axis[0].outputs;
}

/* The most that fixed point errs by, in thousandths of a level. Each tap's weight and its product
 * are rounded, and the second pass may raise the first one's error by two fifths. */
static int64_t fixed_point_error(const asz_resize_plan *p) {
    const int64_t columns = p->axis[0].taps;
    return 11 * p->axis[1].taps + (columns > SHORTS_COARSE_TAPS ? 7 : 14) * columns + 10;
}

static bool shorts_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    const bool planar = p->input.axis[0] == 1 && p->out.axis[0] == 1,
               interleaved =
                   has_pixels(p) && magnitude(p->out.channel) == 1 && p->out.axis[0] == p->channels;
    return p->input.dtype == ASZ_U8 && p->out.dtype == ASZ_U8 && !p->scale.data && !p->bias.data &&
           !p->frame && !only_moves(p) && (planar || interleaved) && p->axis[2].inputs == 1 &&
           p->axis[1].taps <= SHORTS_ROW_TAPS && p->axis[0].taps <= SHORTS_MOST_TAPS &&
           fixed_point_error(p) < 500 &&
           p->axis[0].taps * p->input.axis[0] <=
               SHORTS_WINDOW - 2 * SHORT_LANES_OF(traits->f32_lanes);
}

/* With fewer rows, most lanes are idle. */
static bool shorts_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    return 2 * p->axis[1].outputs >= SHORT_LANES_OF(traits->f32_lanes);
}

static void prepare_shorts(void *plan, const asz_isa_traits *traits) {
    asz_resize_plan *p = plan;
    const asz_resize_axis *x = &p->axis[0];
    p->rows = SHORT_LANES_OF(traits->f32_lanes);
    p->group = p->input.axis[0] == 1 ? 1 : p->channels;
    /* Places in a band are shorts too. */
    const int64_t most =
        min64(SHORTS_TABLE / (1 + x->taps), 1 + INT16_MAX / PIXEL_REALS / (x->step.whole + 1));
    p->band = ceil_div(x->outputs, ceil_div(x->outputs, most));
}

static bool pixels_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    return !only_moves(p) && has_pixels(p) && band_of(p, traits, LINE_PIXELS, p->channels) > 0;
}

static void prepare_pixels(void *plan, const asz_isa_traits *traits) {
    prepare(plan, traits, LINE_PIXELS, group_of(plan, LINE_PIXELS));
}

static bool across_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    return !only_moves(p) && is_interleaved(&p->input) &&
           band_of(p, traits, LINE_ACROSS, group_of(p, LINE_ACROSS)) > 0;
}

static bool across_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    (void)traits;
    return p->channels >=
               (dtype_in(p->out.dtype, DTYPES_ARITHMETIC) ? LEAST_REALS_ACROSS : LEAST_ACROSS) &&
           is_interleaved(&p->out);
}

static void prepare_across(void *plan, const asz_isa_traits *traits) {
    prepare(plan, traits, LINE_ACROSS, group_of(plan, LINE_ACROSS));
}

/* With the edges aligned, the first output lies before the first pixel. */
static bool doubled_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    const asz_resize_axis *x = &p->axis[0];
    (void)traits;
    return x->filter == ASZ_FILTER_LINEAR && x->outputs == 2 * x->inputs && x->start.whole < 0 &&
           !p->frame && p->out.dtype == (p->f64 ? ASZ_F64 : ASZ_F32) &&
           p->out.axis[0] == real_size(p);
}

/* Two vectors of each plane's room are left for the pixels beside the band. */
static void prepare_doubled(void *plan, const asz_isa_traits *traits) {
    asz_resize_plan *p = plan;
    const int lanes = real_lanes(traits, p->f64);
    prepare_without_weights(p, traits, LINE_PLANES);
    p->band = INT64_C(2) * (plane_pixels(p, p->line_reals, (int)p->group, lanes) - 2 * lanes);
}

/* A frame's colours need all three planes. */
static int64_t least_group(const asz_resize_plan *p) { return p->frame ? p->channels : 1; }

static bool planes_can_run(const void *plan, const asz_isa_traits *traits) {
    return !only_moves(plan) && band_of(plan, traits, LINE_PLANES, least_group(plan)) > 0;
}

/* Planes go together, and share their weights, if that leaves a band two vectors or all it needs.
 */
static void prepare_planes(void *plan, const asz_isa_traits *traits) {
    asz_resize_plan *p = plan;
    const int64_t group = group_of(p, LINE_PLANES),
                  enough = min64(p->axis[0].outputs, INT64_C(2) * real_lanes(traits, p->f64));
    prepare(p, traits, LINE_PLANES,
            band_of(p, traits, LINE_PLANES, group) >= enough ? group : least_group(p));
}

/* The most columns whose pixels fit a vector, and their taps so many; 0 if not even one's do. */
static int columns_within(const asz_resize_plan *p, int vectors, int lanes,
                          asz_line_layout layout) {
    const asz_resize_axis *x = &p->axis[0];
    const int64_t most = lanes / (layout == LINE_PIXELS ? p->channels : 1),
                  spare = (int64_t)vectors * lanes / pixel_reals(p, layout) - x->taps;
    int columns = 0;
    for (asz_mixed span = {0, 0}; columns < most && span.whole + (span.rest > 0) <= spare;
         columns++)
        span = mixed_add(span, x->step, x->denominator);
    return columns;
}

/* A double window takes a second permutation a tap, which two fifths more columns repay. */
static asz_window window_of(const asz_resize_plan *p, const asz_isa_traits *traits,
                            asz_line_layout layout) {
    const int single = columns_within(p, 2, real_lanes(traits, p->f64), layout),
              doubled = has_features(traits, FEATURE_WIDE_PERMUTE) && !p->f64
                            ? columns_within(p, 4, real_lanes(traits, p->f64), layout)
                            : 0;
    return single > 0 && 5 * doubled >= 7 * single ? (asz_window){doubled, true}
                                                   : (asz_window){single, false};
}

/* Pixels stay interleaved if the output has them so too. */
static asz_line_layout windows_layout(const asz_resize_plan *p) {
    const int size = dtype_size(p->out.dtype);
    return has_pixels(p) && !p->frame && p->out.channel == size &&
                   p->out.axis[0] == p->channels * size
               ? LINE_PIXELS
               : LINE_PLANES;
}

static bool windows_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    return !only_moves(p) && window_of(p, traits, windows_layout(p)).columns > 0;
}

/* Gathers do better at making planes of pixels, or pixels of planes. */
static bool windows_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_resize_plan *p = plan;
    const asz_line_layout layout = windows_layout(p);
    const asz_window window = window_of(p, traits, layout);
    const int bytes = (window.is_double ? window.columns * 2 / 3 : window.columns) * real_size(p);
    if (layout == LINE_PIXELS)
        return p->channels * bytes >=
               (p->axis[0].taps > 2 ? WINDOW_BYTES_OF_LONG_PIXELS : WINDOW_BYTES);
    return bytes >= WINDOW_BYTES &&
           (p->frame || p->channels == 1 ||
            !(has_pixels(p) || is_interleaved(&p->input) || is_interleaved(&p->out)));
}

/* The step, rounded up to parts of a pixel. One that passes a whole line counts as that. */
static int64_t parts_of_step(const asz_resize_axis *x) {
    const int64_t longest = RESIZE_LINE_BYTES(true);
    if (x->step.whole >= longest)
        return longest * STEP_PARTS;
    const asz_mixed parts = mixed_times(x->step, STEP_PARTS, x->denominator);
    return max64(parts.whole + (parts.rest > 0), 1);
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
static void prepare_windows(void *plan, const asz_isa_traits *traits) {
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
        p->band = min64(p->band, 1 + (pixels - x->taps) * STEP_PARTS / parts_of_step(x));
    if (p->frame && p->band > lanes) /* Colours are converted and stored by whole vectors. */
        p->band = min64(p->band, WINDOW_FRAME_COLUMNS) / lanes * lanes;
}

static bool long_rows_can_run(const void *plan, const asz_isa_traits *traits) {
    (void)traits;
    return !only_moves(plan);
}

static void prepare_long_rows(void *plan, const asz_isa_traits *traits) {
    asz_resize_plan *p = plan;
    prepare_without_weights(p, traits, has_pixels(p) ? LINE_PIXELS : LINE_PLANES);
    p->band = 1;
}

static const asz_route routes[] = {
    {"moves", 0, moves_can_run, NULL, prepare_moves, {KERNEL_TABLE_UNTYPED(asz_resize_moves)}},
    {"halved",
     FEATURE_WORD_LOADS,
     WITH_SIMD(halved_can_run, NULL, prepare_halved),
     {KERNEL_TABLE_SIMD_UNTYPED(asz_resize_halved)}},
    {"shorts",
     FEATURE_SHORTS,
     WITH_SIMD(shorts_can_run, shorts_prefers, prepare_shorts),
     {KERNEL_TABLE_SHORTS(asz_resize_shorts)}},
    {"doubled",
     FEATURE_SIMD,
     WITH_SIMD(doubled_can_run, NULL, prepare_doubled),
     {KERNEL_TABLE_SIMD(asz_resize_doubled)}},
    {"windows",
     FEATURE_PERMUTE,
     WITH_SIMD(windows_can_run, windows_prefers, prepare_windows),
     {KERNEL_TABLE_PERMUTE(asz_resize_windows)}},
    {"pixels", 0, pixels_can_run, NULL, prepare_pixels, {KERNEL_TABLE(asz_resize_bands)}},
    {"across",
     FEATURE_SIMD,
     WITH_SIMD(across_can_run, across_prefers, prepare_across),
     {KERNEL_TABLE_SIMD(asz_resize_bands)}},
    {"planes", 0, planes_can_run, NULL, prepare_planes, {KERNEL_TABLE(asz_resize_bands)}},
    {"long_rows",
     0,
     long_rows_can_run,
     NULL,
     prepare_long_rows,
     {KERNEL_TABLE(asz_resize_long_rows)}},
};

const asz_route_table asz_resize_routes = {"resize", routes, COUNT_OF(routes)};
