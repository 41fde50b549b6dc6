#include "matmul/linear.h"

/* Out of line, so that the kernels find the stack free of its operands. */
static NOINLINE asz_status check_call(asz_call *call, const asz_context *ctx, const asz_tensor *out,
                                      const asz_tensor *x, const asz_tensor *weight,
                                      const asz_tensor *bias, asz_activation activation) {
    asz_operand operands[FORWARD_OPERANDS] = {
        OPERAND("out", out, ROLE_OUTPUT, DTYPES_FLOAT),
        OPERAND("x", x, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("weight", weight, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("bias", bias, ROLE_OPTIONAL, DTYPES_FLOAT),
    };
    TRY(asz_begin_call(call, "linear", ctx, operands, FORWARD_OPERANDS));
    TRY(check_option(call, "activation", (int)activation, ASZ_ACT_SILU));
    TRY(asz_check_product_dtypes(call, operands));
    TRY(check_linear_shapes(call, operands));
    return asz_check_overlap(call, operands, FORWARD_OPERANDS);
}

asz_status asz_linear(const asz_context *ctx, const asz_tensor *out, const asz_tensor *x,
                      const asz_tensor *weight, const asz_tensor *bias,
                      const asz_linear_options *options) {
    const asz_activation activation = options ? options->activation : ASZ_ACT_NONE;
    asz_call call;
    TRY(check_call(&call, ctx, out, x, weight, bias, activation));
    if (is_empty(out))
        return ASZ_OK;

    asz_product product;
    asz_plan_product(&product, out, x, matrix_of(weight, 1, 0), bias);
    product.activation = activation;
    return asz_run_product(&call, &product);
}
