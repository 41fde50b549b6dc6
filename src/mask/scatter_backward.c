#include <anysize/mask.h>

#include "core/zero.h"
#include "mask/planner.h"

asz_status asz_masked_scatter_backward(const asz_context *ctx, const asz_tensor *grad_self,
                                       const asz_tensor *grad_source, const asz_tensor *grad_out,
                                       const asz_tensor *mask) {
    enum { GRAD_SELF, GRAD_SOURCE, GRAD_OUT, MASK };
    asz_operand operands[] = {
        DATA_OPERAND("grad_self", grad_self, ROLE_OUTPUT | ROLE_OPTIONAL),
        DATA_OPERAND("grad_source", grad_source, ROLE_OUTPUT | ROLE_OPTIONAL),
        DATA_OPERAND("grad_out", grad_out, ROLE_IN_PLACE),
        MASK_OPERAND(mask),
    };
    asz_call call;
    TRY(asz_begin_call(&call, "masked_scatter_backward", ctx, operands, COUNT_OF(operands)));
    TRY(asz_check_alike(&call, operands, GRAD_OUT, &operands[GRAD_OUT]));
    TRY(asz_check_shape(&call, &operands[GRAD_SELF], grad_out->ndim, grad_out->shape));
    TRY(asz_check_broadcast(&call, &operands[MASK], &operands[GRAD_OUT]));
    TRY(asz_check_overlap(&call, operands, COUNT_OF(operands)));

    /* grad_source goes first: it may yet be refused, and grad_self may overwrite grad_out. */
    if (grad_source) {
        int64_t count;
        TRY(asz_move_masked(&call, MOVE_SELECT, grad_out, &operands[GRAD_SOURCE], mask, &count));
        TRY(asz_zero_from(&call, grad_source, count));
    }
    if (grad_self)
        return asz_blend_masked(&call, grad_self,
                                grad_self->data == grad_out->data ? NULL : grad_out, mask,
                                (const char[MOST_ELEMENT_BYTES]){0});
    return ASZ_OK;
}
