/* The right answers of the sampling calls, one for each element of an output, in row-major order.
 */
#ifndef ORACLE_SAMPLE_H
#define ORACLE_SAMPLE_H

#include <anysize/sample.h>

#include "oracle/elements.h"

/* `map` is a grid or, if it has three dimensions, a transform. With `of_frame`, samples are clamped
 * as colours. Transparent padding reads `out`. */
void oracle_sample(oracle_answer *answer, const asz_tensor *out, const asz_tensor *input,
                   const asz_tensor *map, const asz_sample_options *options, bool of_frame);

/* Both answers start as zeros, and either may be NULL. */
void oracle_sample_backward(oracle_answer *grad_input, oracle_answer *grad_grid,
                            const asz_tensor *grad_out, const asz_tensor *input,
                            const asz_tensor *grid, const asz_sample_options *options);

void oracle_affine_grid(oracle_answer *answer, const asz_tensor *grid, const asz_tensor *theta,
                        bool align_corners);

/* The answer starts as zeros. */
void oracle_affine_grid_backward(oracle_answer *grad_theta, const asz_tensor *grad_grid,
                                 bool align_corners);

#endif
