/* A Cortex-M has no guard pages and no threads. The tests' own memory is the C library's heap. */
#include "kit/system.h"

#include <stdlib.h>

size_t kit_page_size(void) { return 64; }
char *kit_reserve(size_t bytes) { return aligned_alloc(kit_page_size(), bytes); }
void kit_open(char *pages, size_t bytes) { (void)pages, (void)bytes; }

void kit_unreserve(char *pages, size_t bytes) {
    (void)bytes;
    free(pages);
}

/* The C library's fault handler prints the registers, and exits. */
void kit_report_crashes(const char *description, const char *const *path) {
    (void)description, (void)path;
}

#ifdef __thumb__
#define UNUSED __attribute__((unused))
__attribute__((naked)) void kit_run_on_stack(UNUSED void *stack, UNUSED size_t bytes,
                                             UNUSED void (*body)(void *), UNUSED void *argument) {
    __asm__("push {r4, lr}\n"
            "mov r4, sp\n"
            "add r0, r0, r1\n"
            "mov sp, r0\n"
            "mov r0, r3\n"
            "blx r2\n"
            "mov sp, r4\n"
            "pop {r4, pc}");
}
#endif

void kit_run_together(int count, void (*body)(void *), void *argument) {
    for (int i = 0; i < count; i++)
        body(argument);
}
