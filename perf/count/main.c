/* usage: PROGRAM                    lists the workloads, each after its elements and their unit
 *        PROGRAM WORKLOAD TIMES     does that one, by its number, and prints the sum of its results
 */
#include <stdio.h>
#include <stdlib.h>

#include "count.h"

static const struct {
    const char *name, *unit;
    long elements;
} workloads[WORKLOADS] = {
    [REMAP_GREY] = {"remap 120x160, u8 grey", "pixel", 1L * HEIGHT *WIDTH},
    [REMAP_RGB] = {"remap 120x160, u8 RGB", "pixel", 1L * HEIGHT *WIDTH},
    [REMAP_F32] = {"remap 120x160, f32", "pixel", 1L * HEIGHT *WIDTH},
    [WARP_RGB] = {"affine warp 120x160, u8 RGB", "pixel", 1L * HEIGHT *WIDTH},
    [PATCH_F32] = {"bilinear 64x64, f32", "pixel", 1L * SIDE *SIDE},
    [PATCH_U8] = {"bilinear 64x64, u8", "pixel", 1L * SIDE *SIDE},
    [LINEAR_ROW] = {"Linear 1x256x256", "term", 1L * WIDE_LAYER *WIDE_LAYER},
    [LINEAR_CUBE] = {"Linear 128x128x128", "term", 1L * CUBE *CUBE *CUBE},
    [PRODUCT] = {"product 64x64x64", "term", 1L * SIDE *SIDE *SIDE},
    [MATRIX_VECTOR] = {"64x64 times a vector", "term", 1L * SIDE *SIDE},
    [KNN_F32] = {"knn 200 in 500, k=2, 64 f32", "pair", 1L * QUERIES *POINTS},
    [KNN_BITS] = {"knn 200 in 500, k=2, 256 bits", "pair", 1L * QUERIES *POINTS},
    [CDIST_3D] = {"cdist 200x500x3", "pair", 1L * QUERIES *POINTS},
    [SELECT] = {"masked select, f32, half true", "element", ROOM},
    [SHRINK_RGB] = {"resize 120x160 to 48x72, u8 RGB", "pixel", 1L * SMALL_HEIGHT *SMALL_WIDTH},
    [SHRINK_GREY] = {"resize 120x160 to 48x72, u8 grey", "pixel", 1L * SMALL_HEIGHT *SMALL_WIDTH},
    [AREA_RGB] = {"resize 120x160 to 48x72, u8 RGB, area", "pixel", 1L * SMALL_HEIGHT *SMALL_WIDTH},
    [ENLARGE_RGB] = {"resize 48x72 to 120x160, u8 RGB", "pixel", 1L * HEIGHT *WIDTH},
    [NV12_TO_RGB] = {"NV12 120x160 to RGB", "pixel", 1L * HEIGHT *WIDTH},
    [NV12_TO_F32] = {"NV12 120x160 to f32 3x48x72", "pixel", 1L * SMALL_HEIGHT *SMALL_WIDTH},
    [LINEAR_ROW_I8] = {"Linear 1x384x128, i8", "term", 3L * CUBE *CUBE},
    [LINEAR_I8] = {"Linear 128x384x128, i8", "term", 3L * CUBE *CUBE *CUBE},
};

_Alignas(64) float first[ROOM], second[ROOM], results[ROOM];
_Alignas(64) uint8_t first_bytes[ROOM], second_bytes[ROOM], mask[ROOM], result_bytes[ROOM],
    grey_frame[ROOM / 2];
_Alignas(64) float lens[HEIGHT][WIDTH][2], patch_lens[SIDE][SIDE][2];
float turn[2][3] = {{0.9848F, -0.1736F, 11.54F}, {0.1736F, 0.9848F, -12.9F}};

static uint8_t random_byte(void) {
    static uint32_t state = 1;
    state = state * 1664525U + 1013904223U;
    return (uint8_t)(state >> 24);
}

/* p * (0.9 + 0.08 |p|^2), for p from -1 to 1 on both axes. */
static void fill_lens(float *grid, int height, int width) {
    const float middle_x = (float)(width - 1) / 2, middle_y = (float)(height - 1) / 2;
    for (int row = 0; row < height; row++) {
        for (int column = 0; column < width; column++) {
            const float x = (float)column / middle_x - 1, y = (float)row / middle_y - 1;
            const float bend = 0.9F + 0.08F * (x * x + y * y);
            *grid++ = (x * bend + 1) * middle_x;
            *grid++ = (y * bend + 1) * middle_y;
        }
    }
}

static void fill_inputs(void) {
    for (int i = 0; i < ROOM; i++) {
        first[i] = (float)(first_bytes[i] = random_byte()) / 256;
        second[i] = (float)(second_bytes[i] = random_byte()) / 256;
        grey_frame[i / 2] = (uint8_t)(96 + first_bytes[i] / 4);
        mask[i] = random_byte() & 1;
    }
    fill_lens(lens[0][0], HEIGHT, WIDTH);
    fill_lens(patch_lens[0][0], SIDE, SIDE);
}

/* Each result has a weight, so that the sum also tells of their order. */
static long long sum_of_results(void) {
    long long sum = 0;
    for (int i = 0; i < ROOM; i++)
        sum += (long long)(i % 7 + 1) * ((int32_t)(results[i] * 256) + result_bytes[i]);
    return sum;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        for (int w = 0; w < WORKLOADS; w++)
            printf("%ld %s %s\n", workloads[w].elements, workloads[w].unit, workloads[w].name);
        return 0;
    }
    fill_inputs();
    /* From the end, since a board's C library puts words of its own first. */
    const workload which = (workload)strtol(argv[argc - 2], NULL, 10);
    for (long left = strtol(argv[argc - 1], NULL, 10); left > 0; left--) {
        const int status = run(which);
        if (status)
            return status;
    }
    printf("%lld\n", sum_of_results());
    return 0;
}
