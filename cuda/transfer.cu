/* asz_cuda_transfer. Bytes cross in one dense order. A host tensor that is not in that order goes
 * through the staging buffer, and a GPU tensor through dense copies of its pieces. */
#include <anysize/copy.h>
#include <anysize/cuda.h>

#include "boxes.cuh"
#include "elements.cuh"
#include "queue.cuh"

namespace {

asz_sequence sequence_of(const asz_tensor &t) {
    asz_sequence sequence;
    asz_sequence_init(&sequence, &t, t.ndim, t.shape);
    return sequence;
}

void cross(asz_queue &queue, const asz_sequence &host, char *on_gpu, int64_t count, bool upload) {
    const auto move = [&](char *here, int64_t first, int64_t n) {
        char *there = on_gpu + first * host.size;
        return queue.copy(upload ? there : here, upload ? here : there, n * host.size,
                          upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost) &&
               queue.wait();
    };
    if (is_dense(host)) {
        move(host.data, 0, count);
        return;
    }
    char *const staging = queue.device().staging;
    asz_cursor cursor = asz_cursor_at(&host, 0);
    for (int64_t first = 0, n; first < count; first += n) {
        n = min64(count - first, STAGING_BYTES / host.size);
        if (upload)
            asz_cursor_read(&cursor, staging, n);
        if (!move(staging, first, n))
            return;
        if (!upload)
            asz_cursor_write(&cursor, staging, n);
    }
}

asz_status cross_by_copy(const asz_call *call, asz_queue &queue, const asz_tensor &host,
                         const asz_tensor &gpu, char *room, bool upload) {
    asz_tensor dense = asz_tensor_of(room, gpu.dtype, gpu.ndim, gpu.shape);
    dense.device = ASZ_CUDA;
    if (!upload)
        TRY(asz_copy(call->context, &dense, &gpu));
    cross(queue, sequence_of(host), room, shape_count(gpu.ndim, gpu.shape), upload);
    return queue.ok() && upload ? asz_copy(call->context, &gpu, &dense) : queue.status();
}

asz_tensor piece_of(asz_tensor t, const asz_loop &box, ptrdiff_t offset) {
    t.data = static_cast<char *>(t.data) + offset;
    for (int d = 0; d < t.ndim; d++)
        t.shape[d] = box.dim[d].size;
    return t;
}

asz_status transfer(const asz_call *call, const asz_tensor &host, const asz_tensor &gpu,
                    int64_t count, bool upload) {
    asz_queue queue(call);
    if (!queue.may_wait())
        return queue.status();
    if (is_dense(sequence_of(gpu))) {
        cross(queue, sequence_of(host), static_cast<char *>(gpu.data), count, upload);
        return queue.status();
    }
    enum { HOST, GPU };
    asz_loop loop;
    asz_loop_init(&loop, gpu.ndim, gpu.shape);
    asz_loop_bind(&loop, HOST, &host, host.ndim);
    asz_loop_bind(&loop, GPU, &gpu, gpu.ndim);
    const int size = dtype_size(gpu.dtype);
    const int64_t most = min64(count, room_for<char>(queue) / size);
    const scratch<char> room(queue, most * size);
    asz_status status = queue.status();
    each_box(loop, most, [&](const asz_loop &box, const ptrdiff_t *offset) {
        if (status == ASZ_OK)
            status = cross_by_copy(call, queue, piece_of(host, box, offset[HOST]),
                                   piece_of(gpu, box, offset[GPU]), room.data(), upload);
    });
    return status;
}

} // namespace

asz_status asz_cuda_transfer(const asz_context *ctx, const asz_tensor *dst, const asz_tensor *src) {
    const bool upload = dst && dst->device == ASZ_CUDA;
    asz_operand operands[] = {
        OPERAND("dst", dst, ROLE_OUTPUT | (upload ? 0U : (unsigned)ROLE_ON_HOST), DTYPES_ALL),
        OPERAND("src", src, upload ? (unsigned)ROLE_ON_HOST : 0U, DTYPES_ALL),
    };
    asz_call call;
    TRY(asz_begin_gpu_call(&call, "cuda_transfer", ctx, nullptr, 0));
    if (!dst || !src)
        return REFUSE(&call, ASZ_ERR_ARGUMENT, "%s is NULL", dst ? "src" : "dst");
    if (dst->ndim >= 0 && src->ndim >= 0 && dst->device == src->device)
        return REFUSE(&call, ASZ_ERR_DEVICE,
                      "dst and src are on the same device; asz_copy does that");
    TRY(asz_begin_gpu_call(&call, "cuda_transfer", ctx, operands, COUNT_OF(operands)));
    TRY(asz_check_alike(&call, &operands[0], 1, &operands[1]));
    TRY(asz_check_shape(&call, &operands[0], src->ndim, src->shape));
    TRY(asz_check_overlap(&call, operands, COUNT_OF(operands)));
    if (operands[0].extent.count == 0)
        return ASZ_OK;
    /* In the host's order, so that any reordering is left to the GPU. */
    const asz_tensor *host = upload ? src : dst, *gpu = upload ? dst : src;
    return transfer(&call, asz_in_memory_order(host, host), asz_in_memory_order(gpu, host),
                    operands[0].extent.count, upload);
}
