/* What the threads of a warp, or of a block, work out together. All of them must take part. */
#ifndef ASZ_CUDA_WARPS_CUH
#define ASZ_CUDA_WARPS_CUH

#include "launch.cuh"

namespace {

constexpr unsigned ALL_LANES = ~0U;

/* In a block of one dimension. */
DEVICE int own_thread() { return (int)threadIdx.x; }
DEVICE int own_lane() { return (int)(threadIdx.x % WARP); }
DEVICE int own_warp() { return (int)(threadIdx.x / WARP); }

/* visit(i) for each bit i that is set, the lowest first. A thread may do this alone. */
template <class Visit> DEVICE void each_bit(unsigned long long bits, Visit visit) {
    KEEP_LOOP
    for (; bits; bits &= bits - 1)
        visit(__ffsll((long long)bits) - 1);
}

/* Each lane gets the result of its group of neighbours, whose size is a power of two. */
template <class Value, class Combine>
DEVICE Value fold_lanes(Value value, int lanes, Combine combine) {
    UNROLL
    for (int apart = WARP / 2; apart > 0; apart /= 2)
        if (apart < lanes)
            value = combine(value, __shfl_xor_sync(ALL_LANES, value, apart));
    return value;
}

template <class Value> DEVICE Value sum_lanes(Value value, int lanes = WARP) {
    return fold_lanes(value, lanes, [](Value a, Value b) { return a + b; });
}

/* The sum over this lane and those before it. */
DEVICE int running_sum(int value) {
    UNROLL
    for (int apart = 1; apart < WARP; apart *= 2) {
        const int earlier = __shfl_up_sync(ALL_LANES, value, apart);
        value += own_lane() >= apart ? earlier : 0;
    }
    return value;
}

/* Shared memory through which a block of THREADS combines a value of each. */
template <class Value, int THREADS> struct block_fold {
    Value of_warp[THREADS / WARP];

    template <class Combine> DEVICE Value operator()(Value value, Combine combine) {
        value = fold_lanes(value, WARP, combine);
        __syncthreads(); /* The last fold has been read. */
        if (own_lane() == 0)
            of_warp[own_warp()] = value;
        __syncthreads();
        return fold_lanes(of_warp[own_lane() % (THREADS / WARP)], THREADS / WARP, combine);
    }

    DEVICE Value sum(Value value) {
        return (*this)(value, [](Value a, Value b) { return a + b; });
    }
};

} // namespace

#endif
