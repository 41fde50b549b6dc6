#include "fuzz/fuzz.h"
#include "matmul/calls.h"

const char *const fuzzed_tests[] = {"matmul/products", "matmul/linear_backward",
                                    "quantized/products", NULL};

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

BEFORE(check_quantized, const quantized *given, const oracle_answer *answer) {
    quantized q = *given;
    asz_quantized_options *options = &q.options;
    FUZZ_TENSORS(1, &q.out, &q.x, &q.weight, fuzz_own(&q.bias), fuzz_own(&options->scale),
                 fuzz_own(&options->multiplier), fuzz_own(&options->shift));
    options->input_zero += kit_one_in(12) && !q.is_matmul ? (int32_t)kit_between(-200, 200) : 0;
    options->least += kit_one_in(12) ? (int32_t)kit_between(-200, 200) : 0;
    fuzz_values(q.bias ? q.bias : &q.x);
    fuzz_values(options->scale ? options->scale : options->shift ? options->shift : &q.weight);
    if (fuzz_is_accepted(call_quantized, &q))
        __real_check_quantized(&q, answer);
}
