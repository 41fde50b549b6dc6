#include <math.h>

#include "detection/limits.h"
#include "detection/roi.h"

static asz_status check_options(const asz_call *call, const asz_roi_options *options) {
    if (!(options->scale >= 0) || isinf(options->scale))
        return REFUSE(call, ASZ_ERR_ARGUMENT, "scale must be finite, and not negative");
    if (options->samples < 0)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "samples is %d; give 0 to adapt to the box",
                      (int)options->samples);
    return check_reserved(call, "options'", options->reserved);
}

static asz_status check_shapes(const asz_call *call, const asz_operand *operands) {
    const asz_operand *bins = &operands[ROI_BINS], *image = &operands[ROI_IMAGE],
                      *boxes = &operands[ROI_BOXES];
    TRY(asz_check_rank(call, image, 4, 4));
    TRY(asz_check_rank(call, bins, 4, 4));
    TRY(asz_check_rank(call, boxes, 2, 2));
    const int64_t count = boxes->view->shape[0], *size = image->view->shape,
                  *bin_count = bins->view->shape;
    TRY(asz_check_shape(call, boxes, 2, (const int64_t[]){count, 4}));
    TRY(asz_check_shape(call, &operands[ROI_IMAGES], 1, &count));
    TRY(asz_check_shape(call, bins, 4,
                        (const int64_t[]){count, size[1], bin_count[2], bin_count[3]}));
    if (max64(max64(size[2], size[3]), max64(bin_count[2], bin_count[3])) > MOST_F64_COUNT)
        return REFUSE(call, ASZ_ERR_TOO_LARGE, "an axis has over 2^52 pixels or bins");
    return ASZ_OK;
}

static void set_features(asz_field *field, const asz_tensor *t) {
    if (is_empty(t))
        return;
    set_image_field(field, t);
    if (t->shape[1] == 1)
        field->channel = dtype_size(t->dtype);
}

asz_status asz_plan_roi(asz_roi_plan *plan, asz_call *call, const char *name,
                        const asz_context *ctx, const asz_operand features[2],
                        const asz_tensor *boxes, const asz_tensor *images,
                        const asz_roi_options *options) {
    static const asz_roi_options defaults = {0};
    options = options ? options : &defaults;
    asz_operand operands[ROI_OPERANDS] = {
        features[ROI_BINS],
        features[ROI_IMAGE],
        OPERAND("boxes", boxes, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("images", images, ROLE_OPTIONAL | ROLE_UNCONVERTED, DTYPES_INDEX),
    };
    TRY(asz_begin_call(call, name, ctx, operands, ROI_OPERANDS));
    TRY(asz_check_alike(call, &operands[ROI_BINS], 1, &operands[ROI_IMAGE]));
    TRY(check_alike_or_f32(call, &operands[ROI_BOXES], &operands[ROI_IMAGE]));
    TRY(check_options(call, options));
    TRY(check_shapes(call, operands));
    TRY(asz_check_overlap(call, operands, ROI_OPERANDS));

    const asz_tensor *bins = operands[ROI_BINS].view, *image = operands[ROI_IMAGE].view;
    const double scale = options->scale == 0 ? 1 : options->scale;
    const bool scale_suits_f32 = scale >= 0x1p-100 && scale <= 0x1p100;
    *plan = (asz_roi_plan){.boxes = matrix_of(boxes, 0, 1),
                           .batch = image->shape[0],
                           .channels = image->shape[1],
                           .box_count = bins->shape[0],
                           .size = {image->shape[3], image->shape[2]},
                           .bin_count = {bins->shape[3], bins->shape[2]},
                           .scale = scale,
                           .scale_f32 = scale_suits_f32 ? (float)scale : 0,
                           .samples = options->samples,
                           .unaligned = options->unaligned};
    if (images)
        plan->images = matrix_of(images, 0, -1);
    set_features(&plan->image, image);
    set_features(&plan->bins, bins);
    const int64_t longest =
        max64(max64(plan->size[0], plan->size[1]), max64(plan->bin_count[0], plan->bin_count[1]));
    plan->f64_positions = image->dtype == ASZ_F64 || !scale_suits_f32 ||
                          max64(longest, plan->samples) > F32_AXIS_LIMIT;
    suit_isa(call, image->dtype == ASZ_F64);
    return ASZ_OK;
}

/* The boxes are not read for this. Where the samples adapt, a box is taken to be a quarter of the
 * image each way. */
int64_t asz_roi_work(const asz_roi_plan *plan) {
    enum { LISTING_COSTS_CHANNELS = 16, TAPS_PER_STEP = 4 };
    int64_t factors[6] = {plan->box_count,
                          min64(plan->channels, INT32_MAX) + LISTING_COSTS_CHANNELS,
                          plan->bin_count[0], plan->bin_count[1]},
            taps = 1;
    for (int a = 0; a < 2; a++)
        factors[4 + a] =
            plan->samples ? 2 * (int64_t)plan->samples : plan->size[a] / 4 / plan->bin_count[a] + 2;
    for (int i = 0; i < COUNT_OF(factors); i++)
        taps = mul_saturated(taps, factors[i]);
    return taps / TAPS_PER_STEP;
}

bool asz_roi_runs_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_roi_plan *p = plan;
    return p->image.axis[0] == dtype_size(p->image.dtype) &&
           p->size[0] >= real_lanes(traits, p->image.dtype == ASZ_F64);
}

/* All boxes read a few planes while those are in the cache. */
void asz_prepare_roi_runs(void *plan, const asz_isa_traits *traits) {
    enum { PLANES = 32 };
    asz_roi_plan *p = plan;
    (void)traits;
    p->group = PLANES;
    p->boxes_inside = true;
}

void asz_prepare_roi_across(void *plan, const asz_isa_traits *traits) {
    enum { INTERLEAVED_CHANNELS = 256 };
    asz_roi_plan *p = plan;
    if (is_interleaved(&p->image))
        p->group = INTERLEAVED_CHANNELS;
    else
        asz_prepare_roi_runs(plan, traits);
}
