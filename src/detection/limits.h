/* What the two operators ask of their coordinates. */
#ifndef ASZ_DETECTION_LIMITS_H
#define ASZ_DETECTION_LIMITS_H

#include "core/check.h"
#include "core/field.h"

/* Pixels are numbered in floating point, which holds every whole number up to these. */
#define MOST_F32_COUNT (INT64_C(1) << 23)
#define MOST_F64_COUNT (INT64_C(1) << 52)

/* Coordinates and weights have the dtype of the features, or f32. */
static inline asz_status check_alike_or_f32(const asz_call *call, const asz_operand *operand,
                                            const asz_operand *features) {
    return operand->view->dtype == ASZ_F32 ? ASZ_OK : asz_check_alike(call, operand, 1, features);
}

#endif
