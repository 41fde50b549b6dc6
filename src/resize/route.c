/* The routes of asz_resize. Most sum input rows into a line first, since that pass is contiguous
 * whatever the channels, and then sum along the line. */
#include "resize/planner.h"

enum {
    /* Fewer channels leave most lanes idle. That still pays for reals, which go straight to the
     * output, and where planes would gather more elements than there are results. */
    LEAST_ACROSS = 8,
    LEAST_PARTLY_ACROSS = 5
};

/* What the weights of the widest band leave of their room, for its line. */
static int spare_bytes(const asz_resize_plan *p, const asz_isa_traits *traits,
                       asz_line_layout layout) {
    const int most_taps = RESIZE_WEIGHT_BYTES(true) / RESIZE_BAND_BYTES(true);
    return SIMD_ISAS > 0 && is_simd(traits)
               ? (int)max64(most_taps - padded_taps(&p->axis[0], layout), 0) *
                     RESIZE_BAND_BYTES(true)
               : 0;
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
    const bool gathers_more = p->axis[0].inputs >= p->axis[0].outputs / p->axis[1].taps;
    return p->channels >= (dtype_in(p->out.dtype, DTYPES_ARITHMETIC) || gathers_more
                               ? LEAST_PARTLY_ACROSS
                               : LEAST_ACROSS) &&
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
           !p->frame && has_dense_reals(p, &p->out, LINE_PLANES);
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
    {"straight",
     FEATURE_PERMUTE,
     WITH_SIMD(asz_straight_can_run, asz_straight_prefers, asz_prepare_few_rows),
     {KERNEL_TABLE_PERMUTE(asz_resize_straight)}},
    {"ring",
     FEATURE_PERMUTE,
     WITH_SIMD(asz_ring_can_run, asz_ring_prefers, asz_prepare_few_rows),
     {KERNEL_TABLE_PERMUTE(asz_resize_ring)}},
    {"windows",
     FEATURE_PERMUTE,
     WITH_SIMD(asz_line_windows_can_run, asz_line_windows_prefers, asz_prepare_line_windows),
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
