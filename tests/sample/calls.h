/* The sampling calls as kit cases, each on 32-bit and on 64-bit lanes. */
#ifndef TESTS_SAMPLE_CALLS_H
#define TESTS_SAMPLE_CALLS_H

#include "kit/paths.h"

typedef struct {
    asz_tensor out; /* or grad_out */
    asz_tensor input;
    asz_tensor map; /* a grid or, with three dimensions, a transform */
    asz_sample_options options;
    const asz_tensor *grad_input, *grad_grid;
} sampling;

asz_status call_forward(const asz_context *ctx, const void *arguments, int variant);
asz_status call_backward(const asz_context *ctx, const void *arguments, int variant);

/* These check against the answers given, and against the oracle's where those are NULL. */
void check_forward(const sampling *s, const oracle_answer *answer);
void check_backward(const sampling *s, const oracle_answer *grad_input,
                    const oracle_answer *grad_grid);

typedef struct {
    asz_tensor grid, theta;
    bool align_corners;
    bool backward; /* grid is grad_grid, and theta its result */
} affine;

asz_status call_affine(const asz_context *ctx, const void *arguments, int variant);
void check_affine(const affine *a);

/* Every interpolation, padding and align_corners, by number. */
enum { MODES = 3 * 4 * 2 };
asz_sample_options mode_numbered(int number);
asz_sample_options any_sample_options(void); /* but transparent */

/* A mild turn, scale and shift; in pixels if the options say so. */
void fill_transform(const sampling *s);

/* Fills the grid of s with positions in and around the image, in the coordinates of its options:
 * smooth or scattered, on whole and half pixels, and some that are not finite. With `huge`, also
 * finite ones that are too far for reflection and wrap to be exact. */
void fill_grid(const sampling *s, bool huge);

/* Sets one element in so many to NaN or an infinity. */
void punch_holes(const asz_tensor *image, int one_in);

#endif
