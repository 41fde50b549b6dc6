/* Opening and closing a GPU, and its tensors' memory. */
#include <anysize/cuda.h>

#include <new>

#include "matmul/blas.cuh"

namespace {

/* Memory of this GPU, managed memory, or host memory that is mapped at the same address. */
bool holds(const asz_cuda *gpu, const void *data) {
    const auto *const device = static_cast<const asz_device_state *>(gpu);
    const asz_context_scope scope(device->driver);
    cudaPointerAttributes found = {};
    if (cudaPointerGetAttributes(&found, data) != cudaSuccess) {
        (void)cudaGetLastError();
        return false;
    }
    if (found.type == cudaMemoryTypeDevice)
        return found.device == device->ordinal;
    return found.type != cudaMemoryTypeUnregistered && found.devicePointer == data;
}

const asz_cuda back_end = {
    .holds = holds,
    .copy = asz_gpu_copy,
    .zero = asz_gpu_zero,
    .blend = asz_gpu_blend,
    .move = asz_gpu_move,
    .move_async = asz_gpu_move_async,
    .sample = asz_gpu_sample,
    .sample_backward = asz_gpu_sample_backward,
    .affine_grid = {BOTH(asz_affine_grid)},
    .grad_theta = {BOTH(asz_grad_theta)},
    .product = asz_gpu_product,
    .distances = asz_gpu_distances,
    .neighbours = asz_gpu_neighbours,
    .gradient = asz_gpu_gradient,
    .one = {},
    .resize = asz_gpu_resize,
    .border = asz_gpu_border,
    .convert = asz_gpu_convert,
    .farthest = {BOTH(asz_farthest)},
    .quantized = asz_gpu_quantized,
    .attention = asz_gpu_attention,
    .attention_backward = {BOTH(asz_attention_backward)},
    .roi_align = asz_gpu_roi_align,
    .roi_align_backward = asz_gpu_roi_align_backward,
};

struct constants {
    double f64 = 1;
    float f32 = 1;
};

/* The device's default pool is the application's, and gives its memory back at every wait. */
void make_pool(asz_queue &queue, asz_device_state &device) {
    int has_pools = 0;
    if (!queue.check(
            cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device.ordinal),
            "asking about the device") ||
        !has_pools)
        return;
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device.ordinal;
    uint64_t kept_bytes = MOST_SCRATCH_BYTES + MOST_SCRATCH_BYTES / 4; /* A pool rounds sizes up. */
    if (queue.check(cudaMemPoolCreate(&device.pool, &properties), "making a memory pool"))
        queue.check(
            cudaMemPoolSetAttribute(device.pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
            "making a memory pool");
}

asz_status acquire(const asz_call *call, asz_device_state &device) {
    TRY(asz_blas_load(call, device));
    asz_queue queue(call, device);
    void *staging = nullptr, *staging_on_gpu = nullptr;
    if (!queue.may_wait() ||
        !queue.check(cudaMalloc(&device.constants, sizeof(constants)), "taking device memory") ||
        !queue.check(cudaEventCreateWithFlags(&device.event, cudaEventDisableTiming),
                     "making an event") ||
        !queue.check(cudaHostAlloc(&staging, STAGING_BYTES, cudaHostAllocMapped),
                     "taking host memory"))
        return queue.status();
    queue.check(cudaHostGetDevicePointer(&staging_on_gpu, staging, 0), "mapping host memory");
    device.staging = static_cast<char *>(staging);
    device.staging_on_gpu = static_cast<char *>(staging_on_gpu);
    device.one[0] = &static_cast<constants *>(device.constants)->f32;
    device.one[1] = &static_cast<constants *>(device.constants)->f64;
    make_pool(queue, device);
    asz_blas_open(queue, device);
    queue.copy(device.constants, new (device.staging) constants, sizeof(constants),
               cudaMemcpyHostToDevice);
    queue.wait();
    return queue.status();
}

/* Clean-up has no status to return, and leaves the context's error as it is. */
const asz_context silent_context = {};
const asz_call silent_call = {"", &silent_context, ASZ_ISA_SCALAR, false};

void release(asz_device_state &device) {
    asz_queue queue(&silent_call, device);
    queue.wait();
    asz_blas_close(device);
    queue.check(cudaFree(device.constants), "");
    queue.check(cudaFreeHost(device.staging), "");
    if (device.event)
        queue.check(cudaEventDestroy(device.event), "");
    if (device.pool)
        queue.check(cudaMemPoolDestroy(device.pool), "");
    while (const asz_kept_block *const kept = device.kept) {
        queue.check(cudaFree(kept->data), "");
        device.kept = kept->next;
        delete kept;
    }
}

} // namespace

