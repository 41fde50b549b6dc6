/* A program's first call takes no more stack than its second: the dynamic linker, which saves all
 * vector registers to find a function of the C library, has nothing left to find by then. */
#include <stddef.h>
#include <ucontext.h>

#include <anysize/anysize.h>

enum { STACK_BYTES = 1 << 16, PAINT = 0xa7, SIDE = 40 };

static volatile unsigned char stack[STACK_BYTES];
static float points[SIDE * SIDE], distances[SIDE * SIDE];
static asz_status status;

static void call(void) {
    const asz_tensor x = ASZ_TENSOR(points, ASZ_F32, SIDE, SIDE),
                     out = ASZ_TENSOR(distances, ASZ_F32, SIDE, SIDE);
    const asz_context scalar = {.isa = ASZ_ISA_SCALAR};
    status = asz_copy(&scalar, &out, &x);
    status = status ? status : asz_cdist(&scalar, &out, &x, &x, NULL);
}

static size_t stack_of_call(void) {
    static ucontext_t caller, callee;
    for (size_t i = 0; i < STACK_BYTES; i++)
        stack[i] = PAINT;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = (void *)stack, .ss_size = STACK_BYTES};
    callee.uc_link = &caller;
    makecontext(&callee, call, 0);
    swapcontext(&caller, &callee);
    size_t clean = 0;
    while (stack[clean] == PAINT)
        clean++;
    return STACK_BYTES - clean;
}

int main(void) {
    const size_t first = stack_of_call(), second = stack_of_call();
    return status != ASZ_OK || first > second || (int64_t)first > asz_stack_bytes(ASZ_ISA_SCALAR);
}
