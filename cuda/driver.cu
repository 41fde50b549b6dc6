#include "driver.cuh"

asz_status asz_driver::open(const asz_call *call, int ordinal) {
    TRY(asz_load(call, "the driver", "libcuda.so.1", {DRIVER_FUNCTIONS(SYMBOL_OF)}));
    CUdevice device = 0, current = 0;
    CUresult result = cuDeviceGet(&device, ordinal);
    if (result == CUDA_SUCCESS)
        result = cuCtxGetCurrent(&context);
    if (result == CUDA_SUCCESS &&
        (!context || cuCtxGetDevice(&current) != CUDA_SUCCESS || current != device))
        result = cuDevicePrimaryCtxRetain(&context, device);
    if (result != CUDA_SUCCESS)
        return REFUSE(call, ASZ_ERR_DEVICE, "making a CUDA context failed: %s", explain(result));
    return ASZ_OK;
}

const char *asz_driver::explain(CUresult result) const {
    const char *text = nullptr;
    return cuGetErrorString(result, &text) == CUDA_SUCCESS ? text : "an unknown error";
}

asz_context_scope::asz_context_scope(const asz_driver &of) : driver(of) {
    CUcontext current = nullptr;
    outcome = driver.cuCtxGetCurrent(&current);
    if (outcome == CUDA_SUCCESS && current != driver.context) {
        outcome = driver.cuCtxPushCurrent(driver.context);
        pushed = outcome == CUDA_SUCCESS;
    }
}

asz_context_scope::~asz_context_scope() {
    CUcontext ours = nullptr;
    if (pushed)
        (void)driver.cuCtxPopCurrent(&ours);
}
