#include <anysize/mask.h>

#include "mask/planner.h"

enum { OUT, INPUT, MASK, COUNT, SELECT_OPERANDS };

typedef struct {
    asz_call call;
    asz_operand operands[SELECT_OPERANDS];
    asz_tensor spread; /* input, broadcast together with the mask */
} selection;

static asz_status check_select(selection *s, const char *name, const asz_context *ctx,
                               const asz_tensor *out, const asz_tensor *count,
                               const asz_tensor *input, const asz_tensor *mask) {
    asz_call *call = &s->call;
    asz_operand *operands = s->operands;
    operands[OUT] = (asz_operand)DATA_OPERAND("out", out, ROLE_OUTPUT);
    operands[INPUT] = (asz_operand)DATA_OPERAND("input", input, ROLE_INPUT);
    operands[MASK] = (asz_operand)MASK_OPERAND(mask);
    operands[COUNT] = (asz_operand)COUNT_OPERAND(count);
    int64_t shape[ASZ_MAX_DIMS];
    int ndim;
    TRY(asz_begin_call(call, name, ctx, operands, SELECT_OPERANDS));
    TRY(asz_check_alike(call, &operands[OUT], 1, &operands[INPUT]));
    TRY(asz_check_together(call, &operands[INPUT], &operands[MASK], 0, shape, &ndim));
    if (shape_count(ndim, shape) < 0)
        return REFUSE(call, ASZ_ERR_TOO_LARGE,
                      "input %p and mask %p together have more than 2^63 - 1 elements",
                      SHAPE(input), SHAPE(mask));
    s->spread = asz_expand(input, ndim, shape);
    return asz_check_overlap(call, operands, SELECT_OPERANDS);
}

asz_status asz_masked_select(const asz_context *ctx, const asz_tensor *out, int64_t *count,
                             const asz_tensor *input, const asz_tensor *mask) {
    selection s;
    TRY(check_select(&s, "masked_select", ctx, out, NULL, input, mask));
    return asz_move_masked(&s.call, MOVE_SELECT, &s.spread, &s.operands[OUT], mask, count);
}

asz_status asz_masked_select_async(const asz_context *ctx, const asz_tensor *out,
                                   const asz_tensor *count, const asz_tensor *input,
                                   const asz_tensor *mask) {
    selection s;
    TRY(check_select(&s, "masked_select_async", ctx, out, count, input, mask));
    return asz_move_masked_async(&s.call, MOVE_SELECT, &s.spread, &s.operands[OUT], mask,
                                 &s.operands[COUNT]);
}
