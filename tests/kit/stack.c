#include "kit/stack.h"

#include <stdio.h>
#include <string.h>

#include "core/isa_traits.h"
#include "kit/system.h"
#include "kit/test.h"

/* The scalar path's limit, as the manual states it. */
#ifdef _WIN64
enum { SCALAR_KIB = 5 };
#else
enum { SCALAR_KIB = 4 };
#endif

/* No more than is needed on a small machine, whose emulator must search it after every call. */
enum {
    STACK_BYTES = sizeof(void *) < 8 ? ASZ_STACK_SIMD_PRODUCTS + 8192 : 256 * 1024,
    PAINT = 0xa7,
    STEP = 512
};

static _Alignas(64) unsigned char stack[STACK_BYTES];
int64_t kit_stack_used(void (*body)(void *), void *argument) {
    static size_t clean;
    memset(stack + clean, PAINT, STACK_BYTES - clean);
    kit_run_on_stack(stack, STACK_BYTES, body, argument);
    clean = 0;
    while (stack[0] == PAINT && memcmp(stack, stack + clean, STEP) == 0 &&
           clean + STEP + STEP < STACK_BYTES)
        clean += STEP;
    while (clean < STACK_BYTES && stack[clean] == PAINT)
        clean++;
    return (int64_t)(STACK_BYTES - clean);
}

static bool has_true_frames(asz_isa isa) {
#if defined(KIT_SANITIZED) || defined(KIT_COVERAGE)
    return isa == ASZ_ISA_BEST;
#elif defined(ASZ_AVX512_STAND_IN)
    return isa != ASZ_ISA_AVX512;
#else
    return isa != ASZ_ISA_BEST;
#endif
}

const char *kit_calling;

static struct {
    const char *name;
    int64_t bytes[ISA_SLOTS];
} deepest[64];

static void note_depth(asz_isa isa, int64_t bytes) {
    int i = 0;
    while (deepest[i].name && strcmp(deepest[i].name, kit_calling) != 0)
        i++;
    REQUIRE(i + 1 < COUNT_OF(deepest), "there is no room for another operator's depths");
    deepest[i].name = kit_calling;
    deepest[i].bytes[isa] = bytes > deepest[i].bytes[isa] ? bytes : deepest[i].bytes[isa];
}

void kit_print_depths(void) {
    for (int i = 0; deepest[i].name; i++)
        for (asz_isa isa = ASZ_ISA_SCALAR; (int)isa < ISA_SLOTS; isa++)
            if (deepest[i].bytes[isa])
                printf("stack %s %s %ld\n", deepest[i].name, asz_isa_name(isa),
                       (long)deepest[i].bytes[isa]);
}

void kit_run_within_stack(asz_isa isa, bool large, void (*body)(void *), void *argument) {
    if (!has_true_frames(isa)) {
        body(argument);
        return;
    }
    const int64_t used = kit_stack_used(body, argument);
    note_depth(isa, used);
    const int64_t budget = INT64_C(1024) * (isa == ASZ_ISA_SCALAR       ? SCALAR_KIB
                                            : large && !ASZ_SMALL_STACK ? 96
                                                                        : 16);
    REQUIRE(used <= budget && budget <= asz_stack_bytes(isa),
            "the call used %lld bytes of stack, of %lld", (long long)used, (long long)budget);
}
