/* CUDA C++ on the host: the library's .cu files compile against this with a plain C++ compiler. */
#ifndef EMULATED_CUDA_RUNTIME_H
#define EMULATED_CUDA_RUNTIME_H

#include <cstdint>
#include <cstring>
#include <functional>

#include "cuda_runtime_api.h"

#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)
#define __align__(bytes) __attribute__((aligned(bytes)))

/* All of a block's threads are fibers of one host thread. That thread's own storage is thus a place
 * that they share, and that can be found and spoiled before each block. */
#define __shared__ thread_local

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) noexcept
        : x(across), y(down), z(deep) {}
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

int __syncthreads_or(int predicate);
inline void __syncthreads() { __syncthreads_or(0); }

inline int min(int a, int b) { return a < b ? a : b; }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }

/* ---- Warps ---- */

enum class emulated_step { sync, vote, shuffle, shuffle_up, shuffle_down, shuffle_xor };

/* Waits until all 32 lanes have come to such a step, and returns what each of them brought. */
const uint64_t *emulated_exchange(emulated_step step, unsigned lanes, uint64_t brought);
unsigned emulated_lane();

inline void __syncwarp(unsigned lanes = ~0U) { emulated_exchange(emulated_step::sync, lanes, 0); }

unsigned __ballot_sync(unsigned lanes, int predicate);
inline int __any_sync(unsigned lanes, int predicate) {
    return __ballot_sync(lanes, predicate) != 0;
}
inline int __all_sync(unsigned lanes, int predicate) { return !__any_sync(lanes, !predicate); }

/* A source past either end of the warp stands for the lane itself. */
template <class Value>
Value emulated_shuffle(emulated_step step, unsigned lanes, Value value, unsigned source) {
    static_assert(sizeof value == 4 || sizeof value == 8);
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    const unsigned lane = source < 32 ? source : emulated_lane();
    std::memcpy(&value, emulated_exchange(step, lanes, bits) + lane, sizeof value);
    return value;
}

template <class Value> Value __shfl_sync(unsigned lanes, Value value, int source) {
    return emulated_shuffle(emulated_step::shuffle, lanes, value, (unsigned)source % 32);
}
template <class Value> Value __shfl_up_sync(unsigned lanes, Value value, unsigned by) {
    return emulated_shuffle(emulated_step::shuffle_up, lanes, value, emulated_lane() - by);
}
template <class Value> Value __shfl_down_sync(unsigned lanes, Value value, unsigned by) {
    return emulated_shuffle(emulated_step::shuffle_down, lanes, value, emulated_lane() + by);
}
template <class Value> Value __shfl_xor_sync(unsigned lanes, Value value, int bits) {
    return emulated_shuffle(emulated_step::shuffle_xor, lanes, value,
                            emulated_lane() ^ (unsigned)bits);
}

/* ---- Atomics. Other threads get a turn first, so they arrive in any order. ---- */

void emulated_yield();

template <class Value, class Update> Value emulated_atomic(Value *at, Update update) {
    emulated_yield();
    const Value old = *at;
    *at = update(old);
    return old;
}

template <class Value> Value atomicAdd(Value *at, Value term) {
    return emulated_atomic(at, [=](Value old) { return old + term; });
}
template <class Value> Value atomicMin(Value *at, Value other) {
    return emulated_atomic(at, [=](Value old) { return other < old ? other : old; });
}
template <class Value> Value atomicMax(Value *at, Value other) {
    return emulated_atomic(at, [=](Value old) { return other > old ? other : old; });
}
template <class Value> Value atomicOr(Value *at, Value bits) {
    return emulated_atomic(at, [=](Value old) { return old | bits; });
}
template <class Value> Value atomicCAS(Value *at, Value expected, Value replacement) {
    return emulated_atomic(at, [=](Value old) { return old == expected ? replacement : old; });
}

/* ---- Launches ---- */

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
};

cudaError_t emulated_launch(const cudaLaunchConfig_t &config, size_t argument_bytes,
                            std::function<void()> thread);

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...),
                               const Arguments &...arguments) {
    return emulated_launch(*config, (sizeof(Parameters) + ...), [=] { kernel(arguments...); });
}

#endif
