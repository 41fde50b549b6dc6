/* asz_grid_sample on 64-bit lanes, for peers/ to load. */
#include "sample/planner.h"

asz_status grid_sample_on_wide_lanes(const asz_context *ctx, const asz_tensor *out,
                                     const asz_tensor *input, const asz_tensor *grid,
                                     const asz_sample_options *options);

asz_status grid_sample_on_wide_lanes(const asz_context *ctx, const asz_tensor *out,
                                     const asz_tensor *input, const asz_tensor *grid,
                                     const asz_sample_options *options) {
    return asz_sample_on(LANES_WIDE, false, ctx, out, input, grid, options);
}
