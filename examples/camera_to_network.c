/* One call takes a camera's NV12 frame to a network's input: undistorted, letterboxed, RGB,
 * normalised, planar and f16. No map, no temporary image, no heap. */
#include <math.h>
#include <stdio.h>

#include <anysize/anysize.h>

enum { HEIGHT = 480, WIDTH = 640, SIDE = 320 };

static uint8_t nv12[HEIGHT * 3 / 2][WIDTH];
static uint16_t network_input[3][SIDE][SIDE]; /* Its border stays zero. */

int main(void) {
    /* A ramp with no colour, so that the right answer is known between pixels too. */
    for (int i = 0; i < HEIGHT * 3 / 2 * WIDTH; i++)
        nv12[i / WIDTH][i % WIDTH] = (uint8_t)(i < HEIGHT * WIDTH ? 16 + (i % WIDTH + 1) / 3 : 128);
    const asz_yuv frame = asz_yuv_frame(nv12, ASZ_YUV_NV12, HEIGHT, WIDTH, 0);

    /* The calibration; and as the projection, the same camera at half the size. */
    const asz_lens lens = {.camera = {500, 0, 319.5, 0, 500, 239.5, 0, 0, 1},
                           .distortion = {-0.25},
                           .projection = {250, 0, 159.5, 0, 250, 119.5, 0, 0, 1}};
    const asz_box box = asz_letterbox(HEIGHT, WIDTH, SIDE, SIDE);
    const asz_tensor whole = ASZ_TENSOR(network_input, ASZ_F16, 1, 3, SIDE, SIDE),
                     picture = asz_slice(&whole, 2, box.top, box.top + box.height, 1);

    /* From -1 to 1. */
    static const float scales[] = {1 / 127.5F, 1 / 127.5F, 1 / 127.5F}, biases[] = {-1, -1, -1};
    const asz_tensor scale = ASZ_TENSOR(scales, ASZ_F32, 3), bias = ASZ_TENSOR(biases, ASZ_F32, 3);
    const asz_sample_options options = {.scale = &scale, .bias = &bias};

    /* Then read one pixel back as f32, through a view. */
    float got[3];
    const asz_tensor row = asz_slice(&picture, 2, 20, 21, 1), pixel = asz_slice(&row, 3, 10, 11, 1),
                     floats = ASZ_TENSOR(got, ASZ_F32, 1, 3, 1, 1);
    asz_error error;
    const asz_context context = {.error = &error};
    if (asz_undistort_yuv(&context, &picture, &frame, &lens, &options) ||
        asz_copy(&context, &floats, &pixel)) {
        puts(error.message);
        return 1;
    }

    const float x = (10 - 159.5F) / 250, y = (20 - 119.5F) / 250,
                column = 319.5F + 500 * x * (1 - 0.25F * (x * x + y * y)),
                wanted = column / 3 * 2 / 219 - 1;
    printf("green at (10, 20): %.3f, expected %.3f\n", (double)got[1], (double)wanted);
    return fabsf(got[1] - wanted) > 0.005F;
}
