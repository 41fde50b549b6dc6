/* What the examples share: a context that explains refusals, and repeatable random numbers. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdio.h>
#include <stdlib.h>

#include <anysize/anysize.h>

static asz_error error;
static const asz_context context = {.error = &error};

static inline void must(asz_status status) {
    if (status != ASZ_OK) {
        puts(error.message);
        exit(1);
    }
}

static inline float uniform(float low, float high) {
    static uint32_t state = 1;
    state = state * 1664525U + 1013904223U;
    return low + (high - low) * (float)(state >> 9) * 0x1p-23F;
}

#endif
