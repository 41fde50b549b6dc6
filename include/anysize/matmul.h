/* Matrix products and Linear. docs/matmul.md has more.
 *
 * Tensors are f32, f64, f16 or bf16, all alike; with 16-bit factors, a forward call's out, c and
 * bias may each be f32. In a forward call, a b or a weight of 16 bits also goes with f32 in all
 * the rest. Any size may be 0, and a sum over nothing is 0. */
#ifndef ANYSIZE_MATMUL_H
#define ANYSIZE_MATMUL_H

#include <anysize/context.h>
#include <anysize/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ReLU keeps NaN. GELU is the erf form. */
typedef enum ASZ_ENUM asz_activation {
    ASZ_ACT_NONE,
    ASZ_ACT_RELU,
    ASZ_ACT_GELU,
    ASZ_ACT_SILU
} asz_activation;

/* All zero: no activation. */
typedef struct asz_linear_options {
    asz_activation activation;
} asz_linear_options;

/* For asz_linear_quantized. An f32 out needs `scale`, and an 8-bit one either that, or `multiplier`
 * and `shift`. Each of those is [N] or [1]. */
typedef struct asz_quantized_options {
    int32_t input_zero, output_zero;
    int32_t least, most;                  /* bounds on an 8-bit out; both 0: those of its dtype */
    const asz_tensor *scale;              /* f32, as ONNX has it */
    const asz_tensor *multiplier, *shift; /* i32, as TFLite and CMSIS-NN have them */
    int64_t reserved[4];
} asz_quantized_options;

/* out [..., M, N] = a [..., M, K] @ b [..., K, N]; the leading dimensions broadcast. An a of i8 or
 * u8 and a b of i8 give i32, exactly, saturating at the end. */
ASZ_OPERATOR asz_status asz_matmul(const asz_context *ctx, const asz_tensor *out,
                                   const asz_tensor *a, const asz_tensor *b);

/* out = alpha * (a @ b) + beta * c. c broadcasts to out, and may be the same view. beta = 0 never
 * reads c, which may then be NULL; alpha = 0 never reads a or b. K = 0 gives beta * c. */
ASZ_OPERATOR asz_status asz_addmm(const asz_context *ctx, const asz_tensor *out, double alpha,
                                  const asz_tensor *a, const asz_tensor *b, double beta,
                                  const asz_tensor *c);

/* The same for a [M, K], x [K] and out [M]. */
ASZ_OPERATOR asz_status asz_addmv(const asz_context *ctx, const asz_tensor *out, double alpha,
                                  const asz_tensor *a, const asz_tensor *x, double beta,
                                  const asz_tensor *c);

/* out [..., N] = activation(x [..., K] @ transpose(weight [N, K]) + bias [N]). bias may be NULL. */
ASZ_OPERATOR asz_status asz_linear(const asz_context *ctx, const asz_tensor *out,
                                   const asz_tensor *x, const asz_tensor *weight,
                                   const asz_tensor *bias, const asz_linear_options *options);

/* Linear on x [..., K] of i8 or u8, weight [N, K] of i8, and bias [N] of i32, which may be NULL.
 * The sum of (x - input_zero) * weight and the bias is exact, and saturates to i32. out is that sum
 * as i32, or scaled as f32, i8 or u8. Every instruction set and the GPU give the same bits. */
ASZ_OPERATOR asz_status asz_linear_quantized(const asz_context *ctx, const asz_tensor *out,
                                             const asz_tensor *x, const asz_tensor *weight,
                                             const asz_tensor *bias,
                                             const asz_quantized_options *options);

/* The gradients of asz_linear, from the gradient before its activation; each may be NULL. An empty
 * batch gives zeros. */
ASZ_OPERATOR asz_status asz_linear_backward(const asz_context *ctx, const asz_tensor *grad_x,
                                            const asz_tensor *grad_weight,
                                            const asz_tensor *grad_bias, const asz_tensor *grad_out,
                                            const asz_tensor *x, const asz_tensor *weight);

#ifdef __cplusplus
}
#endif

#endif
