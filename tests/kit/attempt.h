/* Leaving a test from the middle. Part of plain_runner.c. */
#ifndef KIT_ATTEMPT_H
#define KIT_ATTEMPT_H

/* kit_attempt returns 0 if its body does, and else what was given to kit_abandon. */
#ifdef __wasi__

#include "kit/wasi/stack_pointer.h"

/* It has no setjmp, so wasi/run.mjs throws and catches. */
#define OF_THE_HOST(name) __attribute__((import_module("kit"), import_name(name)))
OF_THE_HOST("attempt") int kit_attempt_on_host(void (*body)(void));
OF_THE_HOST("abandon") _Noreturn void kit_abandon(int outcome);

static int kit_attempt(void (*body)(void)) {
    char *const top = kit_stack_pointer();
    const int outcome = kit_attempt_on_host(body);
    kit_set_stack_pointer(top);
    return outcome;
}

#else

#include <setjmp.h>

static jmp_buf attempt_start;
static int attempt_outcome;

static _Noreturn void kit_abandon(int outcome) {
    attempt_outcome = outcome;
    longjmp(attempt_start, 1);
}

static int kit_attempt(void (*body)(void)) {
    if (setjmp(attempt_start))
        return attempt_outcome;
    body();
    return 0;
}

#endif
#endif
