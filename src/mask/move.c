#include <string.h>

#include "core/zero.h"
#include "mask/planner.h"

static asz_range_fn *const kernels[KERNEL_SLOTS][1] = KERNEL_TABLE_UNTYPED(asz_move_parts);

static void plan_move(asz_mask_plan *plan, const asz_call *call, asz_mask_move move,
                      const asz_tensor *spread, const asz_tensor *compact, const asz_tensor *mask) {
    asz_plan_mask(plan, call, mask, spread->ndim, spread->shape);
    plan->move = move;
    if (plan->positions > 0) {
        asz_sequence_init(&plan->spread, spread, spread->ndim, spread->shape);
        asz_sequence_init(&plan->other, compact, compact->ndim, compact->shape);
    }
}

asz_status asz_move_masked(const asz_call *call, asz_mask_move move, const asz_tensor *spread,
                           const asz_operand *compact, const asz_tensor *mask, int64_t *count) {
    asz_mask_plan plan;
    plan_move(&plan, call, move, spread, compact->view, mask);
    int64_t trues;
    TRY(asz_count_and_move(call, &plan, kernels[call->isa][0], compact->extent.count, &trues));
    if (count)
        *count = trues;
    if (trues > compact->extent.count)
        return REFUSE(call, ASZ_ERR_SHAPE,
                      "the mask has %jd true positions but %s has only %jd elements", trues,
                      compact->name, compact->extent.count);
    return ASZ_OK;
}

asz_status asz_move_masked_async(const asz_call *call, asz_mask_move move, const asz_tensor *spread,
                                 const asz_operand *compact, const asz_tensor *mask,
                                 const asz_operand *count) {
    if (count->view && count->extent.count != 1)
        return REFUSE(call, ASZ_ERR_SHAPE, "count has shape %p but must have one element",
                      SHAPE(count->view));
    asz_mask_plan plan;
    plan_move(&plan, call, move, spread, compact->view, mask);
    int64_t unwanted, *const trues = count->view ? count->view->data : NULL;
    if (!gpu_of(call))
        return asz_count_and_move(call, &plan, kernels[call->isa][0], compact->extent.count,
                                  trues ? trues : &unwanted);
    if (plan.positions == 0)
        return asz_zero(call, count->view);
    return gpu_of(call)->move_async(call, &plan, compact->extent.count, trues);
}

/* Order means nothing to a fill or a copy, so all three go in the order of out's memory. */
static NOINLINE void plan_blend(asz_mask_plan *plan, const asz_call *call, const asz_tensor *out,
                                const asz_tensor *other, const asz_tensor *mask) {
    asz_tensor ordered = asz_in_memory_order(out, out);
    asz_sequence_init(&plan->spread, &ordered, ordered.ndim, ordered.shape);
    ordered = asz_in_memory_order(mask, out);
    asz_plan_mask(plan, call, &ordered, ordered.ndim, ordered.shape);
    plan->other.data = NULL;
    if (other) {
        ordered = asz_in_memory_order(other, out);
        asz_sequence_init(&plan->other, &ordered, ordered.ndim, ordered.shape);
    }
}

asz_status asz_blend_masked(const asz_call *call, const asz_tensor *out, const asz_tensor *other,
                            const asz_tensor *mask, const void *value) {
    if (is_empty(out))
        return ASZ_OK;
    asz_mask_plan plan;
    plan.move = value ? MOVE_FILL : MOVE_COPY;
    if (value)
        memcpy(plan.value, value, sizeof plan.value);
    plan_blend(&plan, call, out, other, mask);
    if (gpu_of(call))
        return gpu_of(call)->blend(call, &plan);
    asz_parallel(&call->context->threads, plan.parts, mask_work(&plan), kernels[call->isa][0],
                 &plan);
    return ASZ_OK;
}
