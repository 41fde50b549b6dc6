/* asz_resize, straight from its definition. */
#ifndef ORACLE_RESIZE_H
#define ORACLE_RESIZE_H

#include <anysize/resize.h>

#include "oracle/elements.h"

/* For sizes whose products fit in 62 bits. */
asz_box oracle_letterbox(int64_t height, int64_t width, int64_t out_height, int64_t out_width);

/* From u8 to u8, a result is within a level of the exact one, with its rounding. */
#define ORACLE_FIXED_POINT_BOUND 0.499L

/* With `of_frame`, samples are clamped as colours. */
void oracle_resize(oracle_answer *answer, const asz_tensor *out, const asz_tensor *input,
                   const asz_resize_options *options, bool of_frame);

#endif
