#include "copy/kernels.cuh"

namespace {

bool is_one_run(const asz_copy_plan &plan) {
    const asz_loop &loop = plan.planes;
    const int size = dtype_size(plan.dst_dtype);
    return plan.dst_dtype == plan.src_dtype && loop.ndim == 1 &&
           loop.dim[0].stride[COPY_DST] == size && loop.dim[0].stride[COPY_SRC] == size;
}

void copy_bytes(asz_queue &queue, const asz_copy_plan &plan) {
    queue.copy(plan.dst, plan.src, plan.planes.dim[0].size * dtype_size(plan.dst_dtype),
               cudaMemcpyDefault);
}

bool can_transpose(const asz_copy_plan &plan) {
    return plan.planes.ndim > 1 && src_inner_dim(plan.planes) < plan.planes.ndim - 1 &&
           goes_through_f32(as_numbers(plan));
}

/* A smaller plane stays in the cache anyway, and leaves most of a tile empty. */
bool has_large_planes(const asz_copy_plan &plan) {
    constexpr int64_t LEAST_PLANE = 1024;
    const asz_loop &loop = plan.planes;
    return loop.dim[loop.ndim - 1].size * loop.dim[src_inner_dim(loop)].size >= LEAST_PLANE;
}

const asz_route routes[] = {
    copy_routes::route<is_one_run, copy_routes::always, copy_bytes>("bytes"),
    copy_routes::route<can_transpose, has_large_planes, asz_copy_transposing>("transposing"),
    copy_routes::last_route<asz_copy_general>("general"),
};

} // namespace

const asz_route_table asz_gpu_copy_routes = {"copy", routes, COUNT_OF(routes)};

asz_status asz_gpu_copy(const asz_call *call, const asz_copy_plan *plan) {
    return run_by_route(call, asz_gpu_copy_routes, plan);
}
