/* Photographs a picture through a barrel lens, as NV12. One call then restores and letterboxes it.
 * usage: demo RESULT.png [PICTURE] */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "camera.h"
#include "picture.h"

enum { SIDE = 640, GAP = 8, GREY = 114 };

/* Aims the lens at the letterbox of a square, and returns that part of it. */
static asz_tensor fit_into(const asz_tensor *square, shot *taken) {
    const int64_t height = taken->frame.y.shape[2], width = taken->frame.y.shape[3];
    const asz_box box = asz_letterbox(height, width, SIDE, SIDE);
    double *const projection = taken->lens.projection;
    projection[0] = taken->lens.camera[0] * (double)box.width / (double)width;
    projection[4] = taken->lens.camera[4] * (double)box.height / (double)height;
    projection[2] = (double)(box.width - 1) / 2;
    projection[5] = (double)(box.height - 1) / 2;
    projection[8] = 1;
    const asz_tensor rows = asz_slice(square, 2, box.top, box.top + box.height, 1);
    return asz_slice(&rows, 3, box.left, box.left + box.width, 1);
}

static double now(void) {
    struct timespec t;
    (void)timespec_get(&t, TIME_UTC);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* The best of a few runs, in milliseconds. */
static double restore(asz_isa isa, const asz_tensor *out, const shot *taken) {
    const asz_context context = {.error = reporting.error, .isa = isa};
    double best = INFINITY;
    for (int run = 0; run < 5; run++) {
        const double start = now();
        check(asz_undistort_yuv(&context, out, &taken->frame, &taken->lens, NULL));
        best = fmin(best, now() - start);
    }
    return 1e3 * best;
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3)
        fail("usage", "demo RESULT.png [PICTURE]");
    if (argc == 3 && !argv[2][0])
        fail("image=", "names no file");
    const asz_tensor scene = argc == 3 ? read_picture(argv[2]) : draw_chart();
    shot taken = photograph(&scene);

    const asz_tensor pair = new_picture(ASZ_U8, SIDE, 2 * SIDE + GAP),
                     left = asz_slice(&pair, 3, 0, SIDE, 1),
                     right = asz_slice(&pair, 3, SIDE + GAP, 2 * SIDE + GAP, 1);
    memset(pair.data, GREY, (size_t)asz_numel(&pair));
    const asz_tensor before = fit_into(&left, &taken), after = fit_into(&right, &taken);
    check(asz_resize_yuv(&reporting, &before, &taken.frame,
                         &(asz_resize_options){.antialias = true}));
    const double scalar = restore(ASZ_ISA_SCALAR, &after, &taken),
                 best = restore(ASZ_ISA_BEST, &after, &taken);
    write_picture(argv[1], &pair);

    printf(
        "Photographed %s as NV12 of %lldx%lld, then undistorted and letterboxed it to %dx%d RGB\n",
        argc == 3 ? argv[2] : "the test chart", (long long)taken.frame.y.shape[3],
        (long long)taken.frame.y.shape[2], SIDE, SIDE);
    printf("%s: %.3f ms on one thread, %.1f times as fast as scalar (%.3f ms)\n",
           asz_isa_name(asz_isa_best()), best, scalar / best, scalar);
    printf("Before and after: %s\n", argv[1]);
    return 0;
}
