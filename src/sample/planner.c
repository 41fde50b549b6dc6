#include "sample/planner.h"

#include "core/convert.h"
#include "core/steering.h"

void asz_set_grid_field(asz_field *field, const asz_tensor *t) {
    set_field(field, t, t->ndim - 1, t->ndim - 2, t->ndim - 2);
}

void asz_set_transform_field(asz_field *field, const asz_tensor *t) {
    set_field(field, t, 1, 2, 1);
}

static bool has_long_axis(int dims, const int64_t *sizes) {
    bool found = false;
    for (int d = 0; d < dims; d++)
        found = found || sizes[d] > F32_AXIS_LIMIT;
    return found;
}

void asz_plan_extents(asz_points *points, int dims, const int64_t *sizes, bool indices_matter) {
    points->dims = dims;
    for (int a = 0; a < 3; a++)
        points->extent[a] = a < dims ? sizes[dims - 1 - a] : 1;
    points->f64 = points->f64 || (indices_matter && has_long_axis(dims, sizes));
}

/* Folds y, then z, into x for as long as every field walks them as one, so that short rows still
 * make full packets. */
static void merge_axes(asz_points *points, asz_field *const *fields, int count) {
    int64_t *extent = points->extent;
    for (int a = 1; a < points->dims; a++) {
        for (int i = 0; i < count && extent[0] > 1 && extent[a] > 1; i++) {
            int64_t next;
            if (!mul_fits(extent[0], fields[i]->axis[0], &next) || next != fields[i]->axis[a])
                return;
        }
        for (int i = 0; i < count && extent[0] == 1; i++)
            fields[i]->axis[0] = fields[i]->axis[a];
        extent[0] *= extent[a];
        extent[a] = 1;
    }
}

void asz_merge_short_rows(asz_sample_plan *plan) {
    enum { SHORT_ROW = 48 };
    asz_points *points = &plan->points;
    const int64_t *extent = points->extent;
    const bool is_warp = points->source == POINTS_AFFINE || points->source == POINTS_HOMOGRAPHY;
    if (is_warp && points->dims == 2 && extent[0] > 1 && extent[0] < SHORT_ROW &&
        extent[1] <= F32_AXIS_LIMIT / extent[0])
        merge_axes(points, (asz_field *[]){&plan->samples}, 1);
}

void asz_plan_samples(asz_sample_plan *plan, const asz_operand *operands,
                      const asz_sample_options *options, asz_field *grad_grid) {
    const asz_tensor *out = operands[SAMPLE_OUT].view, *input = operands[SAMPLE_INPUT].view,
                     *map = operands[SAMPLE_MAP].view;
    const int dims = input->ndim - 2;
    const bool is_grid = map && map->ndim > 3;
    const bool indices_matter = !is_grid || options->coordinates == ASZ_COORDS_FLOW;

    set_image_field(&plan->samples, out);
    set_per_channel_field(&plan->scale, options->scale);
    set_per_channel_field(&plan->bias, options->bias);
    plan->frame = NULL;
    plan->channels = input->shape[1];
    plan->taps = options->interpolation == ASZ_INTERP_NEAREST  ? 1
                 : options->interpolation == ASZ_INTERP_LINEAR ? 2
                                                               : 4;
    plan->transparent = options->padding == ASZ_PAD_TRANSPARENT;
    plan->padding = plan->transparent ? ASZ_PAD_CONSTANT : options->padding;
    plan->row_points = out->shape[out->ndim - 1];
    plan->f64 = input->dtype == ASZ_F64;
    plan->fill = number_of(plan->transparent ? 0 : options->fill, plan->f64);
    if (holds_labels(input->dtype))
        set_number(input->dtype, &plan->label, options->fill);

    asz_points *points = &plan->points;
    points->batch = out->shape[0];
    points->source = is_grid                 ? POINTS_GRID
                     : !map                  ? POINTS_LENS
                     : map->shape[1] == dims ? POINTS_AFFINE
                                             : POINTS_HOMOGRAPHY;
    if (map)
        (is_grid ? asz_set_grid_field : asz_set_transform_field)(&points->map, map);
    else
        set_per_channel_field(&points->map, NULL);
    points->lens = NULL;
    points->coordinates = map ? options->coordinates : ASZ_COORDS_PIXELS;
    points->align_corners = options->align_corners;
    points->f64 =
        plan->f64 || points->map.dtype == ASZ_F64 || has_long_axis(dims, &input->shape[2]);
    asz_plan_extents(points, dims, &out->shape[2], indices_matter);
    if (!indices_matter)
        merge_axes(points, (asz_field *[]){&plan->samples, &points->map, grad_grid},
                   grad_grid ? 3 : 2);
}

static asz_axis plan_axis(const asz_points *points, int64_t size) {
    const bool normalized = points->coordinates == ASZ_COORDS_NORMALIZED, f64 = points->f64;
    const asz_number last = number_of(index_at_most(size - 1), f64);
    return (asz_axis){
        .size = size,
        .shift = number_of(normalized ? 1 : 0, f64),
        .scale = number_of(normalized ? 0.5 * (double)(size - points->align_corners) : 1, f64),
        .bias = number_of(normalized && !points->align_corners ? -0.5 : 0, f64),
        .last = last,
        .inner_first = number_of(0, f64),
        .inner_last = last,
    };
}

void asz_plan_image(asz_sample_plan *plan, const asz_call *call, const asz_tensor *image) {
    const asz_steering *steering = steering_of(&call->context->threads);
    set_image_field(&plan->image, image);
    plan->wide = steering && steering->wide;
    uint64_t span = 0;
    for (int a = 0; a < plan->points.dims; a++) {
        const int64_t size = image->shape[image->ndim - 1 - a];
        plan->axis[a] = plan_axis(&plan->points, size);
        span += (uint64_t)(size - 1) * magnitude(plan->image.axis[a]);
        plan->wide = plan->wide || span > INT32_MAX || size > INT32_MAX;
    }

    plan->span = (ptrdiff_t)span;
    plan->next_row = (size_t)(plan->taps + 1) * (size_t)plan->image.axis[1] +
                     (size_t)(plan->taps - 1) * (size_t)plan->image.axis[2];

    plan->reads_pixels = plan->pairs_taps = plan->overreads = plan->rims = false;
    plan->window_corners = 0;
}

int64_t asz_sample_work(const asz_sample_plan *plan) {
    enum { LOCATING_COSTS_CHANNELS = 2 };
    const asz_points *points = &plan->points;
    const int64_t count = points->batch * points_per_image(points);
    const int taps = plan->taps * plan->taps * (points->dims == 3 ? plan->taps : 1);
    return mul_saturated(
        count, mul_saturated(min64(plan->channels, INT32_MAX) + LOCATING_COSTS_CHANNELS, taps));
}
