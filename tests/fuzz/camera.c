#include "camera/calls.h"
#include "fuzz/fuzz.h"

const char *const fuzzed_tests[] = {"camera/conversions",    "camera/resizings",
                                    "camera/long_resizings", "camera/samplings",
                                    "camera/lens_grids",     NULL};

BEFORE(check_camera, const camera_call *given, const oracle_answer *answer) {
    camera_call c = *given;
    const bool has_lens = c.which == LENS_GRID || c.which == UNDISTORT || c.which == UNDISTORT_YUV,
               has_frame = c.which >= YUV_TO_RGB,
               has_map = c.which == GRID_SAMPLE_YUV || c.which == WARP_YUV;
    /* A lens's positions are as precise as promised only on the output that it was made for. */
    FUZZ_TENSORS(1, has_lens ? NULL : &c.out, has_frame ? &c.frame.y : NULL,
                 has_frame ? &c.frame.u : NULL, has_frame ? &c.frame.v : NULL,
                 has_map ? &c.map : NULL);
    FUZZ_ENUM(c.frame.colors);
    FUZZ_ENUM(c.sampling.interpolation);
    FUZZ_ENUM(c.resizing.filter);
    if (fuzz_is_accepted(call_camera, &c))
        __real_check_camera(&c, answer);
}
