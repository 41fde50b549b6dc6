#include "detection/attention.h"
#include "detection/limits.h"

void asz_set_head_field(asz_head_field *field, const asz_tensor *t) {
    *field = (asz_head_field){0};
    if (!t || is_empty(t))
        return;
    field->data = (char *)t->data;
    field->dtype = t->dtype;
    field->batch = byte_stride(t, 0);
    field->row = byte_stride(t, 1);
    field->head = byte_stride(t, 2);
    field->step = t->shape[3] > 1 ? byte_stride(t, 3) : dtype_size(t->dtype);
    field->coordinate = t->ndim > 4 ? byte_stride(t, 4) : 0;
}

static asz_status plan_levels(asz_attention_plan *plan, const asz_call *call) {
    if (plan->level_count < 0 || plan->level_count > ASZ_MAX_LEVELS)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "level_count is %d, but must be from 0 to %d",
                      plan->level_count, ASZ_MAX_LEVELS);
    if (plan->level_count > 0 && !plan->levels)
        return REFUSE(call, ASZ_ERR_ARGUMENT, "levels is NULL");
    for (int l = 0; l < plan->level_count; l++) {
        const asz_level level = plan->levels[l];
        if (level.height < 0 || level.width < 0 || level.points < 0)
            return REFUSE(call, ASZ_ERR_ARGUMENT, "level %d is %jd by %jd with %jd points", l,
                          level.height, level.width, level.points);
        const int64_t pixels = mul_saturated(level.height, level.width);
        if (pixels > MOST_F64_COUNT - plan->pixels || level.points > MOST_F64_COUNT - plan->points)
            return REFUSE(call, ASZ_ERR_TOO_LARGE, "the levels have over 2^52 pixels or points");
        plan->pixels += pixels;
        plan->points += level.points;
        plan->f64_positions |= max64(level.height, level.width) > F32_AXIS_LIMIT;
    }
    plan->f64_positions |= plan->pixels > MOST_F32_COUNT;
    return ASZ_OK;
}

asz_status asz_plan_attention(asz_attention_plan *plan, asz_call *call, const asz_operand *operands,
                              const asz_level *levels, int level_count) {
    const asz_operand *out = &operands[ATTENTION_OUT], *value = &operands[ATTENTION_VALUE],
                      *locations = &operands[ATTENTION_LOCATIONS],
                      *weights = &operands[ATTENTION_WEIGHTS];
    TRY(asz_check_alike(call, out, 1, value));
    TRY(check_alike_or_f32(call, locations, value));
    TRY(check_alike_or_f32(call, weights, value));
    TRY(asz_check_rank(call, value, 4, 4));
    TRY(asz_check_rank(call, locations, 5, 5));
    *plan = (asz_attention_plan){.batch = value->view->shape[0],
                                 .queries = locations->view->shape[1],
                                 .heads = value->view->shape[2],
                                 .channels = value->view->shape[3],
                                 .levels = levels,
                                 .level_count = level_count,
                                 .f64_positions = value->view->dtype == ASZ_F64};
    TRY(plan_levels(plan, call));
    if (value->view->shape[1] != plan->pixels)
        return REFUSE(call, ASZ_ERR_SHAPE, "value has %jd pixels, but the levels have %jd",
                      value->view->shape[1], plan->pixels);
    if (locations->view->shape[3] != plan->points)
        return REFUSE(call, ASZ_ERR_SHAPE, "locations has %jd points, but the levels have %jd",
                      locations->view->shape[3], plan->points);
    int64_t shape[] = {plan->batch, plan->queries, plan->heads, plan->points, 2};
    TRY(asz_check_shape(call, locations, 5, shape));
    TRY(asz_check_shape(call, weights, 4, shape));
    shape[3] = plan->channels;
    TRY(asz_check_shape(call, out, 4, shape));

    asz_set_head_field(&plan->out, out->view);
    asz_set_head_field(&plan->value, value->view);
    asz_set_head_field(&plan->locations, locations->view);
    asz_set_head_field(&plan->weights, weights->view);
    suit_isa(call, plan->f64_positions);
    return ASZ_OK;
}
