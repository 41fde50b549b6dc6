#include "node.h"

typedef struct {
    void (*run)(void *job, int64_t i);
    void *job;
} task;

static void run_task(void *argument, size_t i) {
    const task *each = argument;
    each->run(each->job, (int64_t)i);
}

static void on_session_threads(void *pool, int64_t tasks, void (*run)(void *, int64_t), void *job) {
    node_call *call = pool;
    task each = {run, job};
    if (!call->pool_failure)
        call->pool_failure =
            ort.KernelContext_ParallelFor(call->run, run_task, (size_t)tasks, 0, &each);
}

/* A session does not tell how many threads it has, so work is cut as for one on each core. */
void node_begin(node_call *call, const node_kernel *kernel, ort_run *run) {
    *call = (node_call){.kernel = kernel, .run = run};
    call->context.error = &call->error;
    call->context.threads = (asz_threads){on_session_threads, call, kernel->cores};
}

static asz_dtype dtype_of(int type) {
    switch (type) {
    case ONNX_DOUBLE:
        return ASZ_F64;
    case ONNX_FLOAT16:
        return ASZ_F16;
    case ONNX_BFLOAT16:
        return ASZ_BF16;
    case ONNX_INT64:
        return ASZ_I64;
    default:
        return ASZ_F32;
    }
}

static ort_status *view_of(ort_value *value, int type, asz_tensor *view) {
    void *data = NULL;
    ort_shape *shape = NULL;
    ORT_TRY(ort.GetTensorMutableData(value, &data));
    ORT_TRY(ort.GetTensorTypeAndShape(value, &shape));
    size_t ndim = 0;
    int64_t sizes[ASZ_MAX_DIMS] = {0};
    ort_status *status = ort.GetDimensionsCount(shape, &ndim);
    if (!status)
        status = ort.GetDimensions(shape, sizes, ASZ_MAX_DIMS);
    ort.ReleaseTensorTypeAndShapeInfo(shape);
    *view = asz_tensor_of(data, dtype_of(type), (int)ndim, sizes);
    return status;
}

ort_status *node_input(const node_call *call, size_t index, asz_tensor *input) {
    ort_value *value = NULL;
    ORT_TRY(ort.KernelContext_GetInput(call->run, index, &value));
    return view_of(value, call->kernel->types[index], input);
}

ort_status *node_output(const node_call *call, int ndim, const int64_t *shape, asz_tensor *out) {
    ort_value *value = NULL;
    ORT_TRY(ort.KernelContext_GetOutput(call->run, 0, shape, (size_t)ndim, &value));
    return view_of(value, call->kernel->types[0], out);
}

ort_status *node_finish(const node_call *call, asz_status status) {
    if (call->pool_failure || status == ASZ_OK)
        return call->pool_failure;
    return ort.CreateStatus(ORT_INVALID_ARGUMENT, call->error.message);
}
