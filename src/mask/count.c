#include <anysize/mask.h>

#include "mask/planner.h"

static asz_range_fn *const kernels[KERNEL_SLOTS][1] = KERNEL_TABLE_UNTYPED(asz_count_parts);

void asz_plan_mask(asz_mask_plan *plan, const asz_call *call, const asz_tensor *mask, int ndim,
                   const int64_t *shape) {
    plan->positions = shape_count(ndim, shape);
    const int threads = asz_useful_threads(&call->context->threads, mask_work(plan));
    plan->parts = plan->positions == 0 ? 0
                  : threads == 1       ? 1
                                 : (int)min64(PARTS_PER_THREAD * (int64_t)threads, MOST_MASK_PARTS);
    plan->counts = NULL;
    if (plan->positions > 0)
        asz_sequence_init(&plan->mask, mask, ndim, shape);
}

asz_status asz_count_and_move(const asz_call *call, asz_mask_plan *plan, asz_range_fn *move,
                              int64_t room, int64_t *trues) {
    *trues = 0;
    if (plan->positions == 0)
        return ASZ_OK;
    if (gpu_of(call))
        return gpu_of(call)->move(call, plan, room, trues);
    const asz_threads *threads = &call->context->threads;
    int64_t counts[MOST_MASK_PARTS + 1] = {0};
    plan->counts = counts;
    asz_parallel(threads, plan->parts, plan->positions / COUNTED_PER_STEP, kernels[call->isa][0],
                 plan);
    for (int part = 0; part < plan->parts; part++)
        counts[part + 1] += counts[part];
    *trues = counts[plan->parts];
    if (*trues > 0 && *trues <= room)
        asz_parallel(threads, plan->parts, mask_work(plan), move, plan);
    plan->counts = NULL;
    return ASZ_OK;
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
    int64_t trues;
    asz_plan_mask(&plan, &call, &own, own.ndim, own.shape);
    TRY(asz_count_and_move(&call, &plan, NULL, 0, &trues));
    *count = trues * repeats;
    return ASZ_OK;
}
