/* Options, from the parameters that the schemas have for them. */
#ifndef ASZ_EXECUTORCH_OPTIONS_H
#define ASZ_EXECUTORCH_OPTIONS_H

#include "call.h"

namespace anysize {

inline asz_sample_options sampling(call &c, const OptionalTensor &scale, const OptionalTensor &bias,
                                   int64_t interpolation, int64_t padding, int64_t coordinates,
                                   bool align_corners, double fill) {
    return {static_cast<asz_interpolation>(interpolation),
            static_cast<asz_padding>(padding),
            static_cast<asz_coordinates>(coordinates),
            align_corners,
            fill,
            c.view(scale),
            c.view(bias)};
}

inline asz_resize_options resizing(call &c, const OptionalTensor &scale, const OptionalTensor &bias,
                                   const OptionalTensor &letterbox, int64_t filter,
                                   int64_t alignment, bool antialias) {
    return {static_cast<asz_filter>(filter),
            static_cast<asz_alignment>(alignment),
            antialias,
            c.view(scale),
            c.view(bias),
            c.view(letterbox),
            {}};
}

inline asz_distance_options measuring(int64_t metric, int64_t method, double p) {
    return {static_cast<asz_metric>(metric), static_cast<asz_method>(method), p};
}

} // namespace anysize

#endif
