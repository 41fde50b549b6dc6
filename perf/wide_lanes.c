/* asz_grid_sample on 64-bit lanes, for peers/ to load. */
#include <anysize/sample.h>

#include "core/steering.h"

asz_status grid_sample_on_wide_lanes(const asz_context *ctx, const asz_tensor *out,
                                     const asz_tensor *input, const asz_tensor *grid,
                                     const asz_sample_options *options);

asz_status grid_sample_on_wide_lanes(const asz_context *ctx, const asz_tensor *out,
                                     const asz_tensor *input, const asz_tensor *grid,
                                     const asz_sample_options *options) {
    asz_steering steering = {.wide = true, .threads = ctx->threads};
    asz_context context = *ctx;
    context.threads = steered(&steering);
    return asz_grid_sample(&context, out, input, grid, options);
}
