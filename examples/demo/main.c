/* Takes the barrel distortion out of a picture, straight from its decoded pixels.
 * usage: demo RESULT.png [PICTURE] */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "picture.h"

static const float distortion = 0.18F;

/* For each pixel of the result, where the lens put it: the division model, in half diagonals. */
static asz_tensor lens_grid(int64_t height, int64_t width) {
    float *const points = allocate(2 * height * width, sizeof(float));
    const float centre_x = (float)(width - 1) / 2, centre_y = (float)(height - 1) / 2;
    const float unit = hypotf((float)width, (float)height) / 2;
    for (int64_t i = 0; i < height * width; i++) {
        const int64_t row = i / width;
        const float x = (float)(i % width) - centre_x, y = (float)row - centre_y;
        const float shrink = 1 / (1 + distortion * (x * x + y * y) / (unit * unit));
        points[2 * i] = centre_x + x * shrink;
        points[2 * i + 1] = centre_y + y * shrink;
    }
    return ASZ_TENSOR(points, ASZ_F32, 1, height, width, 2);
}

static double now(void) {
    struct timespec t;
    (void)timespec_get(&t, TIME_UTC);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* The best of a few runs, in milliseconds. */
static double undistort(asz_isa isa, const asz_tensor *after, const asz_tensor *before,
                        const asz_tensor *grid) {
    asz_error error;
    const asz_context context = {.error = &error, .isa = isa};
    const asz_sample_options options = {.padding = ASZ_PAD_BORDER,
                                        .coordinates = ASZ_COORDS_PIXELS};
    double best = INFINITY;
    for (int run = 0; run < 5; run++) {
        const double start = now();
        if (asz_grid_sample(&context, after, before, grid, &options) != ASZ_OK)
            fail("anysize", error.message);
        best = fmin(best, now() - start);
    }
    return 1e3 * best;
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3)
        fail("usage", "demo RESULT.png [PICTURE]");
    if (argc == 3 && !argv[2][0])
        fail("image=", "names no file");
    const asz_tensor before = argc == 3 ? read_picture(argv[2]) : draw_chart(distortion);
    const asz_tensor grid = lens_grid(before.shape[2], before.shape[3]);
    asz_tensor after = before;
    after.data = allocate(asz_numel(&before), asz_dtype_size(before.dtype));

    const double scalar = undistort(ASZ_ISA_SCALAR, &after, &before, &grid);
    const double best = undistort(ASZ_ISA_BEST, &after, &before, &grid);
    write_pair(argv[1], &before, &after);

    printf("Undistorted %s: %lldx%lld, %lld channel(s) of %d bits\n",
           argc == 3 ? argv[2] : "the test chart", (long long)before.shape[3],
           (long long)before.shape[2], (long long)before.shape[1],
           8 * asz_dtype_size(before.dtype));
    printf("%s: %.3f ms on one thread, %.1f times as fast as scalar (%.3f ms)\n",
           asz_isa_name(asz_isa_best()), best, scalar / best, scalar);
    printf("Before and after: %s\n", argv[1]);
    return 0;
}
