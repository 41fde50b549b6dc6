/* Resize. Its second input is the sizes or the scales of the last axes. */
#include <math.h>

#include "node.h"

/* -1 if a scale gives no whole size: ONNX then places its points where anysize does not. */
static int64_t size_from(const asz_tensor *wanted, int64_t index, int64_t size) {
    if (wanted->dtype == ASZ_I64)
        return ((const int64_t *)wanted->data)[index];
    const double scaled = (double)((const float *)wanted->data)[index] * (double)size;
    return scaled >= 0 && scaled < 0x1p62 && scaled == floor(scaled) ? (int64_t)scaled : -1;
}

ort_status *run_resize(void *kernel, ort_run *run) {
    node_call call;
    asz_tensor input, wanted, out;
    node_begin(&call, kernel, run);
    ORT_TRY(node_input(&call, 0, &input));
    ORT_TRY(node_input(&call, 1, &wanted));
    if (input.ndim < 4 || input.ndim > 5 || wanted.ndim != 1 || wanted.shape[0] > input.ndim)
        return ort.CreateStatus(ORT_INVALID_ARGUMENT,
                                "resize: X must have 4 or 5 dimensions, and at most as many sizes");
    int64_t shape[5];
    const int64_t first = input.ndim - wanted.shape[0];
    for (int d = 0; d < input.ndim; d++)
        shape[d] = d < first ? input.shape[d] : size_from(&wanted, d - first, input.shape[d]);
    if (asz_tensor_of(NULL, input.dtype, input.ndim, shape).ndim < 0)
        return ort.CreateStatus(ORT_INVALID_ARGUMENT,
                                "resize: a size is negative, too large or not whole");
    ORT_TRY(node_output(&call, input.ndim, shape, &out));
    return node_finish(&call, asz_resize(&call.context, &out, &input, &call.kernel->resizing));
}
