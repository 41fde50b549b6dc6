#ifndef KIT_STACK_H
#define KIT_STACK_H

#include <anysize/context.h>

/* Runs body on a painted stack, and returns how many bytes of it were used. */
int64_t kit_stack_used(void (*body)(void *), void *argument);

/* Runs body, and fails if it went deeper than the instruction set's budget. Sanitizers and the
 * AVX-512 stand-in inflate frames, so under them it only runs. */
void kit_run_within_stack(asz_isa isa, bool large, void (*body)(void *), void *argument);

/* In a kit_call: the operator, whose name the stack's depth is then noted under. */
extern const char *kit_calling;
#define CALLING(function) (kit_calling = #function, function)

/* For each operator and instruction set, the deepest call so far. */
void kit_print_depths(void);

#endif
