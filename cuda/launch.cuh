/* The one way that kernels are launched. A job is a plain struct, copied to the GPU, with:
 *
 *   THREADS     the most that a block has
 *   BLOCKS      how many a multiprocessor should hold at once, which limits the registers
 *   shared      its shared memory, which may be no_shared_memory
 *   operator()  (block_place, shared &), the work of one block
 *
 * Blocks are counted in 64 bits on each axis. More than a grid can have take several grids, so no
 * kernel loops over its blocks, or divides to find its place. */
#ifndef ASZ_CUDA_LAUNCH_CUH
#define ASZ_CUDA_LAUNCH_CUH

#include <type_traits>

#include "queue.cuh"

extern __shared__ __align__(16) char asz_shared_memory[];

namespace {

/* What every GPU allows. */
constexpr int MOST_RESIDENT_THREADS = 1024, MOST_BLOCKS_IN_Y_AND_Z = 65535;
constexpr size_t MOST_SHARED_BYTES = size_t{48} * 1024, MOST_JOB_BYTES = 4000;

struct block_counts {
    int64_t x, y = 1, z = 1;
};

struct block_place {
    int64_t x, y, z;
};

struct no_shared_memory {};

template <class Job>
__global__ void __launch_bounds__(Job::THREADS, Job::BLOCKS)
    run_blocks(const __grid_constant__ Job job, block_place first) {
    job(block_place{first.x + blockIdx.x, first.y + blockIdx.y, first.z + blockIdx.z},
        *reinterpret_cast<typename Job::shared *>(asz_shared_memory));
}

template <class Job>
void launch_blocks(asz_queue &queue, block_counts blocks, const Job &job,
                   dim3 threads = Job::THREADS) {
    using shared = typename Job::shared;
    static_assert(sizeof(shared) <= MOST_SHARED_BYTES && sizeof job <= MOST_JOB_BYTES &&
                  Job::THREADS * Job::BLOCKS <= MOST_RESIDENT_THREADS);
    cudaLaunchConfig_t config = {};
    config.blockDim = threads;
    config.dynamicSmemBytes = std::is_empty_v<shared> ? 0 : sizeof(shared);
    config.stream = queue.device().stream;
    const int64_t in_x = queue.device().limits.most_blocks,
                  in_others = min64(in_x, MOST_BLOCKS_IN_Y_AND_Z);
    for (int64_t z = 0; z < blocks.z; z += in_others) {
        for (int64_t y = 0; y < blocks.y; y += in_others) {
            for (int64_t x = 0; x < blocks.x && queue.ok(); x += in_x) {
                config.gridDim = dim3((unsigned)min64(blocks.x - x, in_x),
                                      (unsigned)min64(blocks.y - y, in_others),
                                      (unsigned)min64(blocks.z - z, in_others));
                queue.check(cudaLaunchKernelEx(&config, run_blocks<Job>, job, block_place{x, y, z}),
                            "a kernel's launch");
            }
        }
    }
}

/* The least power of two that is not below a count, or else `most`. */
__host__ __device__ inline int power_of_two_for(int64_t count, int most) {
    int power = 1;
    while (power < most && power < count)
        power *= 2;
    return power;
}

/* Into how many parts to cut each of so few pieces of work, to have about `wanted` of them. It goes
 * by the shapes alone, so every GPU adds in the same order. */
inline int64_t parts_for(int64_t pieces, int64_t most, int64_t wanted = 1024) {
    return max64(min64(wanted / pieces, most), 1);
}

/* Calls use(constant) with the listed one that equals `value`, or else with the last. */
template <auto FIRST, auto... REST, class Use> void with_constant(decltype(FIRST) value, Use use) {
    if constexpr (sizeof...(REST) > 0) {
        if (value != FIRST)
            return with_constant<REST...>(value, use);
    }
    use(std::integral_constant<decltype(FIRST), FIRST>{});
}

template <class Index, class Job> struct per_thread {
    static constexpr int THREADS = 256, BLOCKS = 1;
    using shared = no_shared_memory;
    Job job;
    int64_t items;

    DEVICE void operator()(block_place block, shared &) const {
        const int64_t item = block.x * THREADS + threadIdx.x;
        if (item < items)
            job((Index)item);
    }
};

/* For a job that has only an operator()(item), the work of one thread. */
template <class Index = int64_t, class Job>
void launch_threads(asz_queue &queue, int64_t items, const Job &job) {
    using threads = per_thread<Index, Job>;
    launch_blocks(queue, {ceil_div(items, threads::THREADS)}, threads{job, items});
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
