#include "fuzz/fuzz.h"
#include "matmul/calls.h"

const char *const fuzzed_tests[] = {"matmul/products", "matmul/linear_backward", NULL};

BEFORE(check_product, const product *given, const oracle_answer *answer) {
    product p = *given;
    FUZZ_TENSORS(1, &p.out, &p.a, &p.b, fuzz_own(&p.c));
    fuzz_number(&p.beta);
    if (p.form == LINEAR)
        FUZZ_ENUM(p.activation);
    if (fuzz_is_accepted(call_product, &p))
        __real_check_product(&p, answer);
}

BEFORE(check_linear_backward, const linear_gradients *given) {
    linear_gradients g = *given;
    FUZZ_TENSORS(3, fuzz_own(&g.grad_x), fuzz_own(&g.grad_weight), fuzz_own(&g.grad_bias),
                 &g.grad_out, &g.x, &g.weight);
    if (fuzz_is_accepted(call_linear_backward, &g))
        __real_check_linear_backward(&g);
}
