/* The plan of a YUV frame, which is one more way to fetch an image's taps. */
#ifndef ASZ_CAMERA_FRAME_H
#define ASZ_CAMERA_FRAME_H

#include <anysize/camera.h>

#include "sample/plan.h"

#define DTYPES_RGB (DTYPES_BYTE | DTYPE_BIT(ASZ_F32) | DTYPES_HALF)

enum { PLANE_Y, PLANE_U, PLANE_V, PLANES, CHROMA_OPERANDS = 2 };

/* Pixel i of an axis has sample i >> halved. A shared batch has stride 0. */
typedef struct asz_plane {
    const char *data;
    ptrdiff_t batch, axis[2];
    int halved[2];
} asz_plane;

/* With Y = (y - black) * luma_gain, U = u - 128 and V = v - 128: R = Y + red_v V, and so on. */
typedef struct asz_colour_matrix {
    float black, luma_gain, red_v, green_u, green_v, blue_u;
} asz_colour_matrix;

typedef struct asz_frame_plan {
    asz_plane plane[PLANES];
    asz_colour_matrix colours;
    int64_t size[2];
} asz_frame_plan;

/* asz_begin_call for a call whose second operand is a frame, which it also plans. It fills in the
 * last CHROMA_OPERANDS, and the second as `rgb`: a view with the shape of the frame's RGB image,
 * and the bytes of its y. */
asz_status asz_begin_frame_call(asz_call *call, const char *name, const asz_context *ctx,
                                asz_operand *operands, int count, const asz_yuv *frame,
                                asz_tensor *rgb, asz_frame_plan *plan);

/* Where the samples of pixel (x, y) of an image are. */
SHARED_INLINE const uint8_t *plane_at(const asz_plane *p, int64_t image, int64_t x, int64_t y) {
    return (const uint8_t *)p->data +
           (ptrdiff_t)(image * p->batch + (x >> p->halved[0]) * p->axis[0] +
                       (y >> p->halved[1]) * p->axis[1]);
}

/* Completes a plan whose image is a frame's `rgb`. */
void asz_sample_from_frame(asz_sample_plan *plan, const asz_frame_plan *frame);

/* The plan of asz_yuv_to_rgb. An item is a row, or two that share their chroma. */
typedef struct asz_convert_plan {
    asz_frame_plan frame;
    asz_field out;
    int64_t batch;
} asz_convert_plan;

SHARED_INLINE int64_t chroma_rows(const asz_frame_plan *frame) {
    return ((frame->size[1] - 1) >> frame->plane[PLANE_U].halved[1]) + 1;
}

typedef struct row_pair {
    int64_t image, y;
    int count;
} row_pair;

static inline row_pair row_pair_at(const asz_frame_plan *frame, int64_t item) {
    const int halved = frame->plane[PLANE_U].halved[1];
    const int64_t y = item % chroma_rows(frame) << halved;
    const row_pair rows = {item / chroma_rows(frame), y, 1 + (halved && y + 1 < frame->size[1])};
    return rows;
}

DECLARE_KERNEL(asz_range_fn, asz_sample_frame_runs);
DECLARE_KERNEL(asz_range_fn, asz_sample_frame_taps);
DECLARE_KERNEL(asz_range_fn, asz_convert_shorts);
DECLARE_KERNEL(asz_range_fn, asz_convert_reals);

extern const asz_route_table asz_frame_sample_routes, asz_convert_routes;

#endif
