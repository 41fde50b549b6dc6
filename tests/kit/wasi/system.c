/* WebAssembly's part, beside unprotected/. The engine's own stack is out of sight. */
#include "kit/system.h"

#include "kit/wasi/stack_pointer.h"

void kit_run_on_stack(void *stack, size_t bytes, void (*body)(void *), void *argument) {
    char *const top = kit_stack_pointer();
    kit_set_stack_pointer((char *)stack + bytes);
    body(argument);
    kit_set_stack_pointer(top);
}
