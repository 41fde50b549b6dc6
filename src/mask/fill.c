#include <anysize/mask.h>

#include "core/convert.h"

#include "mask/planner.h"

asz_status asz_masked_fill(const asz_context *ctx, const asz_tensor *self, const asz_tensor *mask,
                           double value) {
    asz_operand operands[] = {DATA_OPERAND("self", self, ROLE_OUTPUT), MASK_OPERAND(mask)};
    asz_call call;
    TRY(asz_begin_call(&call, "masked_fill", ctx, operands, COUNT_OF(operands)));
    TRY(asz_check_broadcast(&call, &operands[1], &operands[0]));
    TRY(asz_check_overlap(&call, operands, COUNT_OF(operands)));
    union {
        double f64[2];
        float f32;
        int64_t i64;
        int32_t i32;
        uint16_t u16;
    } converted = {{0, 0}};
    set_number(self->dtype, &converted, value);
    return asz_blend_masked(&call, self, NULL, mask, &converted);
}
