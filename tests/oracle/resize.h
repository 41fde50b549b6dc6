/* asz_resize, straight from its definition. */
#ifndef ORACLE_RESIZE_H
#define ORACLE_RESIZE_H

#include <anysize/resize.h>

#include "oracle/elements.h"

/* For sizes whose products fit in 62 bits. */
asz_box oracle_letterbox(int64_t height, int64_t width, int64_t out_height, int64_t out_width);
void oracle_resize(oracle_answer *answer, const asz_tensor *out, const asz_tensor *input,
                   const asz_resize_options *options);

#endif
