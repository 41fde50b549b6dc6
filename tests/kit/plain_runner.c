/* Runs the tests in one process, without Criterion. An argument NAME=VALUE sets the environment,
 * for machines without one; any other picks the names that contain it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kit/attempt.h"
#include "kit/paths.h"
#include "kit/tensors.h"
#include "kit/test.h"

enum { PASSED, FAILED, SKIPPED };

static kit_test *first, **last = &first;
static const kit_test *running;

void kit_register(kit_test *test) {
    *last = test;
    last = &test->next;
}

void kit_end_failed(const char *report) {
    printf("FAILED %s\n%s\n", running->name, report);
    kit_abandon(FAILED);
}

void kit_skip(const char *reason) {
    printf("skipped %s: %s\n", running->name, reason);
    kit_abandon(SKIPPED);
}

static void run_current(void) {
    kit_describe("%s", running->name);
    running->body();
}

int main(int argc, char **argv) {
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    const char *filter = "";
    for (int i = 1; i < argc; i++) {
        if (strchr(argv[i], '='))
            putenv(argv[i]);
        else
            filter = argv[i];
    }
    kit_print_paths();
    int outcomes[3] = {0};
    for (running = first; running; running = running->next) {
        if (strstr(running->name, filter))
            outcomes[kit_attempt(run_current)]++;
        kit_release();
    }
    if (getenv("ASZ_TEST_STACKS"))
        kit_print_depths();
    if (kit_left_out)
        printf("skipped %ld cases whose dtypes this build leaves out\n", kit_left_out);
    printf("%d passed, %d failed, %d skipped\n", outcomes[PASSED], outcomes[FAILED],
           outcomes[SKIPPED]);
    return outcomes[FAILED] > 0 || outcomes[PASSED] == 0;
}
