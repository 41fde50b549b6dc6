/* asz_resize as a kit case. */
#ifndef TESTS_RESIZE_CALLS_H
#define TESTS_RESIZE_CALLS_H

#include "kit/paths.h"

typedef struct {
    asz_tensor out, input;
    asz_resize_options options;
} resizing;

asz_status call_resize(const asz_context *ctx, const void *arguments, int variant);

/* With no answer, the oracle's. */
void check_resize(const resizing *r, const oracle_answer *answer);

asz_resize_options any_resize_options(void);

#endif
