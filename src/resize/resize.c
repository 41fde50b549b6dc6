/* asz_resize and asz_resize_yuv. */
#include "camera/frame.h"
#include "core/image.h"
#include "resize/plan.h"

/* Positions count in halves, and a filter reaches two images past one. */
#define LONGEST_AXIS (INT64_C(1) << 60)

enum { OUT, INPUT, SCALE, BIAS, LETTERBOX, OPERANDS };

static asz_status check_options(const asz_call *call, const asz_resize_options *options) {
    TRY(check_option(call, "filter", (int)options->filter, ASZ_FILTER_AREA));
    TRY(check_option(call, "alignment", (int)options->alignment, ASZ_ALIGN_ORIGIN));
    TRY(check_reserved(call, "options'", options->reserved));
    if (options->antialias && options->filter == ASZ_FILTER_NEAREST)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "the filter nearest cannot antialias");
    if (options->alignment != ASZ_ALIGN_EDGES &&
        (options->antialias || options->filter == ASZ_FILTER_AREA))
        return REFUSE(call, ASZ_ERR_ARGUMENT, "%s needs the alignment of edges",
                      options->antialias ? "antialias" : "the filter area");
    return ASZ_OK;
}

static asz_status check_shapes(const asz_call *call, const asz_operand *operands) {
    const asz_tensor *input = operands[INPUT].view, *out = operands[OUT].view;
    TRY(asz_check_rank(call, &operands[INPUT], 4, 5));
    if (operands[LETTERBOX].view && input->ndim == 5)
        return REFUSE(call, ASZ_ERR_SHAPE, "input %p is a volume, which takes no letterbox",
                      SHAPE(input));
    TRY(asz_check_rank(call, &operands[OUT], input->ndim, input->ndim));
    const int64_t shape[] = {input->shape[0], input->shape[1], out->shape[2], out->shape[3],
                             out->ndim > 4 ? out->shape[4] : 1};
    TRY(asz_check_shape(call, &operands[OUT], input->ndim, shape));
    for (int i = SCALE; i < OPERANDS; i++)
        TRY(asz_check_shape(call, &operands[i], 1, &input->shape[1]));
    if (operands[OUT].extent.count == 0)
        return ASZ_OK;
    if (operands[INPUT].extent.count == 0)
        return REFUSE(call, ASZ_ERR_SHAPE,
                      "input %p has an empty axis, so there is nothing to resize", SHAPE(input));
    for (int d = 2; d < input->ndim; d++)
        if (max64(input->shape[d], out->shape[d]) > LONGEST_AXIS)
            return REFUSE(call, ASZ_ERR_TOO_LARGE, "an axis is longer than 2^60");
    return ASZ_OK;
}

static void plan_positions(asz_resize_axis *axis, asz_alignment alignment) {
    const int64_t inputs = axis->inputs, outputs = axis->outputs;
    const bool corners = alignment == ASZ_ALIGN_CORNERS,
               nearest = axis->filter == ASZ_FILTER_NEAREST;
    axis->denominator = 2 * max64(outputs - corners, 1);
    axis->step = mixed_of(outputs > corners ? 2 * (inputs - corners) : 0, axis->denominator);
    axis->start = (asz_mixed){0, corners && nearest ? axis->denominator / 2 : 0};
    if (alignment == ASZ_ALIGN_EDGES && axis->filter != ASZ_FILTER_AREA) {
        /* Half a step; and to a pixel's centre, half a pixel back. */
        axis->start = mixed_of(nearest ? inputs : inputs + outputs, axis->denominator);
        axis->start.whole -= !nearest;
    }
}

static void plan_taps(asz_resize_axis *axis, bool f64) {
    const int64_t inputs = axis->inputs, outputs = axis->outputs;
    const bool widens = axis->antialias && inputs > outputs;
    const int64_t support = axis->filter == ASZ_FILTER_CUBIC ? 2 : 1;
    const int64_t reach = widens ? ceil_div(support * inputs, outputs) : support;
    double unit = widens ? (double)outputs / (double)inputs : 1;
    axis->before = 0;
    switch (axis->filter) {
    case ASZ_FILTER_NEAREST:
        axis->taps = 1;
        break;
    case ASZ_FILTER_AREA:
        axis->taps = ceil_div(inputs, outputs) + (inputs % outputs != 0);
        unit = 0.5 / (double)inputs;
        break;
    case ASZ_FILTER_LINEAR:
    case ASZ_FILTER_CUBIC:
        axis->taps = 2 * reach;
        axis->before = reach - 1;
        break;
    }
    axis->unit = number_of(unit, f64);
}

static void plan_resize(asz_resize_plan *plan, const asz_tensor *out, const asz_tensor *input,
                        const asz_resize_options *options, asz_box box) {
    set_image_field(&plan->input, input);
    set_image_field(&plan->out, out);
    set_per_channel_field(&plan->scale, options->scale);
    set_per_channel_field(&plan->bias, options->bias);
    plan->out.data = pixel_of(&plan->out, 0, 0, box.left, box.top, 0);
    plan->batch = input->shape[0];
    plan->channels = input->shape[1];
    plan->rows = 1;
    plan->f64 = input->dtype == ASZ_F64;
    const int last = input->ndim - 1;
    const int64_t outputs[] = {box.width, box.height, last == 4 ? out->shape[2] : 1};
    for (int a = 0; a < 3; a++) {
        asz_resize_axis *axis = &plan->axis[a];
        axis->inputs = last - a >= 2 ? input->shape[last - a] : 1;
        axis->outputs = outputs[a];
        const bool stays = axis->inputs == axis->outputs;
        axis->filter = stays ? ASZ_FILTER_NEAREST : options->filter;
        axis->antialias = options->antialias && !stays;
        plan_positions(axis, options->alignment);
        plan_taps(axis, plan->f64);
    }
}

