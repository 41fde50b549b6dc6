/* Runs the tests in one process, without Criterion. An argument picks the names that contain it. */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include "kit/paths.h"
#include "kit/tensors.h"
#include "kit/test.h"

enum { PASSED, FAILED, SKIPPED };

static kit_test *first, **last = &first;
static const kit_test *running;
static jmp_buf ended;

void kit_register(kit_test *test) {
    *last = test;
    last = &test->next;
}

void kit_end_failed(const char *report) {
    printf("FAILED %s\n%s\n", running->name, report);
    longjmp(ended, FAILED);
}

void kit_skip(const char *reason) {
    printf("skipped %s: %s\n", running->name, reason);
    longjmp(ended, SKIPPED);
}

static int run_current(void) {
    switch (setjmp(ended)) {
    case 0:
        kit_describe("%s", running->name);
        running->body();
        return PASSED;
    case SKIPPED:
        return SKIPPED;
    default:
        return FAILED;
    }
}

int main(int argc, char **argv) {
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    kit_print_paths();
    int outcomes[3] = {0};
    for (running = first; running; running = running->next) {
        if (argc < 2 || strstr(running->name, argv[1]))
            outcomes[run_current()]++;
        kit_release();
    }
    printf("%d passed, %d failed, %d skipped\n", outcomes[PASSED], outcomes[FAILED],
           outcomes[SKIPPED]);
    return outcomes[FAILED] > 0 || outcomes[PASSED] == 0;
}
