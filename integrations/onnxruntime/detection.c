/* DeformableAttention, whose fourth input is the levels as [L, 3], and RoiAlign. */
#include "node.h"

ort_status *run_deformable_attention(void *kernel, ort_run *run) {
    node_call call;
    asz_tensor value, locations, weights, numbers, out;
    node_begin(&call, kernel, run);
    ORT_TRY(node_input(&call, 0, &value));
    ORT_TRY(node_input(&call, 1, &locations));
    ORT_TRY(node_input(&call, 2, &weights));
    ORT_TRY(node_input(&call, 3, &numbers));
    if (value.ndim != 4 || locations.ndim != 5)
        return ort.CreateStatus(
            ORT_INVALID_ARGUMENT,
            "deformable_attention: value must have 4 dimensions, and locations 5");
    if (numbers.ndim != 2 || numbers.shape[0] > ASZ_MAX_LEVELS || numbers.shape[1] != 3)
        return ort.CreateStatus(ORT_INVALID_ARGUMENT,
                                "deformable_attention: levels must be [L, 3], with L up to 16");
    const int64_t shape[] = {value.shape[0], locations.shape[1], value.shape[2], value.shape[3]};
    ORT_TRY(node_output(&call, 4, shape, &out));
    return node_finish(&call,
                       asz_deformable_attention(&call.context, &out, &value, &locations, &weights,
                                                numbers.data, (int)numbers.shape[0]));
}

ort_status *run_roi_align(void *kernel, ort_run *run) {
    node_call call;
    asz_tensor input, boxes, images, out;
    node_begin(&call, kernel, run);
    ORT_TRY(node_input(&call, 0, &input));
    ORT_TRY(node_input(&call, 1, &boxes));
    ORT_TRY(node_input(&call, 2, &images));
    if (input.ndim != 4 || boxes.ndim != 2)
        return ort.CreateStatus(ORT_INVALID_ARGUMENT,
                                "roi_align: X must have 4 dimensions, and rois 2");
    const int64_t shape[] = {boxes.shape[0], input.shape[1], call.kernel->height,
                             call.kernel->width};
    if (asz_tensor_of(NULL, input.dtype, 4, shape).ndim < 0)
        return ort.CreateStatus(ORT_INVALID_ARGUMENT, "roi_align: a size is negative or too large");
    ORT_TRY(node_output(&call, 4, shape, &out));
    return node_finish(
        &call, asz_roi_align(&call.context, &out, &input, &boxes, &images, &call.kernel->aligning));
}
