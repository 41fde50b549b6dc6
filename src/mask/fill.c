#include <anysize/mask.h>

#include "core/convert.h"
#include "core/half.h"
#include "mask/planner.h"

typedef union {
    double f64[2];
    float f32[4];
    int64_t i64;
    int32_t i32;
    uint16_t bits16;
    uint8_t bits8;
} element;

static element element_of(asz_dtype dtype, double value) {
    element e = {{0, 0}};
    switch (dtype) {
    case ASZ_F32:
    case ASZ_C64:
        e.f32[0] = (float)value;
        break;
    case ASZ_F64:
    case ASZ_C128:
        e.f64[0] = value;
        break;
    case ASZ_F16:
        e.bits16 = f16_of_float(sticky_float(value, BITS_BEFORE_HALF));
        break;
    case ASZ_BF16:
        e.bits16 = bf16_of_float(sticky_float(value, BITS_BEFORE_HALF));
        break;
    case ASZ_BOOL:
        e.bits8 = value != 0;
        break;
    case ASZ_U8:
        e.bits8 = (uint8_t)saturated_integer(value, 0, UINT8_MAX);
        break;
    case ASZ_I8:
        e.bits8 = (uint8_t)saturated_integer(value, INT8_MIN, INT8_MAX);
        break;
    case ASZ_U16:
        e.bits16 = (uint16_t)saturated_integer(value, 0, UINT16_MAX);
        break;
    case ASZ_I16:
        e.bits16 = (uint16_t)saturated_integer(value, INT16_MIN, INT16_MAX);
        break;
    case ASZ_I32:
        e.i32 = (int32_t)saturated_integer(value, INT32_MIN, INT32_MAX);
        break;
    case ASZ_I64:
        e.i64 = saturated_integer(value, INT64_MIN, INT64_MAX);
        break;
    }
    return e;
}

asz_status asz_masked_fill(const asz_context *ctx, const asz_tensor *self, const asz_tensor *mask,
                           double value) {
    asz_operand operands[] = {DATA_OPERAND("self", self, ROLE_OUTPUT), MASK_OPERAND(mask)};
    asz_call call;
    TRY(asz_begin_call(&call, "masked_fill", ctx, operands, COUNT_OF(operands)));
    TRY(asz_check_broadcast(&call, &operands[1], &operands[0]));
    TRY(asz_check_overlap(&call, operands, COUNT_OF(operands)));
    const element converted = element_of(self->dtype, value);
    asz_fill_masked(&call, self, NULL, mask, &converted);
    return ASZ_OK;
}
