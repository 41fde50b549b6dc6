/* Deformable attention and RoI align, by their definitions. Positions are rounded as the manual
 * says, and all else is exact. */
#ifndef ORACLE_DETECTION_H
#define ORACLE_DETECTION_H

#include <anysize/detection.h>

#include "oracle/elements.h"

/* Any may be NULL. The gradients need grad_out. */
typedef struct {
    oracle_answer *out, *grad_value, *grad_locations, *grad_weights;
} oracle_attention_answers;

void oracle_attention(oracle_attention_answers answers, const asz_tensor *grad_out,
                      const asz_tensor *value, const asz_tensor *locations,
                      const asz_tensor *weights, const asz_level *levels, int level_count);

/* The answer for `bins`; or backward for `image`, from them. */
void oracle_roi_align(oracle_answer *answer, bool backward, const asz_tensor *bins,
                      const asz_tensor *image, const asz_tensor *boxes, const asz_tensor *images,
                      const asz_roi_options *options);

#endif
