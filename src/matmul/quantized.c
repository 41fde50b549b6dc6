/* asz_linear_quantized. Its kernels take bytes as they are, so every build has it. */
#include "matmul/linear.h"

enum { SCALE = FORWARD_OPERANDS, MULTIPLIER, SHIFT, QUANTIZED_OPERANDS };

static int32_t lowest_of(asz_dtype dtype) { return dtype == ASZ_U8 ? 0 : INT8_MIN; }

static asz_status check_zero(const asz_call *call, const char *name, int32_t zero,
                             const asz_operand *of) {
    const int32_t lowest = lowest_of(of->view->dtype);
    if (zero < lowest || zero > lowest + UINT8_MAX)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "%s is %jd, which %s's dtype %s cannot hold", name,
                      (int64_t)zero, of->name, dtype_name(of->view->dtype));
    return ASZ_OK;
}

static asz_status check_options(const asz_call *call, const asz_operand *operands,
                                const asz_quantized_options *options) {
    const asz_tensor *out = operands[FORWARD_OUT].view;
    TRY(check_reserved(call, "options'", options->reserved));
    TRY(check_zero(call, "input_zero", options->input_zero, &operands[FORWARD_A]));
    for (const asz_operand *factor = operands + SCALE; factor <= operands + SHIFT; factor++) {
        TRY(asz_check_rank(call, factor, 0, 1));
        if (factor->extent.count != 1)
            TRY(asz_check_shape(call, factor, 1, &out->shape[out->ndim - 1]));
    }
    if (out->dtype == ASZ_F32 && !options->scale)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "an out of f32 needs a scale");
    if (!dtype_in(out->dtype, DTYPES_BYTE))
        return ASZ_OK;
    if (options->scale ? options->multiplier || options->shift
                       : !options->multiplier || !options->shift)
        return REFUSE(call, ASZ_ERR_ARGUMENT,
                      "an out of 8 bits needs either a scale, or a multiplier and a shift");
    if (options->least > options->most)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "least is %jd but most is %jd",
                      (int64_t)options->least, (int64_t)options->most);
    return check_zero(call, "output_zero", options->output_zero, &operands[FORWARD_OUT]);
}

/* Out of line, so that the kernels find the stack free of its operands. */
static NOINLINE asz_status check_call(asz_call *call, const asz_context *ctx, const asz_tensor *out,
                                      const asz_tensor *x, const asz_tensor *weight,
                                      const asz_tensor *bias,
                                      const asz_quantized_options *options) {
    enum { MAYBE = ROLE_OPTIONAL | ROLE_UNCONVERTED, WORDS = DTYPE_BIT(ASZ_I32) };
    asz_operand operands[QUANTIZED_OPERANDS] = {
        OPERAND("out", out, ROLE_OUTPUT | ROLE_UNCONVERTED,
                DTYPES_BYTE | WORDS | DTYPE_BIT(ASZ_F32)),
        OPERAND("x", x, ROLE_UNCONVERTED, DTYPES_BYTE),
        OPERAND("weight", weight, ROLE_UNCONVERTED, DTYPE_BIT(ASZ_I8)),
        OPERAND("bias", bias, MAYBE, WORDS),
        OPERAND("scale", options->scale, MAYBE, DTYPE_BIT(ASZ_F32)),
        OPERAND("multiplier", options->multiplier, MAYBE, WORDS),
        OPERAND("shift", options->shift, MAYBE, WORDS),
    };
    TRY(asz_begin_call(call, "linear_quantized", ctx, operands, QUANTIZED_OPERANDS));
    TRY(check_linear_shapes(call, operands));
    TRY(check_options(call, operands, options));
    return asz_check_overlap(call, operands, QUANTIZED_OPERANDS);
}

static asz_matrix row_of(const asz_tensor *t) {
    return t ? matrix_of(t, -1, t->ndim - 1) : (asz_matrix){0};
}

static NOINLINE void plan_quantization(asz_quantization *by, asz_dtype dtype,
                                       const asz_quantized_options *options) {
    const int32_t lowest = lowest_of(dtype), highest = lowest + UINT8_MAX;
    const bool is_bounded = options->least != 0 || options->most != 0;
    *by = (asz_quantization){options->input_zero,
                             options->output_zero,
                             is_bounded ? clamp64(options->least, lowest, highest) : lowest,
                             is_bounded ? clamp64(options->most, lowest, highest) : highest,
                             row_of(options->scale),
                             row_of(options->multiplier),
                             row_of(options->shift)};
}

asz_status asz_linear_quantized(const asz_context *ctx, const asz_tensor *out, const asz_tensor *x,
                                const asz_tensor *weight, const asz_tensor *bias,
                                const asz_quantized_options *options) {
    static const asz_quantized_options defaults = {0};
    options = options ? options : &defaults;
    asz_call call;
    TRY(check_call(&call, ctx, out, x, weight, bias, options));
    if (is_empty(out))
        return ASZ_OK;

    asz_quantized_plan plan;
    asz_plan_product(&plan.product, out, x, matrix_of(weight, 1, 0), bias);
    plan_quantization(&plan.by, out->dtype, options);
    return asz_run_quantized(&call, &plan);
}
