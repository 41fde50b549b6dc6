#ifndef ORACLE_MATMUL_H
#define ORACLE_MATMUL_H

#include <anysize/matmul.h>

#include "oracle/elements.h"

/* activation(alpha * (a @ b) + beta * c), broadcast to out's shape. c may be NULL if beta is 0. */
void oracle_addmm(oracle_answer *answer, const asz_tensor *out, double alpha, const asz_tensor *a,
                  const asz_tensor *b, double beta, const asz_tensor *c, asz_activation activation);

/* Each answer starts as zeros, and may be NULL. */
void oracle_linear_backward(oracle_answer *grad_x, oracle_answer *grad_weight,
                            oracle_answer *grad_bias, const asz_tensor *grad_out,
                            const asz_tensor *x, const asz_tensor *weight);

/* Of a [..., M, K] and b [..., K, N]. */
void oracle_quantized(oracle_answer *answer, const asz_tensor *out, const asz_tensor *a,
                      const asz_tensor *b, const asz_tensor *bias,
                      const asz_quantized_options *options);

#endif
