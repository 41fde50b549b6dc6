/* CUDA C++ on the host: the library's .cu files compile against this with a plain C++ compiler. */
#ifndef EMULATED_CUDA_RUNTIME_H
#define EMULATED_CUDA_RUNTIME_H

#include <functional>

#include "cuda_runtime_api.h"

#define __host__
#define __device__
#define __global__
#define __shared__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)
#define __align__(bytes) __attribute__((aligned(bytes)))

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) noexcept
        : x(across), y(down), z(deep) {}
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

int __syncthreads_or(int predicate);
inline void __syncthreads() { __syncthreads_or(0); }
unsigned __ballot_sync(unsigned lanes, int predicate);
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }

/* Other threads get a turn first, so additions arrive in any order. */
void emulated_yield();
template <class Real> Real atomicAdd(Real *sum, Real term) {
    emulated_yield();
    const Real old = *sum;
    *sum = old + term;
    return old;
}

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
