#include "queue.cuh"

asz_queue::asz_queue(const asz_call *of)
    : asz_queue(of, *static_cast<const asz_device_state *>(of->context->cuda)) {}

asz_queue::asz_queue(const asz_call *of, const asz_device_state &device) : call(of), state(device) {
    int current = 0;
    if (check(cudaGetDevice(&current), "cudaGetDevice") && current != state.ordinal &&
        check(cudaSetDevice(state.ordinal), "cudaSetDevice"))
        callers_device = current;
}

/* These can fail only once the device has, which its next call reports. */
asz_queue::~asz_queue() {
    for (int i = 0; i < taken; i++)
        (void)(state.has_pool ? cudaFreeAsync(blocks[i], state.stream) : cudaFree(blocks[i]));
    if (callers_device >= 0)
        (void)cudaSetDevice(callers_device);
}

bool asz_queue::fail(const char *what, const char *why) {
    if (ok())
        outcome = REFUSE(call, ASZ_ERR_DEVICE, "%s failed: %s", what, why);
    return false;
}

bool asz_queue::check(cudaError_t error, const char *what) {
    if (error == cudaSuccess)
        return ok();
    (void)cudaGetLastError(); /* or the application's next check would find it */
    return fail(what, cudaGetErrorString(error));
}

bool asz_queue::copy(void *to, const void *from, int64_t bytes, cudaMemcpyKind kind) {
    return ok() && check(cudaMemcpyAsync(to, from, (size_t)bytes, kind, state.stream), "a copy");
}

bool asz_queue::wait() {
    return ok() && check(cudaStreamSynchronize(state.stream), "waiting for the stream");
}

void *asz_queue::scratch_bytes(int64_t bytes) {
    if (taken == COUNT_OF(blocks))
        fail("taking device memory", "too many blocks for one call");
    void *block = nullptr;
    const size_t size = (size_t)max64(bytes, 1);
    if (!ok() || !check(state.has_pool ? cudaMallocAsync(&block, size, state.stream)
                                       : cudaMalloc(&block, size),
                        "taking device memory"))
        return nullptr;
    return blocks[taken++] = block;
}
