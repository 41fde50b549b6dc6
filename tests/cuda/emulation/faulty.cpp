/* Mistakes that the emulation must catch. */
#include <sys/wait.h>
#include <unistd.h>

#include "cublas_v2.h"
#include "machine.h"

namespace {

constexpr unsigned THREADS = 64;

enum class waiting { not_at_all, for_the_warp, for_the_block };

/* Each thread reads what another wrote, `apart` before it; which works if they run in order. */
void pass_on(int *mistakes, unsigned apart, waiting how) {
    __shared__ int written[THREADS];
    const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
    written[thread] = 1;
    if (how == waiting::for_the_warp)
        __syncwarp();
    else if (how == waiting::for_the_block)
        __syncthreads();
    if ((thread & apart) && written[thread - apart] != 1)
        ++*mistakes;
}

template <class... Arguments>
int mistakes_of(void (*kernel)(int *, Arguments...), Arguments... of) {
    int mistakes = 0;
    const cudaLaunchConfig_t config = {{8, 6, 4}, {16, THREADS / 16}, 0, nullptr};
    if (cudaLaunchKernelEx(&config, kernel, &mistakes, of...) != cudaSuccess)
        return -1;
    cudaStreamSynchronize(nullptr);
    return mistakes;
}

/* Against the values that CUDA's manual gives. */
void exchange(int *mistakes) {
    const int lane = (int)(threadIdx.y % 2 * 16 + threadIdx.x);
    const bool right[] = {__shfl_sync(~0U, lane, lane + 33) == (lane + 1) % 32,
                          __shfl_up_sync(~0U, lane, 3) == (lane < 3 ? lane : lane - 3),
                          __shfl_down_sync(~0U, 0.5 * lane, 3) ==
                              0.5 * (lane > 28 ? lane : lane + 3),
                          __shfl_xor_sync(~0U, lane, 5) == (lane ^ 5),
                          __ballot_sync(~0U, lane % 4 == 1) == 0x22222222,
                          __any_sync(~0U, lane == 9) != 0,
                          __all_sync(~0U, lane != 9) == 0};
    for (const bool is_right : right)
        *mistakes += !is_right;
}

void shuffle_in_half_a_warp(int *) {
    if (threadIdx.y % 2)
        __shfl_xor_sync(~0U, 0, 1);
}

bool is_fatal(void (*mistake)()) {
    const pid_t child = fork();
    if (child == 0) {
        close(STDERR_FILENO);
        mistake();
        _exit(0);
    }
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFSIGNALED(status);
}

struct alignas(16) four_floats {
    float of[4];
};

volatile int first_float;
volatile float loaded;

void load_four_floats() {
    alignas(16) static float floats[8];
    const four_floats four = *reinterpret_cast<const four_floats *>(floats + first_float);
    loaded = four.of[3];
}

} // namespace

bool emulation_sees_a_missing_barrier() {
    return mistakes_of(pass_on, 1U, waiting::not_at_all) > 0 &&
           mistakes_of(pass_on, 1U, waiting::for_the_warp) == 0 &&
           mistakes_of(pass_on, 32U, waiting::for_the_warp) > 0 &&
           mistakes_of(pass_on, 32U, waiting::for_the_block) == 0;
}

bool emulation_exchanges_within_whole_warps() {
    return mistakes_of(exchange) == 0 && is_fatal([] { mistakes_of(shuffle_in_half_a_warp); });
}

bool emulation_sees_a_misaligned_load() {
    first_float = 4;
    const bool refuses_a_sound_one = is_fatal(load_four_floats);
    first_float = 2;
    return !refuses_a_sound_one && is_fatal(load_four_floats);
}

bool emulation_refuses_bad_launches() {
    const cudaLaunchConfig_t bad[] = {{0, THREADS, 0, nullptr},
                                      {1U << 31, THREADS, 0, nullptr},
                                      {{1, 65536}, THREADS, 0, nullptr},
                                      {{1, 1, 65536}, THREADS, 0, nullptr},
                                      {1, 1025, 0, nullptr},
                                      {1, {1, 1, 65}, 0, nullptr},
                                      {1, THREADS, 48 * 1024 + 1, nullptr}};
    bool refused = true;
    for (const cudaLaunchConfig_t &config : bad)
        refused = refused &&
                  cudaLaunchKernelEx(&config, exchange, nullptr) == cudaErrorInvalidConfiguration &&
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
