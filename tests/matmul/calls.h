/* The product calls as kit cases. */
#ifndef TESTS_MATMUL_CALLS_H
#define TESTS_MATMUL_CALLS_H

#include "kit/paths.h"

typedef struct {
    enum { ADDMM, ADDMV, LINEAR } form;
    asz_tensor out, a, b; /* b is x for addmv, and the weight for linear */
    const asz_tensor *c;
    double alpha, beta;
    asz_activation activation;
    bool with_blas;
} product;

asz_status call_product(const asz_context *ctx, const void *arguments, int variant);

/* Against the answer, or the oracle's if that is NULL. */
void check_product(const product *p, const oracle_answer *answer);

typedef struct {
    const asz_tensor *grad_x, *grad_weight, *grad_bias;
    asz_tensor grad_out, x, weight;
    bool with_blas;
} linear_gradients;

asz_status call_linear_backward(const asz_context *ctx, const void *arguments, int variant);
void check_linear_backward(const linear_gradients *g);

typedef struct {
    bool is_matmul; /* then `weight` is its b */
    asz_tensor out, x, weight;
    const asz_tensor *bias;
    asz_quantized_options options;
} quantized;

asz_status call_quantized(const asz_context *ctx, const void *arguments, int variant);
void check_quantized(const quantized *q, const oracle_answer *answer);

#endif
