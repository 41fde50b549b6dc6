#include "matmul/calls.h"

#include "kit/test.h"
#include "oracle/matmul.h"

static asz_context with_blas_if(bool wanted, const asz_context *ctx) {
    asz_context context = *ctx;
    context.blas = wanted ? asz_openblas() : NULL;
    return context;
}

asz_status call_product(const asz_context *ctx, const void *arguments, int variant) {
    const product *p = arguments;
    const asz_context context = with_blas_if(p->with_blas, ctx);
    (void)variant;
    if (p->form == LINEAR)
        return CALLING(asz_linear)(&context, PLACED(&p->out), PLACED(&p->a), PLACED(&p->b),
                                   PLACED(p->c),
                                   p->activation ? &(asz_linear_options){p->activation} : NULL);
    if (p->form == ADDMM && p->alpha == 1 && p->beta == 0 && !p->c)
        return CALLING(asz_matmul)(&context, PLACED(&p->out), PLACED(&p->a), PLACED(&p->b));
    return (p->form == ADDMV ? CALLING(asz_addmv) : CALLING(asz_addmm))(
        &context, PLACED(&p->out), p->alpha, PLACED(&p->a), PLACED(&p->b), p->beta, PLACED(p->c));
}

/* A vector as a matrix of one row. */
static asz_tensor as_row(asz_tensor t) {
    if (t.ndim == 1)
        t = (asz_tensor){t.data, t.dtype, t.device, 2, {1, t.shape[0]}, {0, t.stride[0]}};
    return t;
}

static asz_tensor turned(asz_tensor t) {
    return (asz_tensor){
        t.data, t.dtype, t.device, 2, {t.shape[1], t.shape[0]}, {t.stride[1], t.stride[0]}};
}

void check_product(const product *p, const oracle_answer *answer) {
    kit_describe_more("\n  form %d, alpha %g, beta %g, activation %d, blas %d", p->form, p->alpha,
                      p->beta, p->activation, p->with_blas);
    kit_describe_tensor("out", &p->out);
    kit_describe_tensor("a", &p->a);
    kit_describe_tensor("b", &p->b);
    kit_describe_tensor("c", p->c);
    if (!answer) {
        const asz_tensor out = as_row(p->out), left = as_row(p->form == ADDMV ? p->b : p->a);
        const asz_tensor right = p->form == ADDMM ? p->b : turned(p->form == ADDMV ? p->a : p->b);
        oracle_answer *computed = kit_blank_answer(&out);
        oracle_addmm(computed, &out, p->form == LINEAR ? 1 : p->alpha, &left, &right,
                     p->form == LINEAR ? p->c != NULL : p->beta, p->c, p->activation);
        answer = computed;
    }
    const kit_output output = {.view = &p->out,
                               .answer = answer,
                               .read_too = p->c && p->c->data == p->out.data,
                               .varies = true};
    kit_check(
        &(kit_case){call_product, p, 1, {output}, .large_stack = true, .foreign = p->with_blas});
}

asz_status call_linear_backward(const asz_context *ctx, const void *arguments, int variant) {
    const linear_gradients *g = arguments;
    const asz_context context = with_blas_if(g->with_blas, ctx);
    (void)variant;
    return CALLING(asz_linear_backward)(&context, PLACED(g->grad_x), PLACED(g->grad_weight),
                                        PLACED(g->grad_bias), PLACED(&g->grad_out), PLACED(&g->x),
                                        PLACED(&g->weight));
}

void check_linear_backward(const linear_gradients *g) {
    kit_describe_tensor("grad_out", &g->grad_out);
    kit_describe_tensor("x", &g->x);
    kit_describe_tensor("weight", &g->weight);
    oracle_answer *of_x = kit_blank_answer(g->grad_x),
                  *of_weight = kit_blank_answer(g->grad_weight),
                  *of_bias = kit_blank_answer(g->grad_bias);
    oracle_linear_backward(of_x, of_weight, of_bias, &g->grad_out, &g->x, &g->weight);
    kit_check(&(kit_case){call_linear_backward,
                          g,
                          1,
                          {{g->grad_x, of_x}, {g->grad_weight, of_weight}, {g->grad_bias, of_bias}},
                          .large_stack = true,
                          .foreign = g->with_blas});
}

asz_status call_quantized(const asz_context *ctx, const void *arguments, int variant) {
    const quantized *q = arguments;
    (void)variant;
    if (q->is_matmul)
        return CALLING(asz_matmul)(ctx, PLACED(&q->out), PLACED(&q->x), PLACED(&q->weight));
    asz_quantized_options options = q->options;
    options.scale = PLACED(options.scale);
    options.multiplier = PLACED(options.multiplier);
    options.shift = PLACED(options.shift);
    return CALLING(asz_linear_quantized)(ctx, PLACED(&q->out), PLACED(&q->x), PLACED(&q->weight),
                                         PLACED(q->bias), &options);
}

void check_quantized(const quantized *q, const oracle_answer *answer) {
    kit_describe_more("\n  matmul %d, zeros %d and %d", q->is_matmul, (int)q->options.input_zero,
                      (int)q->options.output_zero);
    kit_describe_tensor("out", &q->out);
    kit_describe_tensor("x", &q->x);
    kit_describe_tensor("weight", &q->weight);
    kit_describe_tensor("scale", q->options.scale);
    oracle_answer *computed = kit_blank_answer(&q->out);
    const asz_tensor out = as_row(q->out), x = as_row(q->x),
                     b = q->is_matmul ? q->weight : turned(q->weight);
    if (!answer)
        oracle_quantized(computed, &out, &x, &b, q->bias, &q->options);
    kit_check(&(kit_case){
        call_quantized, q, 1, {{&q->out, answer ? answer : computed}}, .large_stack = true});
}
