/* asz_copy as a kit case. */
#ifndef TESTS_COPY_CALLS_H
#define TESTS_COPY_CALLS_H

#include "kit/paths.h"

/* The arguments are two tensors: dst, then src. */
asz_status call_copy(const asz_context *ctx, const void *arguments, int variant);

void check_copy(asz_tensor dst, asz_tensor src);

#endif
