/* asz_matmul, asz_addmm and asz_addmv. */
#include "matmul/product.h"

static asz_status check_matrices(const asz_call *call, const asz_operand *operands) {
    const asz_operand *a = &operands[FORWARD_A], *b = &operands[FORWARD_B];
    int64_t shape[ASZ_MAX_DIMS];
    int leading;
    TRY(asz_check_together(call, a, b, 2, shape, &leading));
    TRY(asz_check_depths(call, a, a->view->ndim - 1, b, b->view->ndim - 2));
    shape[leading] = a->view->shape[a->view->ndim - 2];
    shape[leading + 1] = b->view->shape[b->view->ndim - 1];
    return asz_check_shape(call, &operands[FORWARD_OUT], leading + 2, shape);
}

static asz_status check_matrix_and_vector(const asz_call *call, const asz_operand *operands) {
    const asz_operand *a = &operands[FORWARD_A], *x = &operands[FORWARD_B];
    TRY(asz_check_rank(call, a, 2, 2));
    TRY(asz_check_rank(call, x, 1, 1));
    TRY(asz_check_depths(call, a, 1, x, 0));
    return asz_check_shape(call, &operands[FORWARD_OUT], 1, a->view->shape);
}

/* Out of line, so that the kernels find the stack free of its operands. */
static NOINLINE asz_status check_call(asz_call *call, const char *name, bool by_vector,
                                      const asz_context *ctx, const asz_tensor *out,
                                      const asz_tensor *a, const asz_tensor *b, double beta,
                                      const asz_tensor *c) {
    asz_operand operands[FORWARD_OPERANDS] = {
        OPERAND("out", out, ROLE_OUTPUT, DTYPES_FLOAT),
        OPERAND("a", a, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND(by_vector ? "x" : "b", b, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("c", c, ROLE_OPTIONAL | ROLE_IN_PLACE, DTYPES_FLOAT),
    };
    TRY(asz_begin_call(call, name, ctx, operands, FORWARD_OPERANDS));
    if (!c && beta != 0)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "c is NULL but beta is not 0");
    TRY(asz_check_product_dtypes(call, operands));
    TRY(by_vector ? check_matrix_and_vector(call, operands) : check_matrices(call, operands));
    TRY(asz_check_broadcast(call, &operands[FORWARD_C], &operands[FORWARD_OUT]));
    return asz_check_overlap(call, operands, FORWARD_OPERANDS);
}

static void plan_matrices(asz_product *product, const asz_tensor *out, const asz_tensor *a,
                          const asz_tensor *b, const asz_tensor *c) {
    asz_plan_product(product, out, a, matrix_of(b, b->ndim - 2, b->ndim - 1), c);
    /* b follows all of the batch but its last dimension, which is a's rows. */
    product->batch.ndim--;
    asz_loop_bind(&product->batch, PRODUCT_B, b, product->depth > 0 ? b->ndim - 2 : 0);
    product->batch.ndim++;
}

static NOINLINE asz_status check_bytes(asz_call *call, const asz_context *ctx,
                                       const asz_tensor *out, const asz_tensor *a,
                                       const asz_tensor *b) {
    asz_operand operands[] = {
        OPERAND("out", out, ROLE_OUTPUT | ROLE_UNCONVERTED, DTYPE_BIT(ASZ_I32)),
        OPERAND("a", a, ROLE_UNCONVERTED, DTYPES_BYTE),
        OPERAND("b", b, ROLE_UNCONVERTED, DTYPE_BIT(ASZ_I8)),
    };
    TRY(asz_begin_call(call, "matmul", ctx, operands, COUNT_OF(operands)));
    TRY(check_matrices(call, operands));
    return asz_check_overlap(call, operands, COUNT_OF(operands));
}

static NOINLINE asz_status multiply_bytes(const asz_context *ctx, const asz_tensor *out,
                                          const asz_tensor *a, const asz_tensor *b) {
    asz_call call;
    TRY(check_bytes(&call, ctx, out, a, b));
    if (is_empty(out))
        return ASZ_OK;
    asz_quantized_plan plan;
    plan_matrices(&plan.product, out, a, b, NULL);
    plan.by = (asz_quantization){0};
    return asz_run_quantized(&call, &plan);
}

static asz_status multiply(const char *name, bool by_vector, const asz_context *ctx,
                           const asz_tensor *out, double alpha, const asz_tensor *a,
                           const asz_tensor *b, double beta, const asz_tensor *c) {
    asz_call call;
    TRY(check_call(&call, name, by_vector, ctx, out, a, b, beta, c));
    if (is_empty(out))
        return ASZ_OK;

    asz_product product;
    if (by_vector) {
        asz_plan_product(&product, out, b, matrix_of(a, 1, 0), c);
    } else {
        plan_matrices(&product, out, a, b, c);
    }
    product.alpha = alpha;
    product.beta = beta;
    return asz_run_product(&call, &product);
}

asz_status asz_matmul(const asz_context *ctx, const asz_tensor *out, const asz_tensor *a,
                      const asz_tensor *b) {
    if (a && (a->dtype == ASZ_U8 || a->dtype == ASZ_I8))
        return multiply_bytes(ctx, out, a, b);
    return multiply("matmul", false, ctx, out, 1, a, b, 0, NULL);
}

asz_status asz_addmm(const asz_context *ctx, const asz_tensor *out, double alpha,
                     const asz_tensor *a, const asz_tensor *b, double beta, const asz_tensor *c) {
    return multiply("addmm", false, ctx, out, alpha, a, b, beta, c);
}

asz_status asz_addmv(const asz_context *ctx, const asz_tensor *out, double alpha,
                     const asz_tensor *a, const asz_tensor *x, double beta, const asz_tensor *c) {
    return multiply("addmv", true, ctx, out, alpha, a, x, beta, c);
}
