/* A number for each channel, such as its scale. The GPU shares this. */
#ifndef ASZ_VEC_PER_CHANNEL_H
#define ASZ_VEC_PER_CHANNEL_H

#include "core/field.h"
#include "vec/vec.h"

INLINE real channel_value(const asz_field *field, int64_t channel, real otherwise) {
    if (!field->data)
        return otherwise;
    const void *value = field->data + channel * field->channel;
    return dtype_is(field->dtype, ASZ_F64) ? (real) * (const double *)value
                                           : (real) * (const float *)value;
}

#endif
