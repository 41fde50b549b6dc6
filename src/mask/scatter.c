#include <anysize/mask.h>

#include "mask/planner.h"

enum { SELF, MASK, SOURCE, COUNT, SCATTER_OPERANDS };

static asz_status check_scatter(asz_call *call, asz_operand *operands, const char *name,
                                const asz_context *ctx, const asz_tensor *self,
                                const asz_tensor *count, const asz_tensor *mask,
                                const asz_tensor *source) {
    operands[SELF] = (asz_operand)DATA_OPERAND("self", self, ROLE_OUTPUT);
    operands[MASK] = (asz_operand)MASK_OPERAND(mask);
    operands[SOURCE] = (asz_operand)DATA_OPERAND("source", source, ROLE_INPUT);
    operands[COUNT] = (asz_operand)COUNT_OPERAND(count);
    TRY(asz_begin_call(call, name, ctx, operands, SCATTER_OPERANDS));
    TRY(asz_check_alike(call, &operands[SOURCE], 1, &operands[SELF]));
    TRY(asz_check_broadcast(call, &operands[MASK], &operands[SELF]));
    return asz_check_overlap(call, operands, SCATTER_OPERANDS);
}

asz_status asz_masked_scatter(const asz_context *ctx, const asz_tensor *self, int64_t *count,
                              const asz_tensor *mask, const asz_tensor *source) {
    asz_call call;
    asz_operand operands[SCATTER_OPERANDS];
    TRY(check_scatter(&call, operands, "masked_scatter", ctx, self, NULL, mask, source));
    return asz_move_masked(&call, MOVE_SCATTER, self, &operands[SOURCE], mask, count);
}

asz_status asz_masked_scatter_async(const asz_context *ctx, const asz_tensor *self,
                                    const asz_tensor *count, const asz_tensor *mask,
                                    const asz_tensor *source) {
    asz_call call;
    asz_operand operands[SCATTER_OPERANDS];
    TRY(check_scatter(&call, operands, "masked_scatter_async", ctx, self, count, mask, source));
    return asz_move_masked_async(&call, MOVE_SCATTER, self, &operands[SOURCE], mask,
                                 &operands[COUNT]);
}
