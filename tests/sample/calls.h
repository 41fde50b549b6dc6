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

/* These check against the answers given, and against the oracle's where those are NULL. */
void check_forward(const sampling *s, const oracle_answer *answer);
void check_backward(const sampling *s, const oracle_answer *grad_input,
                    const oracle_answer *grad_grid);

/* Every interpolation, padding and align_corners, by number. */
enum { MODES = 3 * 4 * 2 };
asz_sample_options mode_numbered(int number);

/* Fills the grid of s with positions in and around the image, in the coordinates of its options:
 * smooth or scattered, on whole and half pixels, and some that are not finite. With `huge`, also
 * finite ones that are too far for reflection and wrap to be exact. */
void fill_grid(const sampling *s, bool huge);

#endif
