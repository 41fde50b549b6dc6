/* The routes of asz_grid_sample and asz_warp. They differ in how they fetch a point's taps. */
#include "sample/planner.h"

enum {
    /* A load takes a 32-bit word at least, and four elements at most. */
    WORD_BYTES = 4,
    LOADED_ELEMENTS = 4,
    /* "bilinear" saves instructions. Wider vectors wait on memory instead, and gain more from a
     * packet's prefetches. */
    ONE_PASS_LANES = 4,
    /* It reads every plane for each vector, and more would push one another out of the cache. */
    ONE_PASS_PLANES = 4
};

static int element_of(const asz_sample_plan *p) { return dtype_size(p->image.dtype); }

static bool moves_whole_pixels(const asz_sample_plan *p) {
    const bool contiguous = p->channels == 1 || (p->image.channel == element_of(p) &&
                                                 p->samples.channel == element_of(p));
    return contiguous && p->channels <= MOST_MOVED_BYTES / element_of(p);
}

static bool nearest_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    (void)traits;
    return p->taps == 1 && p->samples.dtype == p->image.dtype && !p->scale.data && !p->bias.data &&
           moves_whole_pixels(p);
}

static bool rows_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    (void)traits;
    return p->image.axis[0] == element_of(p) || p->taps == 1;
}

static bool rows_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    (void)traits;
    return !is_interleaved(&p->image);
}

static bool pixels_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    (void)traits;
    return p->image.channel == element_of(p);
}

static bool u8_pixels_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    (void)traits;
    return dtype_is(p->image.dtype, ASZ_U8) && p->taps == 2 && p->points.dims == 2 &&
           (p->channels == 3 || p->channels == 4) && p->image.channel == 1 &&
           p->image.axis[0] == p->channels;
}

/* In the image and the output alike. */
static bool has_dense_pixels(const asz_sample_plan *p) {
    const asz_field *field = &p->samples;
    if (p->image.axis[0] == element_of(p))
        return field->axis[0] == element_of(p);
    return u8_pixels_can_run(p, NULL) && field->channel == 1 && field->axis[0] == p->channels;
}

static bool bilinear_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    const asz_points *points = &p->points;
    (void)traits;
    const bool has_points = points->source == POINTS_GRID ? is_paired(&points->map, ASZ_F32)
                                                          : points->source != POINTS_LENS;
    const bool has_cells =
        p->axis[0].size > 1 && p->axis[1].size > 1 && p->image.axis[1] / 2 >= p->image.axis[0];
    return p->taps == 2 && points->dims == 2 && !points->f64 && has_points &&
           points->coordinates != ASZ_COORDS_FLOW && p->padding != ASZ_PAD_WRAP &&
           !p->transparent && (p->image.dtype == ASZ_F32 || dtype_is(p->image.dtype, ASZ_U8)) &&
           p->samples.dtype == p->image.dtype && !p->scale.data && !p->bias.data && has_cells &&
           has_dense_pixels(p);
}

static bool bilinear_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    return traits->f32_lanes <= ONE_PASS_LANES && p->channels <= ONE_PASS_PLANES;
}

/* Lets loads run on past their element. That stays within the view everywhere but in the last row
 * or so before its highest byte. Points there stop being inner, and are read exactly. */
static void allow_overreads(asz_sample_plan *p, int elements) {
    const ptrdiff_t *stride = p->image.axis;
    int outer = 0;
    for (int a = 1; a < p->points.dims; a++)
        if (magnitude(stride[a]) > magnitude(stride[outer]))
            outer = a;
    asz_axis *axis = &p->axis[outer];
    const int64_t reach = elements * (int64_t)element_of(p),
                  step = (int64_t)magnitude(stride[outer]);
    const int64_t tight = step == 0 || !is_little_endian() ? axis->size
                          : step >= reach                  ? 1
                                                           : ceil_div(reach, step);
    if (stride[outer] < 0)
        axis->inner_first = number_of((double)tight, p->points.f64);
    else
        axis->inner_last = number_of(index_at_most(axis->size - 1 - tight), p->points.f64);
    p->overreads = true;
}

/* For every route that takes packets. */
static void fill_packets(asz_sample_plan *p, const asz_isa_traits *traits) {
    if (SIMD_ISAS > 0 && has_features(traits, FEATURE_SIMD))
        asz_merge_short_rows(p);
}

/* In the modes for which moved_inside holds. */
static void allow_rims(asz_sample_plan *p) {
    p->rims = p->taps == 1 || p->padding == ASZ_PAD_REFLECTION ||
              (p->taps == 2 && p->padding != ASZ_PAD_WRAP);
}

static void prepare_nearest(void *plan, const asz_isa_traits *traits) {
    asz_sample_plan *p = plan;
    fill_packets(p, traits);
    allow_rims(p);
    const bool whole = !holds_labels(p->image.dtype) || moves_whole_pixels(p);
    p->moved_bytes = (whole ? (int)p->channels : 1) * element_of(p);
    p->moved_planes = whole ? 1 : p->channels;
}

static bool across_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    return asz_runs_across(p, (int)min64(real_lanes(traits, p->f64), CHANNELS_IN_A_LOAD + 1));
}

