#include "camera.h"

#include <math.h>

#include "picture.h"

/* A ray at r half diagonals from the axis lands at r / (1 + BARREL r^2). That is the pinhole's k4.
 */
#define BARREL 0.22

/* Where in the scene each of the camera's pixels looks, which undoes that formula. */
static asz_tensor lines_of_sight(const asz_lens *lens, int64_t height, int64_t width) {
    const double focus = lens->camera[0], centre_x = lens->camera[2], centre_y = lens->camera[5];
    float *const points = allocate(2 * height * width, sizeof(float));
    for (int64_t i = 0; i < height * width; i++) {
        const int64_t row = i / width;
        const double x = (double)(i % width) - centre_x, y = (double)row - centre_y,
                     stretch = 2 / (1 + sqrt(1 - 4 * BARREL * (x * x + y * y) / (focus * focus)));
        points[2 * i] = (float)(centre_x + x * stretch);
        points[2 * i + 1] = (float)(centre_y + y * stretch);
    }
    return ASZ_TENSOR(points, ASZ_F32, 1, height, width, 2);
}

/* In BT.601. Each plane is a mix of R, G and B, which is then shrunk to the plane's size. */
static void encode(const asz_yuv *frame, const asz_tensor *rgb) {
    static const float weights[3][3] = {{0.2568F, 0.5041F, 0.0979F},
                                        {-0.1482F, -0.291F, 0.4392F},
                                        {0.4392F, -0.3678F, -0.0714F}},
                       offsets[] = {16, 128, 128};
    const int64_t height = rgb->shape[2], width = rgb->shape[3];
    float *const mixed = allocate(height * width, sizeof(float));
    const asz_tensor pixels = ASZ_TENSOR(rgb->data, ASZ_F32, height * width, 3),
                     column = ASZ_TENSOR(mixed, ASZ_F32, height * width, 1),
                     plane = ASZ_TENSOR(mixed, ASZ_F32, 1, 1, height, width),
                     *const planes[] = {&frame->y, &frame->u, &frame->v};
    for (int p = 0; p < 3; p++) {
        const asz_tensor weight = ASZ_TENSOR(weights[p], ASZ_F32, 1, 3),
                         offset = ASZ_TENSOR(&offsets[p], ASZ_F32, 1);
        check(asz_linear(&reporting, &column, &pixels, &weight, &offset, NULL));
        check(asz_resize(&reporting, planes[p], &plane,
                         &(asz_resize_options){.filter = ASZ_FILTER_AREA}));
    }
}

shot photograph(const asz_tensor *scene) {
    const asz_box size = asz_letterbox(scene->shape[2], scene->shape[3], 720, 1280);
    const int64_t height = size.height, width = size.width;
    const double focus = hypot((double)height, (double)width) / 2;
    const shot taken = {
        asz_yuv_frame(allocate((height + 1) * (width + 1), 2), ASZ_YUV_NV12, height, width, 0),
        {.camera = {focus, 0, (double)(width - 1) / 2, 0, focus, (double)(height - 1) / 2, 0, 0, 1},
         .distortion = {[5] = BARREL}}};
    const asz_tensor fitted = new_picture(ASZ_U8, height, width),
                     bent = new_picture(ASZ_F32, height, width),
                     sight = lines_of_sight(&taken.lens, height, width);
    check(asz_resize(&reporting, &fitted, scene, &(asz_resize_options){.antialias = true}));
    check(asz_grid_sample(&reporting, &bent, &fitted, &sight,
                          &(asz_sample_options){.coordinates = ASZ_COORDS_PIXELS}));
    encode(&taken.frame, &bent);
    return taken;
}
