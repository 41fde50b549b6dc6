/* What the kit needs of its surroundings. Each system has it in a folder of its own. */
#ifndef KIT_SYSTEM_H
#define KIT_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

size_t kit_page_size(void);

/* Address space, or NULL if there is not enough. Where memory can be protected, it is inaccessible
 * until it is opened. */
char *kit_reserve(size_t bytes);
void kit_open(char *pages, size_t bytes);
void kit_unreserve(char *pages, size_t bytes);

/* Has a crash print these two, as they are by then. */
void kit_report_crashes(const char *description, const char *const *path);

/* Runs body on a stack that ends at `stack + bytes`. */
void kit_run_on_stack(void *stack, size_t bytes, void (*body)(void *), void *argument);

/* Runs body(argument) on `count` threads at once, or without threads in turn. */
void kit_run_together(int count, void (*body)(void *), void *argument);

#endif
