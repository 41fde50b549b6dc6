/* asz_linear_backward: three products. */
#include "core/zero.h"
#include "matmul/linear.h"

enum { GRAD_X = FORWARD_OPERANDS, GRAD_WEIGHT, BACKWARD_OPERANDS };

static asz_matrix ones(const asz_call *call, bool f64) {
    static const float one_f32 = 1;
    static const double one_f64 = 1;
    const void *one = gpu_of(call) ? gpu_of(call)->one[f64]
                      : f64        ? (const void *)&one_f64
                                   : &one_f32;
    return (asz_matrix){(char *)one, f64 ? ASZ_F64 : ASZ_F32, 0, 0};
}

/* out = transpose(a) @ b, summed over all the leading dimensions of a [..., M] and b [..., N].
 * Without an a, a column of ones takes its place, and out has no M. */
static asz_status sum_over_batch(const asz_call *call, asz_product *p, const asz_tensor *out,
                                 const asz_tensor *a, const asz_tensor *b) {
    const int last = b->ndim - 1;
    asz_plan_product(p, out, out, matrix_of(b, -1, last), NULL);
    if (a) {
        p->a = matrix_of(a, -1, -1);
        p->batch.dim[0].stride[PRODUCT_A] = byte_stride(a, last);
    } else {
        p->a = ones(call, b->dtype == ASZ_F64);
    }

    asz_loop_init(&p->segments, last, b->shape);
    asz_loop_bind(&p->segments, PRODUCT_A, a, a ? last : 0);
    asz_loop_bind(&p->segments, PRODUCT_B, b, last);
    asz_loop_sort(&p->segments, PRODUCT_B);
    asz_loop_collapse(&p->segments);
    int longest = p->segments.ndim - 1;
    for (int d = 0; d < p->segments.ndim; d++)
        longest = p->segments.dim[d].size > p->segments.dim[longest].size ? d : longest;
    const asz_loop_dim depth = asz_loop_take(&p->segments, longest);
    p->depth = depth.size;
    p->a.column = depth.stride[PRODUCT_A];
    p->b.row = depth.stride[PRODUCT_B];
    return asz_run_product(call, p);
}

/* Out of line, so that the kernels find the stack free of its operands. */
static NOINLINE asz_status check_call(asz_call *call, const asz_context *ctx,
                                      const asz_tensor *grad_x, const asz_tensor *grad_weight,
                                      const asz_tensor *grad_bias, const asz_tensor *grad_out,
                                      const asz_tensor *x, const asz_tensor *weight) {
    asz_operand operands[BACKWARD_OPERANDS] = {
        OPERAND("grad_out", grad_out, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("x", x, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("weight", weight, ROLE_INPUT, DTYPES_FLOAT),
        OPERAND("grad_bias", grad_bias, ROLE_OUTPUT | ROLE_OPTIONAL, DTYPES_FLOAT),
        OPERAND("grad_x", grad_x, ROLE_OUTPUT | ROLE_OPTIONAL, DTYPES_FLOAT),
        OPERAND("grad_weight", grad_weight, ROLE_OUTPUT | ROLE_OPTIONAL, DTYPES_FLOAT),
    };
    TRY(asz_begin_call(call, "linear_backward", ctx, operands, BACKWARD_OPERANDS));
    TRY(asz_check_alike(call, operands, BACKWARD_OPERANDS, &operands[FORWARD_A]));
    TRY(check_linear_shapes(call, operands));
    TRY(asz_check_shape(call, &operands[GRAD_X], x->ndim, x->shape));
    TRY(asz_check_shape(call, &operands[GRAD_WEIGHT], 2, weight->shape));
    return asz_check_overlap(call, operands, BACKWARD_OPERANDS);
}

asz_status asz_linear_backward(const asz_context *ctx, const asz_tensor *grad_x,
                               const asz_tensor *grad_weight, const asz_tensor *grad_bias,
                               const asz_tensor *grad_out, const asz_tensor *x,
                               const asz_tensor *weight) {
    asz_call call;
    TRY(check_call(&call, ctx, grad_x, grad_weight, grad_bias, grad_out, x, weight));
    if (is_empty(grad_out)) {
        TRY(asz_zero(&call, grad_x));
        TRY(asz_zero(&call, grad_weight));
        return asz_zero(&call, grad_bias);
    }
    asz_product product;
    if (grad_x && !is_empty(grad_x)) {
        asz_plan_product(&product, grad_x, grad_out, matrix_of(weight, 0, 1), NULL);
        TRY(asz_run_product(&call, &product));
    }
    if (grad_weight && !is_empty(grad_weight))
        TRY(sum_over_batch(&call, &product, grad_weight, grad_out, x));
    return grad_bias ? sum_over_batch(&call, &product, grad_bias, NULL, grad_out) : ASZ_OK;
}
