/* The kit's hooks into Criterion, which supplies main. */
#include <stdlib.h>

#include <criterion/hooks.h>

#include "kit/paths.h"
#include "kit/test.h"

ReportHook(PRE_ALL)(struct criterion_test_set *tests) {
    (void)tests;
    kit_print_paths();
}

void kit_end_failed(const char *report) {
    cr_assert_fail("%s", report);
    abort();
}

void kit_skip(const char *reason) {
    cr_skip_test("%s", reason);
    abort();
}
