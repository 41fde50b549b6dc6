#include "camera/calls.h"
#include "fuzz/fuzz.h"

const char *const fuzzed_tests[] = {"camera/conversions",    "camera/resizings",
                                    "camera/long_resizings", "camera/samplings",
                                    "camera/lens_grids",     NULL};

BEFORE(check_camera, const camera_call *given, const oracle_answer *answer) {
    camera_call c = *given;
    /* A lens's positions are as precise as promised only on the output that it was made for. */
    if (c.which != LENS_GRID) {
        const bool has_map = c.which == GRID_SAMPLE_YUV || c.which == WARP_YUV;
        FUZZ_TENSORS(1, c.which == UNDISTORT_YUV ? NULL : &c.out, &c.frame.y, &c.frame.u,
                     &c.frame.v, has_map ? &c.map : NULL);
        FUZZ_ENUM(c.frame.colors);
        FUZZ_ENUM(c.sampling.interpolation);
        FUZZ_ENUM(c.resizing.filter);
    }
    if (fuzz_is_accepted(call_camera, &c))
        __real_check_camera(&c, answer);
}
