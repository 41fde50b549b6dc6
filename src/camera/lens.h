/* The plan of a lens, which is one more source of a sampler's positions. */
#ifndef ASZ_CAMERA_LENS_H
#define ASZ_CAMERA_LENS_H

#include <anysize/camera.h>

#include "sample/plan.h"

/* The places of a lens's numbers. */
enum {
    /* clang-format off */
    LENS_K1, LENS_K2, LENS_P1, LENS_P2, LENS_K3, LENS_K4, LENS_K5, LENS_K6, /* as a pinhole has them */
    LENS_S1, LENS_S2, LENS_S3, LENS_S4,
    LENS_FX, LENS_FY, LENS_CX, LENS_CY,
    /* clang-format on */
    LENS_RAY,                 /* a 3x3 matrix, from an output pixel to its ray */
    LENS_TILT = LENS_RAY + 9, /* another, for the sensor's tilt */
    LENS_NUMBERS = LENS_TILT + 9
};

typedef struct asz_lens_plan {
    asz_number number[LENS_NUMBERS];
    /* Which terms it has. Without `turned`, every ray has W = 1. */
    bool fisheye, turned, rational, prism, tilted;
} asz_lens_plan;

/* Checks a lens, and plans it in f64. */
asz_status asz_plan_lens(const asz_call *call, asz_lens_plan *plan, const asz_lens *lens);

/* Makes it the source of these points, in their arithmetic. */
void asz_look_through(asz_points *points, asz_call *call, asz_lens_plan *lens);

DECLARE_KERNEL(asz_lens_fn, asz_lens_row);

#endif
