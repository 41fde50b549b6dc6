/* A sign reader for a microcontroller: cut the sign out of a camera's frame, turn it into a short
 * descriptor by an int8 layer, and find the nearest known one. All memory is static, and nothing
 * here is a double.
 *
 *     ./build.sh example-firmware target=arm-none-eabi dtypes=f32,u8 CFLAGS=-Os */
#include <stdio.h>
#include <string.h>

#include <anysize/anysize.h>

enum { WIDTH = 160, HEIGHT = 120, SIDE = 12, PATCH = 3 * SIDE * SIDE, FEATURES = 16, SIGNS = 4 };

static uint8_t frame[HEIGHT * 3 / 2][WIDTH]; /* NV12 */
static uint8_t patch[PATCH], descriptor[FEATURES], prototypes[SIGNS][FEATURES];
static int8_t weight[FEATURES][PATCH];
static asz_error error;
static const asz_context context = {.error = &error};

/* `pose` takes a pixel of the patch to one of the frame. */
static asz_status describe(uint8_t *result, const float pose[2][3]) {
    const asz_yuv camera = asz_yuv_frame(frame, ASZ_YUV_NV12, HEIGHT, WIDTH, 0);
    const asz_tensor transform = ASZ_TENSOR(pose, ASZ_F32, 1, 2, 3),
                     picture = ASZ_TENSOR(patch, ASZ_U8, 1, 3, SIDE, SIDE);
    const asz_status status = asz_warp_yuv(&context, &picture, &camera, &transform,
                                           &(asz_sample_options){.coordinates = ASZ_COORDS_PIXELS});
    if (status != ASZ_OK)
        return status;

    /* The sums are scaled by 2^30 / 2^31 * 2^-8. A least level of output_zero is a ReLU. */
    static const int32_t scaling[] = {1 << 30, -8};
    const asz_tensor x = ASZ_TENSOR(patch, ASZ_U8, PATCH),
                     layer = ASZ_TENSOR(weight, ASZ_I8, FEATURES, PATCH),
                     multiplier = ASZ_TENSOR(&scaling[0], ASZ_I32, 1),
                     shift = ASZ_TENSOR(&scaling[1], ASZ_I32, 1),
                     out = ASZ_TENSOR(result, ASZ_U8, FEATURES);
    const asz_quantized_options options = {.input_zero = 128,
                                           .output_zero = 16,
                                           .least = 16,
                                           .most = 255,
                                           .multiplier = &multiplier,
                                           .shift = &shift};
    return asz_linear_quantized(&context, &out, &x, &layer, NULL, &options);
}

static asz_status recognise(int64_t *sign, const float pose[2][3]) {
    float distance;
    const asz_tensor query = ASZ_TENSOR(descriptor, ASZ_U8, 1, FEATURES),
                     known = ASZ_TENSOR(prototypes, ASZ_U8, SIGNS, FEATURES),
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
        weight[i / PATCH][i % PATCH] = (int8_t)noise();
    memset(frame, 128, sizeof frame); /* no colour */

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
