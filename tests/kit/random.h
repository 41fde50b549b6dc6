/* The seeded generator behind every generated case. */
#ifndef KIT_RANDOM_H
#define KIT_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <anysize/tensor.h>

#include "core/compiler.h"

void kit_seed(uint64_t seed);
uint64_t kit_bits(void);

/* For a fuzzer: each byte decides one draw, and kit_generate runs its body once. */
void kit_feed(const uint8_t *bytes, size_t count);
int64_t kit_between(int64_t least, int64_t most);
bool kit_one_in(int n);
double kit_uniform(double low, double high);

/* One of the listed integers or enum values. */
#define KIT_PICK(...) \
    ((const int[]){__VA_ARGS__}[kit_between(0, COUNT_OF(((const int[]){__VA_ARGS__})) - 1)])

/* A size up to `most` that favours 0, 1, and the neighbours of vector widths and tile sizes. */
int64_t kit_size(int64_t most);

/* A float dtype, most often f32. */
asz_dtype kit_any_float(void);

/* Runs `body` on `count` seeds, each named in a failure's report, and releases its tensors.
 * ASZ_TEST_SEED=n in the environment runs that seed alone, and ASZ_TEST_SCALE=x multiplies count.
 * If that leaves only some of the seeds, ASZ_TEST_SAMPLE=n chooses which. */
void kit_generate(int count, void (*body)(void));

#endif
