/* The calls of camera.h as kit cases. */
#ifndef TESTS_CAMERA_CALLS_H
#define TESTS_CAMERA_CALLS_H

#include "kit/paths.h"

typedef enum {
    LENS_GRID,
    UNDISTORT,
    YUV_TO_RGB,
    RESIZE_YUV,
    GRID_SAMPLE_YUV,
    WARP_YUV,
    UNDISTORT_YUV
} camera_operator;

/* Each operator reads only what it takes. */
typedef struct {
    camera_operator which;
    asz_tensor out;
    asz_yuv frame;
    asz_tensor input, map;
    asz_lens lens;
    asz_sample_options sampling;
    asz_resize_options resizing;
} camera_call;

asz_status call_camera(const asz_context *ctx, const void *arguments, int variant);

/* With no answer, the oracle's. */
void check_camera(const camera_call *c, const oracle_answer *answer);

/* Random bytes, laid out by asz_yuv_frame. */
asz_yuv random_frame(asz_yuv_layout layout, int64_t height, int64_t width, int64_t padding);

#endif