static asz_status paint_border(const asz_call *call, const asz_resize_plan *picture,
                               const asz_tensor *out, const asz_tensor *colour, asz_box box) {
    static asz_range_fn *const kernels[KERNEL_SLOTS][2] = KERNEL_TABLE(asz_resize_border);
    asz_border_plan plan = {picture, .height = out->shape[2], .width = out->shape[3], .box = box};
    set_image_field(&plan.out, out);
    set_per_channel_field(&plan.colour, colour);
    if (gpu_of(call))
        return gpu_of(call)->border(call, &plan);
    const int64_t pixels = plan.height * plan.width - box.height * box.width;
    asz_parallel(&call->context->threads, picture->batch * plan.height,
                 picture->batch * picture->channels * pixels, kernels[call->isa][picture->f64],
                 &plan);
    return ASZ_OK;
}

/* The taps that all outputs have on y and z, at the wider of the two widths. */
static int64_t work_of(const asz_resize_plan *plan) {
    const asz_resize_axis *x = &plan->axis[0];
    int64_t work = mul_saturated(x->outputs, min64(x->taps, x->step.whole + 1));
    for (int a = 1; a < 3; a++)
        work = mul_saturated(work, mul_saturated(plan->axis[a].outputs, plan->axis[a].taps));
    return mul_saturated(work, plan->batch * plan->channels);
}

/* Of an input; or with room for a frame's plan, of `yuv`. It paints any border, too. An empty
 * output leaves the plan no channels. Out of line, so that the kernels get the operands' stack. */
static NOINLINE asz_status check_and_plan(asz_call *call, asz_resize_plan *plan,
                                          asz_frame_plan *frame, const asz_context *ctx,
                                          const asz_tensor *out, const asz_tensor *input,
                                          const asz_yuv *yuv, const asz_resize_options *options) {
    asz_operand operands[OPERANDS + CHROMA_OPERANDS] = {
        OPERAND("out", out, ROLE_OUTPUT, frame ? DTYPES_RGB : DTYPES_IMAGE),
        OPERAND("input", input, ROLE_INPUT, DTYPES_IMAGE),
        OPERAND("scale", options->scale, ROLE_OPTIONAL, DTYPES_ARITHMETIC),
        OPERAND("bias", options->bias, ROLE_OPTIONAL, DTYPES_ARITHMETIC),
        OPERAND("letterbox", options->letterbox, ROLE_OPTIONAL, DTYPES_ARITHMETIC),
    };
    const int count = frame ? COUNT_OF(operands) : OPERANDS;
    asz_tensor rgb;
    TRY(frame ? asz_begin_frame_call(call, "resize_yuv", ctx, operands, count, yuv, &rgb, frame)
              : asz_begin_call(call, "resize", ctx, operands, count));
    input = operands[INPUT].view;
    TRY(check_options(call, options));
    TRY(check_image_dtypes(call, input->dtype, out->dtype,
                           options->filter == ASZ_FILTER_NEAREST && !options->scale &&
                               !options->bias));
    TRY(check_shapes(call, operands));
    TRY(asz_check_overlap(call, operands, count));
    plan->channels = 0;
    if (operands[OUT].extent.count == 0)
        return ASZ_OK;

    const int64_t height = out->shape[out->ndim - 2], width = out->shape[out->ndim - 1];
    const asz_box box = options->letterbox
                            ? asz_letterbox(input->shape[2], input->shape[3], height, width)
                            : (asz_box){0, 0, height, width};
    plan_resize(plan, out, input, options, box);
    plan->frame = frame;
    if (frame)
        plan->input.axis[0] = plan->input.axis[1] = 1;
    suit_isa(call, plan->f64);
    const bool has_border = box.height < height || box.width < width;
    return has_border ? paint_border(call, plan, out, options->letterbox, box) : ASZ_OK;
}

static asz_status resize(asz_frame_plan *frame, const asz_context *ctx, const asz_tensor *out,
                         const asz_tensor *input, const asz_yuv *yuv,
                         const asz_resize_options *options) {
    static const asz_resize_options defaults = {0};
    asz_call call;
    asz_resize_plan plan;
    TRY(check_and_plan(&call, &plan, frame, ctx, out, input, yuv, options ? options : &defaults));
    if (plan.channels == 0)
        return ASZ_OK;
    if (gpu_of(&call))
        return gpu_of(&call)->resize(&call, &plan);
    const asz_route *route = asz_take_route(&call, &asz_resize_routes, &plan);
    asz_parallel(&call.context->threads, resize_items(&plan), work_of(&plan),
                 route->kernel.items[call.isa][plan.f64 && !only_moves(&plan)], &plan);
    return ASZ_OK;
}

asz_status asz_resize(const asz_context *ctx, const asz_tensor *out, const asz_tensor *input,
                      const asz_resize_options *options) {
    return resize(NULL, ctx, out, input, NULL, options);
}

asz_status asz_resize_yuv(const asz_context *ctx, const asz_tensor *out, const asz_yuv *frame,
                          const asz_resize_options *options) {
    asz_frame_plan planned;
    return resize(&planned, ctx, out, NULL, frame, options);
}