asz_status asz_begin_gpu_call(asz_call *call, const char *name, const asz_context *ctx,
                              asz_operand *operands, int count) {
    TRY(asz_begin_call(call, name, ctx, nullptr, 0));
    if (!call->context->cuda)
        return REFUSE(call, ASZ_ERR_DEVICE, "the context has no GPU; asz_cuda_open gives it one");
    return asz_begin_call(call, name, ctx, operands, count);
}

const asz_route_table *const asz_gpu_route_tables[] = {&asz_gpu_copy_routes,
                                                       &asz_gpu_move_routes,
                                                       &asz_gpu_blend_routes,
                                                       &asz_gpu_sample_routes,
                                                       &asz_gpu_sample_backward_routes,
                                                       &asz_gpu_product_routes,
                                                       &asz_gpu_distance_routes,
                                                       &asz_gpu_knn_routes,
                                                       &asz_gpu_gradient_routes,
                                                       &asz_gpu_resize_routes,
                                                       &asz_gpu_attention_routes,
                                                       nullptr};

asz_cuda_limits *asz_cuda_limits_of(const asz_context *ctx) {
    return &static_cast<asz_device_state *>(ctx->cuda)->limits;
}

asz_status asz_cuda_open(asz_context *ctx, int device, void *stream) {
    asz_call call;
    TRY(asz_begin_call(&call, "cuda_open", ctx, nullptr, 0));
    if (!ctx || ctx->cuda)
        return REFUSE(&call, ASZ_ERR_ARGUMENT, "the context is NULL, or already has a GPU");
    /* Plans pass between the two libraries, and change from release to release. */
    if (strcmp(asz_version(), ASZ_VERSION) != 0)
        return REFUSE(&call, ASZ_ERR_UNSUPPORTED, "libanysize is %s but libanysize_cuda is %s",
                      asz_version(), ASZ_VERSION);
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess) {
        (void)cudaGetLastError();
        return REFUSE(&call, ASZ_ERR_DEVICE, "no GPU can be used: %s", cudaGetErrorString(error));
    }
    if (device < 0 || device >= count)
        return REFUSE(&call, ASZ_ERR_DEVICE, "there is no GPU %d: this machine has %d", device,
                      count);
    asz_driver driver = {};
    TRY(driver.open(&call, device));
    auto *state = new (std::nothrow) asz_device_state{back_end, device, driver};
    if (!state)
        return REFUSE(&call, ASZ_ERR_DEVICE, "the host is out of memory");
    state->stream = static_cast<cudaStream_t>(stream);
    state->limits = {INT32_MAX, MOST_SCRATCH_BYTES, false};
    const asz_status status = acquire(&call, *state);
    ctx->cuda = state;
    if (status != ASZ_OK)
        asz_cuda_close(ctx);
    return status;
}

void asz_cuda_close(asz_context *ctx) {
    if (!ctx || !ctx->cuda)
        return;
    auto *const state = static_cast<asz_device_state *>(ctx->cuda);
    release(*state);
    delete state;
    ctx->cuda = nullptr;
}

asz_status asz_cuda_alloc(const asz_context *ctx, asz_tensor *tensor, const asz_tensor *like) {
    asz_call call;
    TRY(asz_begin_gpu_call(&call, "cuda_alloc", ctx, nullptr, 0));
    if (!tensor || !like)
        return REFUSE(&call, ASZ_ERR_ARGUMENT, "%s is NULL", tensor ? "like" : "tensor");
    asz_tensor dense = asz_tensor_of(nullptr, like->dtype, like->ndim, like->shape);
    asz_extent extent;
    if (dense.ndim < 0)
        return REFUSE(&call, ASZ_ERR_ARGUMENT, "like is an invalid view");
    if (!measure_extent(&dense, &extent))
        return REFUSE(&call, ASZ_ERR_TOO_LARGE, "%p is more than this machine can address",
                      SHAPE(&dense));
    dense.device = ASZ_CUDA;
    asz_queue queue(&call);
    dense.data = queue.allocate(extent.bytes);
    if (queue.ok())
        *tensor = dense;
    return queue.status();
}

void asz_cuda_free(const asz_context *ctx, asz_tensor *tensor) {
    if (!ctx || !ctx->cuda || !tensor || tensor->device != ASZ_CUDA || !tensor->data)
        return;
    asz_queue queue(&silent_call, *static_cast<asz_device_state *>(ctx->cuda));
    queue.wait();
    queue.check(cudaFree(tensor->data), "");
    tensor->data = nullptr;
}

asz_status asz_cuda_synchronize(const asz_context *ctx) {
    asz_call call;
    TRY(asz_begin_gpu_call(&call, "cuda_synchronize", ctx, nullptr, 0));
    asz_queue queue(&call);
    queue.wait();
    return queue.status();
}
