/* A sign reader for a microcontroller: cut the sign out of a camera frame, turn it into a short
 * descriptor, and find the nearest known one. All memory is static, and nothing here is a double.
 *
 *     ./build.sh example-firmware target=arm-none-eabi dtypes=f32,u8 CFLAGS=-Os */
#include <stdio.h>

#include <anysize/anysize.h>

enum { WIDTH = 160, HEIGHT = 120, SIDE = 12, PATCH = SIDE * SIDE, FEATURES = 16, SIGNS = 4 };

static uint8_t frame[HEIGHT][WIDTH];
static float patch[PATCH], weight[FEATURES][PATCH], bias[FEATURES], descriptor[FEATURES],
    prototypes[SIGNS][FEATURES];
static asz_error error;
static const asz_context context = {.error = &error};

/* `pose` takes a pixel of the patch to one of the frame. */
static asz_status describe(float *result, const float pose[2][3]) {
    static const float brightness = 1.0F / 255;
    const asz_tensor camera = asz_image(frame, ASZ_U8, HEIGHT, WIDTH, 1, 0),
                     transform = ASZ_TENSOR(pose, ASZ_F32, 1, 2, 3),
                     scale = ASZ_TENSOR(&brightness, ASZ_F32, 1),
                     picture = ASZ_TENSOR(patch, ASZ_F32, 1, 1, SIDE, SIDE);
    const asz_status status =
        asz_warp(&context, &picture, &camera, &transform,
                 &(asz_sample_options){.coordinates = ASZ_COORDS_PIXELS, .scale = &scale});
    if (status != ASZ_OK)
        return status;
    const asz_tensor x = ASZ_TENSOR(patch, ASZ_F32, PATCH),
                     layer = ASZ_TENSOR(weight, ASZ_F32, FEATURES, PATCH),
                     offsets = ASZ_TENSOR(bias, ASZ_F32, FEATURES),
                     out = ASZ_TENSOR(result, ASZ_F32, FEATURES);
    return asz_linear(&context, &out, &x, &layer, &offsets, &(asz_linear_options){ASZ_ACT_RELU});
}

static asz_status recognise(int64_t *sign, const float pose[2][3]) {
    float distance;
    const asz_tensor query = ASZ_TENSOR(descriptor, ASZ_F32, 1, FEATURES),
                     known = ASZ_TENSOR(prototypes, ASZ_F32, SIGNS, FEATURES),
                     how_far = ASZ_TENSOR(&distance, ASZ_F32, 1, 1),
                     which = ASZ_TENSOR(sign, ASZ_I64, 1, 1);
    const asz_status status = describe(descriptor, pose);
    return status == ASZ_OK ? asz_knn(&context, &how_far, &which, &query, &known, NULL) : status;
}

/* ---- In place of a camera, and of a trained layer ---- */

static int noise(void) {
    static uint32_t state = 1;
    state = state * 1664525U + 1013904223U;
    return (int)(state >> 27) - 16;
}

/* A sign is a pattern of 3 x 3 cells. */
static void photograph(int sign, const float pose[2][3]) {
    static const int patterns[SIGNS] = {0272, 0525, 0707, 0467};
    const float area = pose[0][0] * pose[1][1] - pose[0][1] * pose[1][0];
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const float right = (float)x - pose[0][2], down = (float)y - pose[1][2];
            const float u = (pose[1][1] * right - pose[0][1] * down) / area + 0.5F,
                        v = (pose[0][0] * down - pose[1][0] * right) / area + 0.5F;
            const bool bright = u >= 0 && u < SIDE && v >= 0 && v < SIDE &&
                                patterns[sign] >> ((int)v / 4 * 3 + (int)u / 4) & 1;
            frame[y][x] = (uint8_t)((bright ? 200 : 40) + noise());
        }
    }
}

int main(void) {
    static const float upright[2][3] = {{6, 0, 40}, {0, 6, 20}},
                       tilted[2][3] = {{3.6F, -1.8F, 90}, {1.5F, 4, 30}};
    for (int i = 0; i < FEATURES * PATCH; i++)
        weight[i / PATCH][i % PATCH] = (float)noise() / 100;
    for (int i = 0; i < FEATURES; i++)
        bias[i] = 0.5F;

    asz_status status = ASZ_OK;
    for (int sign = 0; sign < SIGNS && status == ASZ_OK; sign++) {
        photograph(sign, upright);
        status = describe(prototypes[sign], upright);
    }
    int right = 0;
    for (int sign = 0; sign < SIGNS && status == ASZ_OK; sign++) {
        int64_t seen = -1;
        photograph(sign, tilted);
        status = recognise(&seen, tilted);
        right += seen == sign;
    }
    puts(status != ASZ_OK ? error.message
         : right == SIGNS ? "all signs were read"
                          : "a sign was misread");
    return right != SIGNS;
}