/* "pixels" takes four bytes with each load, and so is quicker until a pixel has two such. Short
 * pixels have a kernel of their own. */
static bool across_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    return asz_across_prefers(plan, traits) &&
           (p->image.dtype != ASZ_U8 || has_short_pixels(p) ||
            p->channels >= min64(INT64_C(2) * WORD_BYTES, traits->f32_lanes));
}

static void prepare_across(void *plan, const asz_isa_traits *traits) {
    asz_sample_plan *p = plan;
    const int lanes = real_lanes(traits, p->f64);
    fill_packets(p, traits);
    allow_rims(p);
    if (p->channels < lanes)
        allow_overreads(p, has_short_pixels(p) ? 2 * SHORT_PIXEL_BYTES : lanes);
}

static bool has_dense_floats(const asz_field *field, int64_t channels) {
    const ptrdiff_t size = dtype_size(ASZ_F32);
    return field->dtype == ASZ_F32 && field->channel == size && field->axis[0] == channels * size;
}

static bool tap_pairs_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    const int most = traits->f32_lanes / 2,
              least = has_features(traits, FEATURE_WIDE_PERMUTE) ? 2 : most;
    return p->taps == 2 && p->points.dims == 2 && asz_runs_across(p, least) &&
           p->channels <= most && has_dense_floats(&p->image, p->channels) &&
           has_dense_floats(&p->samples, p->channels);
}

/* Wrapping has no rims, and "pixels" is twice as quick at edges. */
static bool tap_pairs_prefers(const void *plan, const asz_isa_traits *traits) {
    const asz_sample_plan *p = plan;
    (void)traits;
    return p->padding != ASZ_PAD_WRAP || p->channels > CHANNELS_IN_A_LOAD;
}

/* A load is a power of two long. */
static void prepare_tap_pairs(void *plan, const asz_isa_traits *traits) {
    asz_sample_plan *p = plan;
    p->pairs_taps = true;
    fill_packets(p, traits);
    allow_rims(p);
    if (p->channels & (p->channels - 1))
        allow_overreads(p, traits->f32_lanes);
}

static void prepare_gathers(void *plan, const asz_isa_traits *traits) {
    asz_sample_plan *p = plan;
    fill_packets(p, traits);
    if (!p->transparent)
        allow_rims(p);
    if (element_of(p) < WORD_BYTES || (p->reads_pixels && p->channels % LOADED_ELEMENTS != 0))
        allow_overreads(p, LOADED_ELEMENTS);
}

static void prepare_windows(void *plan, const asz_isa_traits *traits) {
    asz_prepare_windows(plan, traits);
    prepare_gathers(plan, traits);
}

static void prepare_pixels(void *plan, const asz_isa_traits *traits) {
    ((asz_sample_plan *)plan)->reads_pixels = true;
    prepare_gathers(plan, traits);
}

static const asz_route routes[] = {
    {"nearest", 0, nearest_can_run, NULL, prepare_nearest, {KERNEL_TABLE(asz_sample_nearest)}},
    {"bilinear",
     0,
     bilinear_can_run,
     bilinear_prefers,
     NULL,
     {KERNEL_TABLE_UNTYPED(asz_sample_bilinear)}},
    {"tap_pairs",
     FEATURE_PERMUTE,
     WITH_SIMD(tap_pairs_can_run, tap_pairs_prefers, prepare_tap_pairs),
     {KERNEL_TABLE_SIMD_UNTYPED(asz_sample_across)}},
    {"across",
     FEATURE_SIMD,
     WITH_SIMD(across_can_run, across_prefers, prepare_across),
     {KERNEL_TABLE_SIMD(asz_sample_across)}},
    {"windows",
     FEATURE_WIDE_PERMUTE,
     WITH_SIMD(asz_windows_can_run, asz_windows_prefers, prepare_windows),
     {KERNEL_TABLE_SIMD(asz_sample_rows)}},
    {"rows", 0, rows_can_run, rows_prefers, prepare_gathers, {KERNEL_TABLE(asz_sample_rows)}},
    {"u8_pixels",
     NEEDED_TO_SPECIALISE,
     u8_pixels_can_run,
     NULL,
     prepare_pixels,
     {SPECIALISED_TABLE(ROW_UNTYPED, asz_sample_u8_pixels)}},
    {"pixels",
     NEEDED_TO_SPECIALISE,
     pixels_can_run,
     NULL,
     prepare_pixels,
     {SPECIALISED_TABLE(ROW_BY_DTYPE, asz_sample_pixels)}},
    {"elements", 0, NULL, NULL, prepare_gathers, {KERNEL_TABLE(asz_sample_elements)}},
};

const asz_route_table asz_sample_routes = {"sample", routes, COUNT_OF(routes)};

const asz_route *asz_take_sample_route(const asz_call *call, asz_sample_plan *plan) {
    if (!holds_labels(plan->image.dtype))
        return asz_take_route(call, &asz_sample_routes, plan);
    prepare_nearest(plan, asz_traits_of(call->isa));
    return &routes[0];
}
