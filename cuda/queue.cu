#include "queue.cuh"

#include <new>

asz_queue::asz_queue(const asz_call *of)
    : asz_queue(of, *static_cast<asz_device_state *>(of->context->cuda)) {}

asz_queue::asz_queue(const asz_call *of, asz_device_state &device)
    : call(of), state(device), scope(device.driver) {
    if (scope.result() != CUDA_SUCCESS)
        fail("entering the CUDA context", state.driver.explain(scope.result()));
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
    return may_wait() && check(cudaStreamSynchronize(state.stream), "waiting for the stream");
}

bool asz_queue::is_captured() {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    return ok() &&
           check(cudaStreamIsCapturing(state.stream, &capture), "asking about the stream") &&
           capture != cudaStreamCaptureStatusNone;
}

bool asz_queue::may_wait() {
    if (is_captured())
        outcome = REFUSE(call, ASZ_ERR_UNSUPPORTED,
                         "it waits for the stream, and so cannot be captured in a graph");
    return ok();
}

/* A capture forbids cudaMalloc unless it is relaxed. */
void *asz_queue::allocate(int64_t bytes) {
    void *block = nullptr;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    if (!ok() || bytes == 0 ||
        !check(cudaThreadExchangeStreamCaptureMode(&mode), "relaxing captures"))
        return nullptr;
    check(cudaMalloc(&block, (size_t)bytes), "taking device memory");
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    return ok() ? block : nullptr;
}

/* Without a pool a graph cannot own memory. */
void *asz_queue::take_for_graph(int64_t bytes) {
    auto *const kept = new (std::nothrow) asz_kept_block{nullptr, state.kept};
    if (!kept) {
        fail("taking device memory", "the host is out of memory");
        return nullptr;
    }
    state.kept = kept;
    return kept->data = allocate(bytes);
}

void *asz_queue::take(int64_t bytes) {
    if (!ok() || bytes == 0)
        return nullptr;
    if (!state.pool)
        return is_captured() ? take_for_graph(bytes) : allocate(bytes);
    void *block = nullptr;
    check(cudaMallocFromPoolAsync(&block, (size_t)bytes, state.pool, state.stream),
          "taking device memory");
    return ok() ? block : nullptr;
}

void asz_queue::give_back(void *block) {
    for (const asz_kept_block *kept = state.kept; kept && block; kept = kept->next)
        block = kept->data == block ? nullptr : block;
    if (block)
        check(state.pool ? cudaFreeAsync(block, state.stream) : cudaFree(block),
              "freeing device memory");
}
