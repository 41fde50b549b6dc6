/* A Cortex-M's part, beside unprotected/. */
#include "kit/system.h"

#if defined(__ARM_ARCH_6M__) || defined(__ARM_ARCH_8M_BASE__)
/* These cannot load from an unaligned address, and the emulated processor must be told to refuse.
 */
__attribute__((constructor)) static void trap_unaligned_access(void) {
    enum { UNALIGN_TRP = 8 };
    *(volatile uint32_t *)0xe000ed14 |= UNALIGN_TRP;
}
#endif

#ifdef __ARM_ARCH_6M__
/* It has no atomic instructions either, and the tests have one thread here. These are the calls
 * that the compiler makes in their place. */
unsigned kit_fetch_add(unsigned *word, unsigned more) __asm__("__atomic_fetch_add_4");
unsigned kit_exchange_word(unsigned *word, unsigned value) __asm__("__atomic_exchange_4");
uint8_t kit_exchange_byte(uint8_t *byte, uint8_t value) __asm__("__atomic_exchange_1");

unsigned kit_fetch_add(unsigned *word, unsigned more) {
    return kit_exchange_word(word, *word + more);
}

unsigned kit_exchange_word(unsigned *word, unsigned value) {
    const unsigned before = *word;
    *word = value;
    return before;
}

uint8_t kit_exchange_byte(uint8_t *byte, uint8_t value) {
    const uint8_t before = *byte;
    *byte = value;
    return before;
}
#endif

#ifdef __thumb__
#define UNUSED __attribute__((unused))
__attribute__((naked)) void kit_run_on_stack(UNUSED void *stack, UNUSED size_t bytes,
                                             UNUSED void (*body)(void *), UNUSED void *argument) {
    __asm__("push {r4, lr}\n"
            "mov r4, sp\n"
            "add r0, r1\n"
            "mov sp, r0\n"
            "mov r0, r3\n"
            "blx r2\n"
            "mov sp, r4\n"
            "pop {r4, pc}");
}
#endif
