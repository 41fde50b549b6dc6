/* The CUDA context that a GPU's work runs in. The runtime's way to change devices, cudaSetDevice,
 * cannot be undone without making a context on the device that it returns to. The driver's can. */
#ifndef ASZ_CUDA_DRIVER_CUH
#define ASZ_CUDA_DRIVER_CUH

#include <cuda.h>

#include "loading.cuh"

#define DRIVER_FUNCTIONS(X)     \
    X(cuGetErrorString)         \
    X(cuDeviceGet)              \
    X(cuDevicePrimaryCtxRetain) \
    X(cuCtxGetCurrent)          \
    X(cuCtxGetDevice)           \
    X(cuCtxPushCurrent)         \
    X(cuCtxPopCurrent)

struct asz_driver {
    DRIVER_FUNCTIONS(POINTER_TO)
    CUcontext context;

    /* Takes the caller's current context if that is on the device, and else the device's primary
     * one. That is never released, since tensors outlive asz_cuda_close. */
    asz_status open(const asz_call *call, int ordinal);

    const char *explain(CUresult result) const;
};

/* While it lives, the driver's context is the thread's current one. */
class asz_context_scope {
  public:
    explicit asz_context_scope(const asz_driver &of);
    asz_context_scope(const asz_context_scope &) = delete;
    asz_context_scope &operator=(const asz_context_scope &) = delete;
    ~asz_context_scope();

    CUresult result() const { return outcome; }

  private:
    const asz_driver &driver;
    CUresult outcome;
    bool pushed = false;
};

#endif
