/* A fuzz target steers one of a family's generated tests with its input. The linker sends the
 * test's last step, its check, to the target, which first damages the arguments. The call must then
 * either refuse and write nothing, or pass the check against the oracle. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "kit/paths.h"
#include "kit/random.h"

/* Each target lists its tests, then NULL. */
extern const char *const fuzzed_tests[];

/* Declares the check as the linker renames it, and starts the definition of its replacement. */
#define BEFORE(check, ...)            \
    void __real_##check(__VA_ARGS__); \
    void __wrap_##check(__VA_ARGS__); \
    void __wrap_##check(__VA_ARGS__)

/* A copy that may be damaged; NULL stays NULL. */
asz_tensor *fuzz_own(const asz_tensor **optional);

/* May change the rank, sizes, strides, dtype, device or data of some. The first `outputs` are
 * written by the call, and any may be NULL. */
void fuzz_tensors(int outputs, int count, asz_tensor *const *tensors);
#define FUZZ_TENSORS(outputs, ...) \
    fuzz_tensors(outputs, COUNT_OF(((asz_tensor *[]){__VA_ARGS__})), (asz_tensor *[]){__VA_ARGS__})

/* These may change an option, or some elements of a sound tensor to any bits. */
#define FUZZ_ENUM(option) ((option) = kit_one_in(12) ? (int)kit_between(-1, 6) : (int)(option))
void fuzz_number(double *option);
void fuzz_values(const asz_tensor *t);

/* Makes the call once. A refusal must explain itself and write nothing. */
bool fuzz_is_accepted(kit_call *call, const void *arguments);

#endif
