#include "matmul/linear.h"

asz_status asz_linear(const asz_context *ctx, const asz_tensor *out, const asz_tensor *x,
                      const asz_tensor *weight, const asz_tensor *bias,
                      const asz_linear_options *options) {
    const asz_activation activation = options ? options->activation : ASZ_ACT_NONE;
    asz_operand operands[FORWARD_OPERANDS] = {
        OPERAND("out", out, ROLE_OUTPUT, DTYPES_FLOAT),
        OPERAND("x", x, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("weight", weight, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("bias", bias, ROLE_OPTIONAL, DTYPES_FLOAT),
    };
    asz_call call;
    TRY(asz_begin_call(&call, "linear", ctx, operands, FORWARD_OPERANDS));
    TRY(check_option(&call, "activation", (int)activation, ASZ_ACT_SILU));
    TRY(asz_check_product_dtypes(&call, operands));
    TRY(check_linear_shapes(&call, operands));
    TRY(asz_check_overlap(&call, operands, FORWARD_OPERANDS));
    if (operands[FORWARD_OUT].extent.count == 0)
        return ASZ_OK;

    asz_product product;
    asz_plan_product(&product, out, x, matrix_of(weight, 1, 0), bias);
    product.activation = activation;
    asz_run_product(&call, &product);
    return ASZ_OK;
}
