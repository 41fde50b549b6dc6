/* Mistakes that the emulation must catch. */
#include "cublas_v2.h"
#include "machine.h"

extern char asz_shared_memory[];

namespace {

constexpr unsigned THREADS = 64;

/* Each thread reads what the one before it wrote, which works if they run in order. */
void pass_on(int *mistakes, bool with_barrier) {
    asz_shared_memory[threadIdx.x] = 1;
    if (with_barrier)
        __syncthreads();
    if (threadIdx.x > 0 && asz_shared_memory[threadIdx.x - 1] != 1)
        ++*mistakes;
}

int mistakes_of(bool with_barrier) {
    int mistakes = 0;
    const cudaLaunchConfig_t config = {1, THREADS, THREADS, nullptr};
    if (cudaLaunchKernelEx(&config, pass_on, &mistakes, with_barrier) != cudaSuccess)
        return -1;
    cudaStreamSynchronize(nullptr);
    return mistakes;
}

} // namespace

bool emulation_sees_a_missing_barrier() { return mistakes_of(true) == 0 && mistakes_of(false) > 0; }

bool emulation_refuses_bad_launches() {
    const cudaLaunchConfig_t bad[] = {{0, THREADS, 0, nullptr},
                                      {1U << 31, THREADS, 0, nullptr},
                                      {{1, 65536}, THREADS, 0, nullptr},
                                      {{1, 1, 65536}, THREADS, 0, nullptr},
                                      {1, 1025, 0, nullptr},
                                      {1, THREADS, 48 * 1024 + 1, nullptr}};
    bool refused = true;
    for (const cudaLaunchConfig_t &config : bad)
        refused =
            refused &&
            cudaLaunchKernelEx(&config, pass_on, nullptr, true) == cudaErrorInvalidConfiguration &&
            cudaGetLastError() != cudaSuccess;
    return refused;
}

bool emulation_refuses_bad_leading_dimensions() {
    const float one = 1;
    bool refused = true;
    for (int short_one = 0; short_one < 3; short_one++)
        refused =
            refused && cublasGemmStridedBatchedEx_64(
                           nullptr, CUBLAS_OP_N, CUBLAS_OP_T, 4, 5, 6, &one, nullptr, CUDA_R_32F,
                           4 - (short_one == 0), 0, nullptr, CUDA_R_32F, 5 - (short_one == 1), 0,
                           &one, nullptr, CUDA_R_32F, 4 - (short_one == 2), 0, 1,
                           CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_INVALID_VALUE;
    return refused;
}
