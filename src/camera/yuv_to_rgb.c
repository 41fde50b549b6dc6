#include "camera/frame.h"

/* The planes of NV12, I420, YUYV and 4:4:4, with a row below each but the last. */
static bool has_usual_planes(const asz_plane plane[PLANES]) {
    enum { OVERREAD_BYTES = 3 };
    const ptrdiff_t luma = plane[PLANE_Y].axis[0], chroma = plane[PLANE_U].axis[0];
    const bool halved = plane[PLANE_U].halved[0];
    bool usual =
        chroma == plane[PLANE_V].axis[0] &&
        (luma == 1 ? chroma == 1 || (halved && chroma == 2) : luma == 2 && halved && chroma == 4);
    for (int p = 0; p < PLANES; p++)
        usual = usual && plane[p].axis[1] >= OVERREAD_BYTES;
    return usual;
}

static bool shorts_can_run(const void *plan, const asz_isa_traits *traits) {
    const asz_convert_plan *p = plan;
    (void)traits;
    const bool dense =
        p->out.axis[0] == 1 || (p->out.axis[0] == 3 && magnitude(p->out.channel) == 1);
    return p->out.dtype == ASZ_U8 && dense && has_usual_planes(p->frame.plane);
}

static const asz_route routes[] = {
    {"shorts",
     FEATURE_SHORTS,
     WITH_SIMD(shorts_can_run, NULL, NULL),
     {KERNEL_TABLE_SHORTS(asz_convert_shorts)}},
    {"reals", 0, NULL, NULL, NULL, {KERNEL_TABLE_UNTYPED(asz_convert_reals)}},
};

const asz_route_table asz_convert_routes = {"yuv_to_rgb", routes, COUNT_OF(routes)};

asz_status asz_yuv_to_rgb(const asz_context *ctx, const asz_tensor *out, const asz_yuv *frame) {
    asz_operand operands[2 + CHROMA_OPERANDS] = {OPERAND("out", out, ROLE_OUTPUT, DTYPES_RGB)};
    asz_call call;
    asz_tensor rgb;
    asz_convert_plan plan;
    TRY(asz_begin_frame_call(&call, "yuv_to_rgb", ctx, operands, COUNT_OF(operands), frame, &rgb,
                             &plan.frame));
    TRY(asz_check_shape(&call, &operands[0], 4, rgb.shape));
    TRY(asz_check_overlap(&call, operands, COUNT_OF(operands)));
    if (operands[0].extent.count == 0)
        return ASZ_OK;

    plan.batch = out->shape[0];
    set_image_field(&plan.out, out);
    if (gpu_of(&call))
        return gpu_of(&call)->convert(&call, &plan);
    const asz_route *route = asz_take_route(&call, &asz_convert_routes, &plan);
    asz_parallel(&call.context->threads, plan.batch * chroma_rows(&plan.frame),
                 operands[0].extent.count, route->kernel.items[call.isa][0], &plan);
    return ASZ_OK;
}
