/* The one way that kernels are launched. A job is a plain struct, copied to the GPU, whose call
 * operator does one item. The grid strides over the items, so no size can exceed a grid's limits.
 */
#ifndef ASZ_CUDA_LAUNCH_CUH
#define ASZ_CUDA_LAUNCH_CUH

#include <type_traits>

#include "queue.cuh"

extern __shared__ __align__(16) char asz_shared_memory[];

namespace {

constexpr int THREADS = 256, WARP = 32;

/* Asking for one block a processor lets the compiler take the registers it needs, and spill none.
 */
template <class Job>
__global__ void __launch_bounds__(THREADS, 1)
    run_blocks(const __grid_constant__ Job job, int64_t items) {
    auto &shared = *reinterpret_cast<typename Job::shared *>(asz_shared_memory);
    for (int64_t item = blockIdx.x; item < items; item += gridDim.x) {
        job(item, shared);
        if (!std::is_empty_v<typename Job::shared>)
            __syncthreads();
    }
}

/* An item for each block: job(item, shared), where Job::shared is the block's shared memory. */
template <class Job> void launch_blocks(asz_queue &queue, int64_t items, const Job &job) {
    static_assert(sizeof(typename Job::shared) <= size_t{48} * 1024 && sizeof job < 4000);
    if (items == 0 || !queue.ok())
        return;
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3((unsigned)min64(items, queue.device().limits.most_blocks));
    config.blockDim = dim3(THREADS);
    config.dynamicSmemBytes = sizeof(typename Job::shared);
    config.stream = queue.device().stream;
    queue.check(cudaLaunchKernelEx(&config, run_blocks<Job>, job, items), "a kernel's launch");
}

template <class Index, class Job> struct per_thread {
    struct shared {};
    Job job;
    int64_t items;

    DEVICE void operator()(int64_t block, shared &) const {
        const int64_t item = block * THREADS + threadIdx.x;
        if (item < items)
            job((Index)item);
    }
};

/* An item for each thread: job(item). */
template <class Index = int64_t, class Job>
void launch_threads(asz_queue &queue, int64_t items, const Job &job) {
    launch_blocks(queue, ceil_div(items, THREADS), per_thread<Index, Job>{job, items});
}

/* The same for a call operator that is a template over the type of its index and its offsets. */
template <class Job>
void launch_indexed(asz_queue &queue, int64_t items, const Job &job, bool wide = false) {
    if (!wide && queue.is_narrow(items))
        launch_threads<int32_t>(queue, items, job);
    else
        launch_threads<int64_t>(queue, items, job);
}

} // namespace

#endif
