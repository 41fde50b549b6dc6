/* Devices, errors, and streams whose work waits until the host does. */
#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>
#include <vector>

#include "machine.h"

emulation_state emulated;

struct emulated_stream {
    int device;
};

namespace {

constexpr int DEVICES = 2;
int device_in_use;
cudaError_t last_error;

using stream_key = std::pair<int, cudaStream_t>; /* Each device has a default stream. */
std::map<stream_key, std::vector<std::function<void()>>> queued;

void run(std::vector<std::function<void()>> &work) {
    if (work.empty())
        return;
    emulation::set_device_memory_open(true);
    for (const auto &step : std::exchange(work, {}))
        step();
    emulation::set_device_memory_open(false);
}

} // namespace

namespace emulation {

void fault(const char *what) {
    (void)std::fprintf(stderr, "emulated GPU: %s\n", what);
    std::abort();
}

bool fails_now() { return emulated.failing_call > 0 && --emulated.failing_call == 0; }
cudaError_t failed(cudaError_t error) { return last_error = error; }
int current_device() { return device_in_use; }

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
    if (stream && stream->device != device_in_use)
        return failed(cudaErrorInvalidValue);
    if (fails_now())
        return failed(cudaErrorLaunchFailure);
    queued[{device_in_use, stream}].push_back(std::move(work));
    return cudaSuccess;
}

void drain(cudaStream_t stream) { run(queued[{stream ? stream->device : device_in_use, stream}]); }

void drain_all() {
    for (auto &[key, work] : queued)
        if (key.first == device_in_use)
            run(work);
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

cudaError_t cudaGetDevice(int *device) {
    *device = device_in_use;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    if (device < 0 || device >= DEVICES)
        return emulation::failed(cudaErrorInvalidDevice);
    device_in_use = device;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int) {
    *value = !emulated.no_pools;
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    *stream = new emulated_stream{device_in_use};
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    emulation::drain(stream);
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    emulation::drain(stream);
    return cudaSuccess;
}
