/* libFuzzer's entry. An input is: which test; the bytes that decide the damage; and the case's own.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"
#include "fuzz/runner.h"
#include "kit/tensors.h"
#include "kit/test.h"

enum { DAMAGE_BYTES = 48 };

static kit_test *tests[16];
static size_t test_count;
static const uint8_t *damage;
long fuzz_accepted, fuzz_refused;

void kit_register(kit_test *test) {
    for (int i = 0; fuzzed_tests[i]; i++)
        if (strcmp(fuzzed_tests[i], test->name) == 0)
            tests[test_count++] = test;
}

void kit_end_failed(const char *report) {
    (void)fprintf(stderr, "FAILED\n%s\n", report);
    abort();
}

void kit_skip(const char *reason) { kit_end_failed(reason); }

void fuzz_begin_damage(void) { kit_feed(damage, DAMAGE_BYTES); }

static void report_counts(void) {
    printf("%ld calls agreed with the oracle, and %ld were refused\n", fuzz_accepted, fuzz_refused);
    (void)fflush(stdout);
}

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    REQUIRE(test_count > 0 && !fuzzed_tests[test_count], "a fuzzed test does not exist");
    return atexit(report_counts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size <= DAMAGE_BYTES)
        return 0;
    const kit_test *test = tests[data[0] % test_count];
    damage = data + 1;
    kit_feed(damage + DAMAGE_BYTES, size - 1 - DAMAGE_BYTES);
    kit_describe("%s", test->name);
    test->body();
    kit_release();
    return 0;
}
