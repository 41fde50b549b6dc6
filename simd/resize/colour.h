/* The colour of a letterbox's border. The GPU shares this. */
#ifndef ASZ_SIMD_RESIZE_COLOUR_H
#define ASZ_SIMD_RESIZE_COLOUR_H

#include "core/convert.h"
#include "resize/plan.h"
#include "vec/per_channel.h"

/* With no scale and no bias it is rounded once, so that a label is exact. */
INLINE void set_colour(asz_dtype dtype, void *element, const asz_field *colour,
                       const asz_field *scale, const asz_field *bias, int64_t channel) {
    const real scaled = channel_value(colour, channel, 0) * channel_value(scale, channel, 1) +
                        channel_value(bias, channel, 0);
    set_number(dtype, element,
               scale->data || bias->data
                   ? (double)scaled
                   : number_at(colour->dtype, colour->data + channel * colour->channel));
}

#endif
