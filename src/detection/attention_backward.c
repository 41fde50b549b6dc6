/* asz_deformable_attention_backward: one pass for the points' gradients, and one for value's. */
#include "core/zero.h"
#include "detection/attention.h"

static asz_range_fn *const of_points[KERNEL_SLOTS][2] = KERNEL_TABLE(asz_attention_grad_points);
static asz_range_fn *const of_value[KERNEL_SLOTS][2] = KERNEL_TABLE(asz_attention_grad_value);

enum { GRADIENTS = 3, BACKWARD_OPERANDS = ATTENTION_OPERANDS + GRADIENTS };

static NOINLINE asz_status check_and_plan(asz_call *call, asz_attention_plan *plan,
                                          const asz_context *ctx,
                                          const asz_tensor *const tensors[BACKWARD_OPERANDS],
                                          const asz_level *levels, int level_count) {
    asz_operand operands[BACKWARD_OPERANDS] = {
        OPERAND("grad_out", tensors[0], ROLE_INPUT, DTYPES_ARITHMETIC),
        OPERAND("value", tensors[1], ROLE_INPUT, DTYPES_ARITHMETIC),
        OPERAND("locations", tensors[2], ROLE_INPUT, DTYPES_ARITHMETIC),
        OPERAND("weights", tensors[3], ROLE_INPUT, DTYPES_ARITHMETIC),
        OPERAND("grad_value", tensors[4], ROLE_OUTPUT | ROLE_OPTIONAL, DTYPES_ARITHMETIC),
        OPERAND("grad_locations", tensors[5], ROLE_OUTPUT | ROLE_OPTIONAL, DTYPES_ARITHMETIC),
        OPERAND("grad_weights", tensors[6], ROLE_OUTPUT | ROLE_OPTIONAL, DTYPES_ARITHMETIC),
    };
    TRY(asz_begin_call(call, "deformable_attention_backward", ctx, operands, BACKWARD_OPERANDS));
    TRY(asz_plan_attention(plan, call, operands, levels, level_count));
    for (const asz_operand *of = &operands[ATTENTION_VALUE]; of < &operands[ATTENTION_OPERANDS];
         of++) {
        TRY(asz_check_alike(call, of + GRADIENTS, 1, of));
        TRY(asz_check_shape(call, of + GRADIENTS, of->view->ndim, of->view->shape));
    }
    return asz_check_overlap(call, operands, BACKWARD_OPERANDS);
}

/* A thread adds to heads of its own. Only if there are too few does it take a part of their pixels,
 * and pass over the taps that miss those. */
static void add_grad_value(const asz_call *call, asz_attention_gradients *wanted) {
    const asz_attention_plan *plan = &wanted->plan;
    const int64_t work = attention_work(plan), heads = plan->batch * plan->heads,
                  threads = asz_useful_threads(&call->context->threads, work);
    wanted->parts = min64(ceil_div(threads, heads), plan->pixels);
    wanted->plan.value = wanted->value;
    asz_parallel(&call->context->threads, heads * wanted->parts, work,
                 of_value[call->isa][plan->out.dtype == ASZ_F64], wanted);
}

asz_status asz_deformable_attention_backward(const asz_context *ctx, const asz_tensor *grad_value,
                                             const asz_tensor *grad_locations,
                                             const asz_tensor *grad_weights,
                                             const asz_tensor *grad_out, const asz_tensor *value,
                                             const asz_tensor *locations, const asz_tensor *weights,
                                             const asz_level *levels, int level_count) {
    asz_call call;
    asz_attention_gradients wanted;
    const asz_attention_plan *plan = &wanted.plan;
    TRY(check_and_plan(&call, &wanted.plan, ctx,
                       (const asz_tensor *const[]){grad_out, value, locations, weights, grad_value,
                                                   grad_locations, grad_weights},
                       levels, level_count));
    TRY(asz_zero(&call, grad_value));
    if (!has_taps(plan)) {
        TRY(asz_zero(&call, grad_locations));
        return asz_zero(&call, grad_weights);
    }
    asz_set_head_field(&wanted.value, grad_value);
    asz_set_head_field(&wanted.locations, grad_locations);
    asz_set_head_field(&wanted.weights, grad_weights);
    if (gpu_of(&call))
        return gpu_of(&call)->attention_backward[plan->f64_positions](&call, &wanted);
    if (grad_locations || grad_weights)
        asz_parallel(&call.context->threads, all_heads(plan), attention_work(plan),
                     of_points[call.isa][value->dtype == ASZ_F64], &wanted);
    if (grad_value)
        add_grad_value(&call, &wanted);
    return ASZ_OK;
}
