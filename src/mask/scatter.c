#include <anysize/mask.h>

#include "mask/planner.h"

asz_status asz_masked_scatter(const asz_context *ctx, const asz_tensor *self, int64_t *count,
                              const asz_tensor *mask, const asz_tensor *source) {
    enum { SELF, MASK, SOURCE };
    asz_operand operands[] = {
        DATA_OPERAND("self", self, ROLE_OUTPUT),
        MASK_OPERAND(mask),
        DATA_OPERAND("source", source, ROLE_INPUT),
    };
    asz_call call;
    TRY(asz_begin_call(&call, "masked_scatter", ctx, operands, COUNT_OF(operands)));
    TRY(asz_check_alike(&call, &operands[SOURCE], 1, &operands[SELF]));
    TRY(asz_check_broadcast(&call, &operands[MASK], &operands[SELF]));
    TRY(asz_check_overlap(&call, operands, COUNT_OF(operands)));
    return asz_move_masked(&call, MOVE_SCATTER, self, &operands[SOURCE], mask, count);
}
