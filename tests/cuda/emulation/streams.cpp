/* Streams, whose work waits until the host does, and graphs that are captured from them. */
#include <deque>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "machine.h"

using work_list = std::vector<std::function<void()>>;

struct emulated_graph {
    work_list work;
    bool spoiled = false;
};

struct emulated_executable {
    work_list work;
};

struct emulated_stream {
    int device;
    std::deque<std::function<void()>> queued;
    std::unique_ptr<emulated_graph> capture;
};

struct emulated_event {
    emulated_stream *stream;
    std::shared_ptr<bool> reached;
};

namespace {

/* By device and handle. A device's default stream has none. */
std::map<std::pair<int, cudaStream_t>, std::unique_ptr<emulated_stream>> streams;
cudaStreamCaptureMode capture_mode;

emulated_stream &resolve(cudaStream_t stream) {
    if (stream)
        return *stream;
    const int device = emulation::current_device();
    auto &by_default = streams[{device, nullptr}];
    if (!by_default)
        by_default = std::make_unique<emulated_stream>(emulated_stream{device});
    return *by_default;
}

void run_until(emulated_stream &stream, const bool &enough) {
    if (stream.queued.empty())
        return;
    emulation::set_device_memory_open(true);
    for (; !stream.queued.empty() && !enough; stream.queued.pop_front())
        stream.queued.front()();
    emulation::set_device_memory_open(false);
}

cudaError_t spoil_capture(emulated_stream &stream) {
    stream.capture->spoiled = true;
    return emulation::failed(cudaErrorStreamCaptureUnsupported);
}

} // namespace

namespace emulation {

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
    emulated_stream &queue = resolve(stream);
    if (queue.device != current_device())
        return failed(cudaErrorInvalidValue);
    if (fails_now())
        return failed(cudaErrorLaunchFailure);
    if (queue.capture)
        queue.capture->work.push_back(std::move(work));
    else
        queue.queued.push_back(std::move(work));
    return cudaSuccess;
}

void drain_all() {
    for (auto &[key, stream] : streams)
        if (key.first == current_device())
            run_until(*stream, false);
}

cudaError_t check_uncaptured() {
    for (auto &[key, stream] : streams)
        if (stream->capture && capture_mode != cudaStreamCaptureModeRelaxed)
            return spoil_capture(*stream);
    return cudaSuccess;
}

} // namespace emulation

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    *stream = new emulated_stream{emulation::current_device()};
    streams[{(*stream)->device, *stream}].reset(*stream);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    run_until(*stream, false);
    streams.erase({stream->device, stream});
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    emulated_stream &queue = resolve(stream);
    if (queue.capture)
        return spoil_capture(queue);
    run_until(queue, false);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned) {
    if (emulation::fails_now())
        return emulation::failed(cudaErrorMemoryAllocation);
    *event = new emulated_event{};
    emulated.allocations++;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    delete event;
    emulated.allocations--;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    *event = {&resolve(stream), std::make_shared<bool>(false)};
    return emulation::enqueue(stream, [reached = event->reached] { *reached = true; });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    if (event->stream->capture)
        return spoil_capture(*event->stream);
    run_until(*event->stream, *event->reached);
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
    if (!stream || stream->capture)
        return emulation::failed(cudaErrorStreamCaptureUnsupported);
    stream->capture = std::make_unique<emulated_graph>();
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    std::unique_ptr<emulated_graph> captured = std::move(stream->capture);
    *graph = captured->spoiled ? nullptr : captured.release();
    return *graph ? cudaSuccess : emulation::failed(cudaErrorStreamCaptureInvalidated);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
    *status = resolve(stream).capture ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
    return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
    std::swap(*mode, capture_mode);
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long) {
    *executable = new emulated_executable{graph->work};
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return emulation::enqueue(stream, [work = executable->work] {
        for (const auto &step : work)
            step();
    });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    delete executable;
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    delete graph;
    return cudaSuccess;
}
