/* Lenses and YUV, straight from their definitions. */
#ifndef ORACLE_CAMERA_H
#define ORACLE_CAMERA_H

#include <anysize/camera.h>

#include "oracle/elements.h"

/* What f32 arithmetic on a frame's samples may err by, in levels. */
#define ORACLE_COLOUR_BOUND 2e-3L

void oracle_lens_grid(oracle_answer *answer, const asz_tensor *grid, const asz_lens *lens);

/* Writes the frame's image to rgb [N, 3, H, W], not clamped. */
void oracle_write_rgb(const asz_tensor *rgb, const asz_yuv *frame);

/* A sample of that image, held between 0 and `white`. */
oracle_answer oracle_clamp_colour(oracle_answer sample, long double white);

#endif
