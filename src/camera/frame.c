#include "camera/frame.h"

/* From the shares of red and of blue in luma, and the levels that luma and chroma span. */
#define MATRIX(red, blue, black, luma, chroma)                                           \
    {                                                                                    \
        black, (float)(255.0 / (luma)), (float)(2 * (1 - (red)) * 255 / (chroma)),       \
            (float)(-2 * (1 - (blue)) * (blue) / (1 - (red) - (blue)) * 255 / (chroma)), \
            (float)(-2 * (1 - (red)) * (red) / (1 - (red) - (blue)) * 255 / (chroma)),   \
            (float)(2 * (1 - (blue)) * 255 / (chroma))                                   \
    }

static const asz_colour_matrix matrices[] = {
    [ASZ_YUV_BT601] = MATRIX(0.299, 0.114, 16, 219, 224),
    [ASZ_YUV_BT709] = MATRIX(0.2126, 0.0722, 16, 219, 224),
    [ASZ_YUV_BT601_FULL] = MATRIX(0.299, 0.114, 0, 255, 255),
    [ASZ_YUV_BT709_FULL] = MATRIX(0.2126, 0.0722, 0, 255, 255),
};

static asz_status check_shapes(const asz_call *call, const asz_operand *y, const asz_operand *u) {
    const int64_t *const luma = y->view->shape, *const chroma = u->view->shape;
    TRY(asz_check_rank(call, y, 4, 4));
    TRY(asz_check_rank(call, u, 4, 4));
    TRY(asz_check_shape(call, y, 4, (const int64_t[]){luma[0], 1, luma[2], luma[3]}));
    bool fits = chroma[0] == luma[0] && chroma[1] == 1;
    for (int d = 2; d < 4; d++)
        fits = fits && (chroma[d] == luma[d] || chroma[d] == luma[d] - luma[d] / 2);
    if (!fits)
        return REFUSE(call, ASZ_ERR_SHAPE,
                      "frame.u %p must have the height and the width of frame.y %p, or half of "
                      "either, rounded up",
                      SHAPE(u->view), SHAPE(y->view));
    return asz_check_shape(call, u + 1, 4, chroma);
}

static void plan_plane(asz_plane *plane, const asz_tensor *t, const asz_tensor *y) {
    plane->data = t->data;
    plane->batch = byte_stride(t, 0);
    for (int a = 0; a < 2; a++) {
        plane->axis[a] = byte_stride(t, 3 - a);
        plane->halved[a] = t->shape[3 - a] != y->shape[3 - a];
    }
}

asz_status asz_begin_frame_call(asz_call *call, const char *name, const asz_context *ctx,
                                asz_operand *operands, int count, const asz_yuv *frame,
                                asz_tensor *rgb, asz_frame_plan *plan) {
    if (!frame) {
        TRY(asz_begin_call(call, name, ctx, operands, 0));
        return REFUSE(call, ASZ_ERR_ARGUMENT, "frame is NULL");
    }
    asz_operand *const y = &operands[1], *const u = &operands[count - CHROMA_OPERANDS];
    *y = (asz_operand)OPERAND("frame.y", &frame->y, ROLE_INPUT, DTYPE_BIT(ASZ_U8));
    u[0] = (asz_operand)OPERAND("frame.u", &frame->u, ROLE_INPUT, DTYPE_BIT(ASZ_U8));
    u[1] = (asz_operand)OPERAND("frame.v", &frame->v, ROLE_INPUT, DTYPE_BIT(ASZ_U8));
    TRY(asz_begin_call(call, name, ctx, operands, count));
    TRY(check_option(call, "colors", (int)frame->colors, ASZ_YUV_BT709_FULL));
    TRY(check_reserved(call, "frame's", frame->reserved));
    TRY(check_shapes(call, y, u));

    *rgb = frame->y;
    rgb->shape[1] = 3;
    rgb->stride[1] = 0;
    y->view = rgb;
    if (y->extent.count == 0)
        return ASZ_OK;
    plan_plane(&plan->plane[PLANE_Y], &frame->y, &frame->y);
    plan_plane(&plan->plane[PLANE_U], &frame->u, &frame->y);
    plan_plane(&plan->plane[PLANE_V], &frame->v, &frame->y);
    plan->colours = matrices[frame->colors];
    plan->size[0] = frame->y.shape[3];
    plan->size[1] = frame->y.shape[2];
    return ASZ_OK;
}
