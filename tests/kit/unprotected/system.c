/* All of system.h but its stack, for a machine with no guard pages and no threads. The tests' own
 * memory is the C library's heap. */
#include "kit/system.h"

#include <stdlib.h>

size_t kit_page_size(void) { return 64; }
char *kit_reserve(size_t bytes) { return aligned_alloc(kit_page_size(), bytes); }
void kit_open(char *pages, size_t bytes) { (void)pages, (void)bytes; }

void kit_unreserve(char *pages, size_t bytes) {
    (void)bytes;
    free(pages);
}

/* The C library's fault handler, or the host, says what happened. */
void kit_report_crashes(const char *description, const char *const *path) {
    (void)description, (void)path;
}

void kit_run_together(int count, void (*body)(void *), void *argument) {
    for (int i = 0; i < count; i++)
        body(argument);
}
