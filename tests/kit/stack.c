#include "kit/stack.h"

#include <string.h>
#include <ucontext.h>

#include "core/config.h"
#include "kit/test.h"

enum { STACK_BYTES = 256 * 1024, PAINT = 0xa7, STEP = 512 };

static _Alignas(64) unsigned char stack[STACK_BYTES];
static void (*pending_body)(void *);
static void *pending_argument;

static void enter(void) { pending_body(pending_argument); }

int64_t kit_stack_used(void (*body)(void *), void *argument) {
    static size_t clean;
    memset(stack + clean, PAINT, STACK_BYTES - clean);
    pending_body = body;
    pending_argument = argument;

    static ucontext_t caller, callee;
    CHECK(getcontext(&callee) == 0);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    callee.uc_link = &caller;
    makecontext(&callee, enter, 0);
    CHECK(swapcontext(&caller, &callee) == 0);

    clean = 0;
    while (stack[0] == PAINT && memcmp(stack, stack + clean, STEP) == 0 &&
           clean + STEP + STEP < STACK_BYTES)
        clean += STEP;
    while (clean < STACK_BYTES && stack[clean] == PAINT)
        clean++;
    return (int64_t)(STACK_BYTES - clean);
}

static bool has_true_frames(asz_isa isa) {
#if defined(KIT_SANITIZED)
    return isa == ASZ_ISA_BEST;
#elif defined(ASZ_AVX512_STAND_IN)
    return isa != ASZ_ISA_AVX512;
#else
    return isa != ASZ_ISA_BEST;
#endif
}

void kit_run_within_stack(asz_isa isa, bool large, void (*body)(void *), void *argument) {
    if (!has_true_frames(isa)) {
        body(argument);
        return;
    }
    const int64_t used = kit_stack_used(body, argument);
    const int64_t budget = INT64_C(1024) * (isa == ASZ_ISA_SCALAR       ? 4
                                            : large && !ASZ_SMALL_STACK ? 96
                                                                        : 16);
    REQUIRE(used <= budget && budget <= asz_stack_bytes(isa),
            "the call used %lld bytes of stack, of %lld", (long long)used, (long long)budget);
}
