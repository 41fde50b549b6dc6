/* Devices, their contexts, errors, and the libraries that can be loaded. */
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "machine.h"
#include "matmul/cublas.cuh"

emulation_state emulated;

struct emulated_context {
    int device;
};

namespace {

constexpr int DEVICES = 2;
emulated_context primary[DEVICES] = {{0}, {1}};
std::vector<CUcontext> contexts; /* the last is the current one */
cudaError_t last_error;

int device_in_use() { return contexts.empty() ? 0 : contexts.back()->device; }

} // namespace

namespace emulation {

void fault(const char *what) {
    (void)std::fprintf(stderr, "emulated GPU: %s\n", what);
    std::abort();
}

bool fails_now() { return emulated.failing_call > 0 && --emulated.failing_call == 0; }
cudaError_t failed(cudaError_t error) { return last_error = error; }

int current_device() {
    emulated.uses[device_in_use()]++;
    return device_in_use();
}

} // namespace emulation

const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorMemoryAllocation     ? "out of memory"
           : error == cudaErrorInsufficientDriver ? "no driver"
                                                  : "an emulated error";
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int *count) {
    if (emulated.no_driver)
        return emulation::failed(cudaErrorInsufficientDriver);
    *count = DEVICES;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
    *version = emulated.no_driver ? 0 : 13000;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device) {
    *device = device_in_use();
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    if (device < 0 || device >= DEVICES)
        return emulation::failed(cudaErrorInvalidDevice);
    contexts.resize(std::max<size_t>(contexts.size(), 1));
    contexts.back() = &primary[device];
    emulated.uses[device]++;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int) {
    *value = !emulated.no_pools;
    return cudaSuccess;
}

CUresult cuGetErrorString(CUresult, const char **text) {
    *text = "an emulated error";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    if (emulation::fails_now())
        return CUDA_ERROR_OUT_OF_MEMORY;
    *context = &primary[device];
    emulated.uses[device]++;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    *context = contexts.empty() ? nullptr : contexts.back();
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    *device = device_in_use();
    return contexts.empty() ? CUDA_ERROR_INVALID_CONTEXT : CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    contexts.push_back(context);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    if (contexts.empty())
        emulation::fault("there is no context to pop");
    *context = contexts.back();
    contexts.pop_back();
    return CUDA_SUCCESS;
}

/* The linker puts these in the place of the system's. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*) */

using exports = std::map<std::string, void *>;
#define EXPORT(name) {QUOTED(name), reinterpret_cast<void *>(name)},

extern "C" void *__wrap_dlopen(const char *file, int) {
    static exports driver = {DRIVER_FUNCTIONS(EXPORT)}, blas = {BLAS_FUNCTIONS(EXPORT)};
    const std::string name = file;
    if (name == "libcuda.so.1")
        return &driver;
    return name == "libcublas.so.13" && !emulated.no_cublas ? &blas : nullptr;
}

extern "C" void *__wrap_dlsym(void *library, const char *name) {
    return (*static_cast<exports *>(library))[name];
}

extern "C" const char *__wrap_dlerror() { return "no such file"; }

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */
