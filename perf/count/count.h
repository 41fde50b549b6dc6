/* The workloads whose instructions are counted. A program is main.c, and one side's way to do each.
 * All sides read the same arrays, and write theirs. */
#ifndef PERF_COUNT_H
#define PERF_COUNT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    REMAP_GREY,
    REMAP_RGB,
    REMAP_F32,
    WARP_RGB,
    PATCH_F32,
    PATCH_U8,
    LINEAR_ROW,
    LINEAR_CUBE,
    PRODUCT,
    MATRIX_VECTOR,
    KNN_F32,
    KNN_BITS,
    CDIST_3D,
    SELECT,
    SHRINK_RGB,
    SHRINK_GREY,
    AREA_RGB,
    ENLARGE_RGB,
    NV12_TO_RGB,
    NV12_TO_F32,
    LINEAR_ROW_I8,
    LINEAR_I8,
    WORKLOADS
} workload;

enum {
    HEIGHT = 120,
    WIDTH = 160,
    SMALL_HEIGHT = 48,
    SMALL_WIDTH = 72,
    SIDE = 64, /* of a patch, and of a small matrix */
    WIDE_LAYER = 256,
    CUBE = 128,
    QUERIES = 200,
    POINTS = 500,
    DESCRIPTOR = 64,
    DESCRIPTOR_BYTES = 32,
    NEIGHBOURS = 2,
    ROOM = QUERIES * POINTS
};

/* Noise: from 0 to 1, any byte, and 0 or 1. */
extern float first[ROOM], second[ROOM];
extern uint8_t first_bytes[ROOM], second_bytes[ROOM], mask[ROOM];

/* Noise about mid-grey, which as YUV is within the gamut. */
extern uint8_t grey_frame[ROOM / 2];

/* In pixels: a lens's grid for each size of image, and a turn of 10 degrees. */
extern float lens[HEIGHT][WIDTH][2], patch_lens[SIDE][SIDE][2], turn[2][3];

extern float results[ROOM];
extern uint8_t result_bytes[ROOM];

/* Does the workload once, and returns 0. If this side has no way to, it returns ABSENT. */
int run(workload which);
enum { ABSENT = 100 };

#ifdef __cplusplus
}
#endif
#endif
