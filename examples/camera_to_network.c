/* One call takes an interleaved u8 camera frame with padded rows to a network's input: cropped,
 * turned upright, resized, normalised, planar and f16. No grid, no temporary image, no heap. */
#include <math.h>
#include <stdio.h>

#include <anysize/anysize.h>

enum { HEIGHT = 480, WIDTH = 640, ROW_BYTES = 2048, SIDE = 224 };

static uint8_t frame[HEIGHT][ROW_BYTES];
static uint16_t network_input[3][SIDE][SIDE];

/* The scene is a ramp in each channel, so the right answer is known between pixels too. */
static float scene(float x, float y, int channel) {
    return channel == 0 ? x / 3 : channel == 1 ? y / 2 : (x + y) / 5;
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < 3; c++)
                frame[y][3 * x + c] = (uint8_t)lrintf(scene((float)x, (float)y, c));

    /* (pixel / 255 - mean) / deviation, as a scale and a bias. */
    static const float mean[3] = {0.485F, 0.456F, 0.406F}, deviation[3] = {0.229F, 0.224F, 0.225F};
    float scales[3], biases[3];
    for (int c = 0; c < 3; c++) {
        scales[c] = 1 / (255 * deviation[c]);
        biases[c] = -mean[c] / deviation[c];
    }

    /* From a pixel of the input to one of the frame: the camera is mounted 5 degrees off. */
    const float zoom = 1.75F, cosine = zoom * cosf(0.0873F), sine = zoom * sinf(0.0873F);
    const float to_frame[2][3] = {{cosine, -sine, 140}, {sine, cosine, 28}};

    const asz_tensor image = asz_image(frame, ASZ_U8, HEIGHT, WIDTH, 3, ROW_BYTES);
    const asz_tensor out = ASZ_TENSOR(network_input, ASZ_F16, 1, 3, SIDE, SIDE);
    const asz_tensor transform = ASZ_TENSOR(to_frame, ASZ_F32, 1, 2, 3);
    const asz_tensor scale = ASZ_TENSOR(scales, ASZ_F32, 3), bias = ASZ_TENSOR(biases, ASZ_F32, 3);
    const asz_sample_options options = {
        .coordinates = ASZ_COORDS_PIXELS, .scale = &scale, .bias = &bias};
    asz_error error;
    const asz_context context = {.error = &error};

    /* Then read one pixel back as f32, through a view. */
    float got[3];
    const asz_tensor row = asz_slice(&out, 2, 50, 51, 1), pixel = asz_slice(&row, 3, 100, 101, 1);
    const asz_tensor floats = ASZ_TENSOR(got, ASZ_F32, 1, 3, 1, 1);
    if (asz_warp(&context, &out, &image, &transform, &options) ||
        asz_copy(&context, &floats, &pixel)) {
        puts(error.message);
        return 1;
    }

    bool right = true;
    for (int c = 0; c < 3; c++) {
        const float seen = scene(100 * cosine - 50 * sine + 140, 100 * sine + 50 * cosine + 28, c);
        const float wanted = seen * scales[c] + biases[c];
        printf("channel %d at (100, 50): %7.3f, expected %7.3f\n", c, (double)got[c],
               (double)wanted);
        right = right && fabsf(got[c] - wanted) < 0.01F;
    }
    return !right;
}
