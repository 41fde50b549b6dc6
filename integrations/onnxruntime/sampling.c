/* GridSample and AffineGrid. */
#include "node.h"

ort_status *run_grid_sample(void *kernel, ort_run *run) {
    node_call call;
    asz_tensor input, grid, out;
    node_begin(&call, kernel, run);
    ORT_TRY(node_input(&call, 0, &input));
    ORT_TRY(node_input(&call, 1, &grid));
    if (input.ndim < 4 || input.ndim > 5 || grid.ndim != input.ndim)
        return ort.CreateStatus(ORT_INVALID_ARGUMENT,
                                "grid_sample: X and grid must both have 4 dimensions, or both 5");
    const int64_t batch = input.shape[0] == 1 ? grid.shape[0] : input.shape[0];
    const int64_t shape[] = {batch, input.shape[1], grid.shape[1], grid.shape[2], grid.shape[3]};
    ORT_TRY(node_output(&call, input.ndim, shape, &out));
    return node_finish(&call,
                       asz_grid_sample(&call.context, &out, &input, &grid, &call.kernel->options));
}

ort_status *run_affine_grid(void *kernel, ort_run *run) {
    node_call call;
    asz_tensor theta, size, grid;
    node_begin(&call, kernel, run);
    ORT_TRY(node_input(&call, 0, &theta));
    ORT_TRY(node_input(&call, 1, &size));
    if (size.ndim != 1 || size.shape[0] < 4 || size.shape[0] > 5)
        return ort.CreateStatus(ORT_INVALID_ARGUMENT,
                                "affine_grid: size must be (N, C, H, W) or (N, C, D, H, W)");
    const int ndim = (int)size.shape[0];
    const int64_t *sizes = size.data;
    int64_t shape[5] = {sizes[0]};
    for (int d = 2; d < ndim; d++)
        shape[d - 1] = sizes[d];
    shape[ndim - 1] = ndim - 2;
    if (asz_tensor_of(NULL, theta.dtype, ndim, shape).ndim < 0)
        return ort.CreateStatus(ORT_INVALID_ARGUMENT, "affine_grid: size is negative or too large");
    ORT_TRY(node_output(&call, ndim, shape, &grid));
    return node_finish(
        &call, asz_affine_grid(&call.context, &grid, &theta, call.kernel->options.align_corners));
}
