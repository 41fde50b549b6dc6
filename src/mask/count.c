#include <anysize/mask.h>

#include "mask/planner.h"

static asz_range_fn *const kernels[ISA_SLOTS][1] = KERNEL_TABLE_UNTYPED(asz_count_parts);

void asz_plan_mask(asz_mask_plan *plan, const asz_call *call, const asz_tensor *mask, int ndim,
                   const int64_t *shape) {
    plan->positions = shape_count(ndim, shape);
    const int threads = asz_useful_threads(&call->context->threads, mask_work(plan));
    plan->parts = plan->positions == 0 ? 0
                  : threads == 1       ? 1
                                       : (int)min64(2 * (int64_t)threads, MOST_MASK_PARTS);
    plan->counts = NULL;
    if (plan->positions > 0)
        asz_sequence_init(&plan->mask, mask, ndim, shape);
}

int64_t asz_count_trues(const asz_call *call, asz_mask_plan *plan,
                        int64_t counts[MOST_MASK_PARTS + 1]) {
    plan->counts = counts;
    asz_parallel(&call->context->threads, plan->parts, plan->positions / 16, kernels[call->isa][0],
                 plan);
    counts[0] = 0;
    for (int part = 0; part < plan->parts; part++)
        counts[part + 1] += counts[part];
    return counts[plan->parts];
}

asz_status asz_mask_count(const asz_context *ctx, int64_t *count, const asz_tensor *mask) {
    asz_operand operand = MASK_OPERAND(mask);
    asz_call call;
    TRY(asz_begin_call(&call, "mask_count", ctx, &operand, 1));
    if (!count)
        return REFUSE(&call, ASZ_ERR_ARGUMENT, "count is NULL");
    if (operand.extent.count == 0) {
        *count = 0;
        return ASZ_OK;
    }
    /* A dimension that repeats its bytes is counted once, and multiplied. */
    asz_tensor own = asz_in_memory_order(mask, mask);
    int64_t repeats = 1;
    for (int d = 0; d < own.ndim; d++) {
        if (own.stride[d] == 0) {
            repeats *= own.shape[d];
            own.shape[d] = 1;
        }
    }
    asz_mask_plan plan;
    int64_t counts[MOST_MASK_PARTS + 1] = {0}, trues = 0;
    asz_plan_mask(&plan, &call, &own, own.ndim, own.shape);
    if (!gpu_of(&call))
        trues = asz_count_trues(&call, &plan, counts);
    else if (plan.positions > 0)
        TRY(gpu_of(&call)->move(&call, &plan, 0, &trues));
    *count = trues * repeats;
    return ASZ_OK;
}
