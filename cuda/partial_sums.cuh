/* Adding up sums that were cut into parts, always in the same order. */
#ifndef ASZ_CUDA_PARTIAL_SUMS_CUH
#define ASZ_CUDA_PARTIAL_SUMS_CUH

#include "launch.cuh"
#include "vec/compensated.h"

namespace {

/* A block's x axis has neighbouring results, and its y axis shares their parts. */
template <class Write> struct merge_job {
    static constexpr int THREADS = 512, BLOCKS = 1;
    struct shared {
        real sum[THREADS];
    };
    Write write;
    int64_t parts, results;
    const real *partials;

    DEVICE void operator()(block_place block, shared &memory) const {
        const int64_t result = block.x * blockDim.x + threadIdx.x;
        compensated total = {0, 0};
        UNROLL_BY(4)
        for (int64_t part = threadIdx.y; part < (result < results ? parts : 0); part += blockDim.y)
            add_compensated(&total, partials[part * results + result]);
        memory.sum[threadIdx.y * blockDim.x + threadIdx.x] = compensated_value(total);
        __syncthreads();
        if (threadIdx.y > 0 || result >= results)
            return;
        for (unsigned other = 1; other < blockDim.y; other++)
            add_compensated(&total, memory.sum[other * blockDim.x + threadIdx.x]);
        write(result, compensated_value(total));
    }
};

/* Room for [parts, results] sums; none if there is one part, whose sums are the results. */
class partial_sums {
  public:
    partial_sums(asz_queue &of, int64_t part_count, int64_t result_count)
        : queue(of), parts(part_count), results(result_count),
          room(of, parts > 1 ? parts * results : 0) {}

    real *data() const { return room.data(); }

    /* write(result's number, its sum) */
    template <class Write> void merge(const Write &write) const {
        constexpr int LEAST_PARTS_EACH = 8, THREADS = merge_job<Write>::THREADS;
        const int sharers = power_of_two_for(parts / LEAST_PARTS_EACH, THREADS / WARP),
                  across = THREADS / sharers;
        if (parts > 1)
            launch_blocks(queue, {ceil_div(results, across)},
                          merge_job<Write>{write, parts, results, data()},
                          dim3((unsigned)across, (unsigned)sharers));
    }

  private:
    asz_queue &queue;
    int64_t parts, results;
    scratch<real> room;
};

} // namespace

#endif
