#include "sample/planner.h"

/* In place: a struct that is written piece by piece and then copied whole stalls a processor. */
static void set_field(asz_field *field, const asz_tensor *t, int channel_dim, int x_dim, int axes) {
    field->data = t->data;
    field->dtype = t->dtype;
    field->batch = byte_stride(t, 0);
    field->channel = byte_stride(t, channel_dim);
    for (int a = 0; a < 3; a++)
        field->axis[a] = a < axes ? byte_stride(t, x_dim - a) : 0;
}

static void set_image_field(asz_field *field, const asz_tensor *t) {
    set_field(field, t, 1, t->ndim - 1, t->ndim - 2);
}

void asz_set_grid_field(asz_field *field, const asz_tensor *t) {
    set_field(field, t, t->ndim - 1, t->ndim - 2, t->ndim - 2);
}

void asz_set_transform_field(asz_field *field, const asz_tensor *t) {
    set_field(field, t, 1, 2, 1);
}

static void set_per_channel_field(asz_field *field, const asz_tensor *t) {
    *field = (asz_field){0};
    if (t)
        set_field(field, t, 0, 0, 0);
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

void asz_plan_samples(asz_sample_plan *plan, const asz_operand *operands,
                      const asz_sample_options *options, asz_field *grad_grid) {
    const asz_tensor *out = operands[SAMPLE_OUT].view, *input = operands[SAMPLE_INPUT].view,
                     *map = operands[SAMPLE_MAP].view;
    const int dims = input->ndim - 2;
    const bool is_grid = map->ndim > 3;
    const bool indices_matter = !is_grid || options->coordinates == ASZ_COORDS_FLOW;

    set_image_field(&plan->samples, out);
    set_per_channel_field(&plan->scale, options->scale);
    set_per_channel_field(&plan->bias, options->bias);
    plan->channels = input->shape[1];
    plan->taps = options->interpolation == ASZ_INTERP_NEAREST  ? 1
                 : options->interpolation == ASZ_INTERP_LINEAR ? 2
                                                               : 4;
    plan->padding = options->padding;
    plan->short_rows = out->shape[out->ndim - 1] < WINDOW_WIDTH / 2;
    plan->f64 = input->dtype == ASZ_F64;
    plan->fill = number_of(options->fill, plan->f64);

    asz_points *points = &plan->points;
    points->batch = out->shape[0];
    points->source = is_grid                 ? POINTS_GRID
                     : map->shape[1] == dims ? POINTS_AFFINE
                                             : POINTS_HOMOGRAPHY;
    (is_grid ? asz_set_grid_field : asz_set_transform_field)(&points->map, map);
    points->coordinates = options->coordinates;
    points->align_corners = options->align_corners;
    points->f64 = plan->f64 || map->dtype == ASZ_F64 || has_long_axis(dims, &input->shape[2]);
    asz_plan_extents(points, dims, &out->shape[2], indices_matter);
    if (!indices_matter)
        merge_axes(points, (asz_field *[]){&plan->samples, &points->map, grad_grid},
                   grad_grid ? 3 : 2);
}

/* An index as a double that is never above it, so that no rounding leads outside the image. */
static double index_at_most(int64_t index) {
    return (double)(index >> 53 > 0 ? index & ~INT64_C(0x3ff) : index);
}

static asz_axis plan_axis(const asz_points *points, int64_t size) {
    const bool normalized = points->coordinates == ASZ_COORDS_NORMALIZED, f64 = points->f64;
    const asz_number last = number_of(index_at_most(size - 1), f64);
    return (asz_axis){
        .shift = number_of(normalized ? 1 : 0, f64),
        .scale = number_of(normalized ? 0.5 * (double)(size - points->align_corners) : 1, f64),
        .bias = number_of(normalized && !points->align_corners ? -0.5 : 0, f64),
        .last = last,
        .inner_first = number_of(0, f64),
        .inner_last = last,
    };
}

static bool is_little_endian(void) {
    const uint16_t one = 1;
    return *(const unsigned char *)&one == 1;
}

/* A fetch may read up to four elements from its address. That stays within the view everywhere but
 * in the last row or so before its highest byte; points there take the exact path. */
static void reserve_room(asz_sample_plan *plan, const asz_tensor *image) {
    const ptrdiff_t *stride = plan->image.axis;
    int outer = 0;
    for (int a = 1; a < plan->points.dims; a++)
        if (magnitude(stride[a]) > magnitude(stride[outer]))
            outer = a;
    const int64_t size = image->shape[image->ndim - 1 - outer];
    const int64_t reach = 4 * (int64_t)dtype_size(image->dtype),
                  step = (int64_t)magnitude(stride[outer]);
    const int64_t tight = step == 0 || !is_little_endian() ? size
                          : step >= reach                  ? 1
                                                           : ceil_div(reach, step);
    if (stride[outer] < 0)
        plan->axis[outer].inner_first = number_of((double)tight, plan->points.f64);
    else
        plan->axis[outer].inner_last = number_of(index_at_most(size - 1 - tight), plan->points.f64);
}

/* Windows need plain rows, whose stride f32 holds exactly with room to spare. */
static size_t count_window_corners(const asz_sample_plan *plan, int element, uint64_t span) {
    const ptrdiff_t *stride = plan->image.axis;
    if (plan->wide || plan->short_rows || stride[0] != element ||
        stride[1] < (ptrdiff_t)WINDOW_WIDTH * element || stride[1] > 1 << 22 || stride[2] < 0)
        return 0;
    const int64_t reach = (int64_t)(WINDOW_WIDTH - 1) * element + (int64_t)plan->taps * stride[1] +
                          (int64_t)(plan->taps - 1) * stride[2];
    return (size_t)max64((int64_t)span - reach + 1, 0);
}

static int count_moved_bytes(const asz_sample_plan *plan, int element) {
    const bool whole =
        plan->channels == 1 || (plan->image.channel == element && plan->samples.channel == element);
    return plan->taps == 1 && plan->samples.dtype == plan->image.dtype && !plan->scale.data &&
                   !plan->bias.data && whole &&
                   mul_saturated(plan->channels, element) <= MOST_MOVED_BYTES
               ? (int)plan->channels * element
               : 0;
}

void asz_plan_image(asz_sample_plan *plan, const asz_tensor *image, bool forward, asz_lanes lanes) {
    set_image_field(&plan->image, image);
    plan->wide = lanes == LANES_WIDE;
    uint64_t span = 0;
    for (int a = 0; a < plan->points.dims; a++) {
        const int64_t size = image->shape[image->ndim - 1 - a];
        plan->axis[a] = plan_axis(&plan->points, size);
        span += (uint64_t)(size - 1) * magnitude(plan->image.axis[a]);
        plan->wide = plan->wide || span > INT32_MAX || size > INT32_MAX;
    }

    plan->next_row = (size_t)(plan->taps + 1) * (size_t)plan->image.axis[1] +
                     (size_t)(plan->taps - 1) * (size_t)plan->image.axis[2];

    const int element = dtype_size(image->dtype);
    plan->window_corners = count_window_corners(plan, element, span);
    if (plan->image.channel == element && plan->image.axis[0] != element)
        plan->fetch = FETCH_PIXELS;
    else
        plan->fetch =
            plan->image.axis[0] == element || plan->taps == 1 ? FETCH_ROWS : FETCH_ELEMENTS;
    plan->rims = forward && (plan->taps == 1 || plan->padding == ASZ_PAD_REFLECTION ||
                             (plan->taps == 2 && plan->padding != ASZ_PAD_WRAP));
    plan->moved_bytes = forward ? count_moved_bytes(plan, element) : 0;
    plan->overreads = forward && !plan->moved_bytes &&
                      (element < 4 || (plan->fetch == FETCH_PIXELS && plan->channels % 4 != 0));
    if (plan->overreads)
        reserve_room(plan, image);
}

int64_t asz_sample_work(const asz_sample_plan *plan) {
    const asz_points *points = &plan->points;
    const int64_t count = points->batch * points->extent[0] * points->extent[1] * points->extent[2];
    const int taps = plan->taps * plan->taps * (points->dims == 3 ? plan->taps : 1);
    return mul_saturated(count, mul_saturated(min64(plan->channels, INT32_MAX) + 2, taps));
}
