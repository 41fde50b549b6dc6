#include <anysize/mask.h>

#include "mask/planner.h"

asz_status asz_masked_select(const asz_context *ctx, const asz_tensor *out, int64_t *count,
                             const asz_tensor *input, const asz_tensor *mask) {
    enum { OUT, INPUT, MASK };
    asz_operand operands[] = {
        DATA_OPERAND("out", out, ROLE_OUTPUT),
        DATA_OPERAND("input", input, ROLE_INPUT),
        MASK_OPERAND(mask),
    };
    asz_call call;
    int64_t shape[ASZ_MAX_DIMS];
    int ndim;
    TRY(asz_begin_call(&call, "masked_select", ctx, operands, COUNT_OF(operands)));
    TRY(asz_check_alike(&call, &operands[OUT], 1, &operands[INPUT]));
    TRY(asz_check_together(&call, &operands[INPUT], &operands[MASK], 0, shape, &ndim));
    if (shape_count(ndim, shape) < 0)
        return REFUSE(&call, ASZ_ERR_TOO_LARGE,
                      "input %p and mask %p together have more than 2^63 - 1 elements",
                      SHAPE(input), SHAPE(mask));
    TRY(asz_check_overlap(&call, operands, COUNT_OF(operands)));
    const asz_tensor spread = asz_expand(input, ndim, shape);
    return asz_move_masked(&call, MOVE_SELECT, &spread, &operands[OUT], mask, count);
}
