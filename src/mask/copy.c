#include <string.h>

#include <anysize/mask.h>

#include "mask/planner.h"

static bool repeats_one_element(const asz_tensor *t) {
    for (int d = 0; d < t->ndim; d++)
        if (t->shape[d] != 1 && t->stride[d] != 0)
            return false;
    return !is_empty(t);
}

asz_status asz_masked_copy(const asz_context *ctx, const asz_tensor *self, const asz_tensor *mask,
                           const asz_tensor *source) {
    enum { SELF, MASK, SOURCE };
    asz_operand operands[] = {
        DATA_OPERAND("self", self, ROLE_OUTPUT),
        MASK_OPERAND(mask),
        DATA_OPERAND("source", source, ROLE_INPUT),
    };
    asz_call call;
    TRY(asz_begin_call(&call, "masked_copy", ctx, operands, COUNT_OF(operands)));
    TRY(asz_check_alike(&call, &operands[SOURCE], 1, &operands[SELF]));
    TRY(asz_check_broadcast(&call, &operands[MASK], &operands[SELF]));
    TRY(asz_check_broadcast(&call, &operands[SOURCE], &operands[SELF]));
    TRY(asz_check_overlap(&call, operands, COUNT_OF(operands)));
    /* One element is a fill, unless it is on a GPU and cannot be read from here. */
    if (gpu_of(&call) || !repeats_one_element(source))
        return asz_blend_masked(&call, self, source, mask, NULL);
    char value[MOST_ELEMENT_BYTES] = {0};
    memcpy(value, source->data, (size_t)dtype_size(source->dtype));
    return asz_blend_masked(&call, self, NULL, mask, value);
}
