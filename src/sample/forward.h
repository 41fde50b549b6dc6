/* The way of every forward call, from an image or a frame, through a map or a lens. Each file that
 * includes this says which, as FROM_FRAME and THROUGH_LENS, and so links only what that needs. */
#ifndef ASZ_SAMPLE_FORWARD_H
#define ASZ_SAMPLE_FORWARD_H

#include "camera/frame.h"
#include "camera/lens.h"
#include "sample/planner.h"

typedef struct {
    const char *name, *map_name;
    asz_sample_check *check;
} sampling_operator;

typedef struct {
    const asz_tensor *out, *input;
    const asz_yuv *frame;
    const asz_tensor *map;
    const asz_lens *lens;
} sampling_arguments;

/* An empty output leaves the plan no channels. Out of line, so that the kernels get the operands'
 * stack. */
static NOINLINE asz_status check_and_plan(asz_call *call, asz_sample_plan *plan,
                                          asz_frame_plan *frame, asz_lens_plan *lens,
                                          const sampling_operator *kind, const asz_context *ctx,
                                          const sampling_arguments *given,
                                          const asz_sample_options *options) {
    asz_operand operands[SAMPLE_OPERANDS + (FROM_FRAME ? CHROMA_OPERANDS : 0)] = {
        OPERAND("out", given->out, ROLE_OUTPUT, FROM_FRAME ? DTYPES_RGB : DTYPES_IMAGE),
        OPERAND("input", given->input, ROLE_INPUT, DTYPES_IMAGE),
        OPERAND(kind->map_name, given->map, THROUGH_LENS ? ROLE_OPTIONAL : ROLE_INPUT,
                DTYPES_FLOAT),
        OPERAND("scale", options->scale, ROLE_OPTIONAL, DTYPES_ARITHMETIC),
        OPERAND("bias", options->bias, ROLE_OPTIONAL, DTYPES_ARITHMETIC),
    };
    asz_tensor rgb;
    if (FROM_FRAME)
        TRY(asz_begin_frame_call(call, kind->name, ctx, operands, COUNT_OF(operands), given->frame,
                                 &rgb, frame));
    else
        TRY(asz_begin_call(call, kind->name, ctx, operands, COUNT_OF(operands)));
    TRY(kind->check(call, operands, options));
    if (THROUGH_LENS)
        TRY(asz_plan_lens(call, lens, given->lens));
    TRY(asz_check_overlap(call, operands, COUNT_OF(operands)));
    plan->channels = 0;
    if (operands[SAMPLE_OUT].extent.count == 0)
        return ASZ_OK;

    asz_plan_samples(plan, operands, options, NULL);
    asz_plan_image(plan, call, operands[SAMPLE_INPUT].view);
    if (THROUGH_LENS)
        asz_look_through(&plan->points, call, lens);
    if (FROM_FRAME)
        asz_sample_from_frame(plan, frame);
    return ASZ_OK;
}

static asz_status sample(const sampling_operator *kind, const asz_context *ctx,
                         const sampling_arguments *given, const asz_sample_options *options) {
    asz_call call;
    asz_sample_plan plan;
    asz_frame_plan frame;
    asz_lens_plan lens;
    TRY(check_and_plan(&call, &plan, FROM_FRAME ? &frame : NULL, THROUGH_LENS ? &lens : NULL, kind,
                       ctx, given, options_or_defaults(options)));
    if (plan.channels == 0)
        return ASZ_OK;
    if (gpu_of(&call))
        return gpu_of(&call)->sample(&call, &plan);
    suit_isa(&call, plan.points.f64);
    const asz_route *route = FROM_FRAME ? asz_take_route(&call, &asz_frame_sample_routes, &plan)
                                        : asz_take_sample_route(&call, &plan);
    asz_share_samples(&call, &plan, route->kernel.items[call.isa][plan.f64]);
    return ASZ_OK;
}

#endif
