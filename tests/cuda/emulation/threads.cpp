/* Grids, blocks and threads. Blocks run one at a time, in shuffled order. A block's threads are
 * fibers; each runs until it must wait, and the next is drawn at random. So a missing barrier soon
 * gives a wrong result. */
#undef _FORTIFY_SOURCE /* It forbids a longjmp to another stack. */

#include <algorithm>
#include <csetjmp>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include <ucontext.h>

#include "machine.h"

namespace {

constexpr unsigned MOST_THREADS = 1024, WARP = 32;
constexpr size_t MOST_SHARED = size_t{48} * 1024, SHARED_GUARD = 4096, MOST_ARGUMENTS = 4096;
constexpr size_t STACK_BYTES = size_t{64} * 1024 + 192; /* staggered across the cache's sets */

} // namespace

dim3 threadIdx, blockIdx, blockDim, gridDim;
alignas(16) char asz_shared_memory[MOST_SHARED + SHARED_GUARD];

namespace {

struct fiber {
    jmp_buf context;
    unsigned received; /* from the barrier or the ballot that it waited at */
};

/* Threads that wait for each other, and what they have brought. */
struct meeting {
    std::vector<unsigned> waiting;
    unsigned bits = 0;
};

fiber fibers[MOST_THREADS];
alignas(64) char stacks[MOST_THREADS][STACK_BYTES];
unsigned started, unfinished;
jmp_buf host;
const std::function<void()> *kernel;
std::vector<unsigned> ready;
meeting barrier, ballots[MOST_THREADS / WARP];
std::minstd_rand dice; /* NOLINT(cert-*): runs must repeat */

/* NOLINTBEGIN(cert-err52-cpp): these jumps switch stacks, and unwind nothing. */

[[noreturn]] void resume_any() {
    if (ready.empty() && unfinished > 0)
        emulation::fault("threads wait at a barrier or a ballot that others never reach");
    if (ready.empty())
        _longjmp(host, 1);
    std::swap(ready[(uint64_t)dice() * ready.size() >> 31], ready.back());
    threadIdx.x = ready.back();
    ready.pop_back();
    _longjmp(fibers[threadIdx.x].context, 1);
}

void suspend() {
    if (_setjmp(fibers[threadIdx.x].context) == 0)
        resume_any();
}

[[noreturn]] void fiber_main() {
    for (;;) {
        suspend();
        (*kernel)();
        unfinished--;
    }
}

/* Runs the next fiber up to its first wait. */
void start_fiber() {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stacks[started], 0, STACK_BYTES};
    makecontext(&context, fiber_main, 0);
    threadIdx.x = started++;
    if (_setjmp(host) == 0)
        setcontext(&context);
}

void run_block(unsigned block, size_t shared_bytes) {
    blockIdx.x = block;
    std::memset(asz_shared_memory, 0xff, shared_bytes + SHARED_GUARD);
    ready.resize(unfinished = blockDim.x);
    std::iota(ready.begin(), ready.end(), 0U);
    if (_setjmp(host) == 0)
        resume_any();
    const char *guard = asz_shared_memory + shared_bytes;
    if (guard[0] != (char)0xff || std::memcmp(guard, guard + 1, SHARED_GUARD - 1) != 0)
        emulation::fault("a write past the block's shared memory");
}

/* NOLINTEND(cert-err52-cpp) */

unsigned meet(meeting &m, unsigned members, unsigned bits) {
    m.bits |= bits;
    m.waiting.push_back(threadIdx.x);
    if (m.waiting.size() == members) {
        for (const unsigned thread : m.waiting)
            fibers[thread].received = m.bits;
        ready.insert(ready.end(), m.waiting.begin(), m.waiting.end());
        m.waiting.clear();
        m.bits = 0;
    }
    suspend();
    return fibers[threadIdx.x].received;
}

void run_grid(const cudaLaunchConfig_t &config, unsigned end_blocks,
              const std::function<void()> &thread) {
    if (config.gridDim.y * config.gridDim.z * config.blockDim.y * config.blockDim.z != 1)
        emulation::fault("only one dimension of a grid and a block is emulated");
    gridDim = config.gridDim;
    blockDim = config.blockDim;
    kernel = &thread;
    while (started < blockDim.x)
        start_fiber();
    std::vector<unsigned> blocks(end_blocks ? std::min(gridDim.x, 2 * end_blocks) : gridDim.x);
    for (unsigned i = 0; i < blocks.size(); i++)
        blocks[i] = i % 2 ? gridDim.x - 1 - i / 2 : i / 2;
    std::shuffle(blocks.begin(), blocks.end(), dice);
    for (const unsigned block : blocks)
        run_block(block, config.dynamicSmemBytes);
}

bool is_valid(const cudaLaunchConfig_t &c) {
    const dim3 grid = c.gridDim, block = c.blockDim;
    return grid.x > 0 && grid.y > 0 && grid.z > 0 && grid.x <= INT32_MAX && grid.y <= 65535 &&
           grid.z <= 65535 && block.x > 0 && block.y > 0 && block.z > 0 && block.z <= 64 &&
           (uint64_t)block.x * block.y * block.z <= MOST_THREADS &&
           c.dynamicSmemBytes <= MOST_SHARED;
}

} // namespace

int __syncthreads_or(int predicate) { return (int)meet(barrier, blockDim.x, predicate != 0); }

unsigned __ballot_sync(unsigned lanes, int predicate) {
    if (lanes != ~0U)
        emulation::fault("only whole warps are emulated");
    return meet(ballots[threadIdx.x / WARP], WARP,
                (unsigned)(predicate != 0) << threadIdx.x % WARP);
}

void emulated_yield() {
    if (dice() % 16 == 0) {
        ready.push_back(threadIdx.x);
        suspend();
    }
}

cudaError_t emulated_launch(const cudaLaunchConfig_t &config, size_t argument_bytes,
                            std::function<void()> thread) {
    if (!is_valid(config) || argument_bytes > MOST_ARGUMENTS)
        return emulation::failed(cudaErrorInvalidConfiguration);
    emulated.launches++;
    emulated.largest_grid = std::max<int64_t>(emulated.largest_grid, config.gridDim.x);
    return emulation::enqueue(config.stream,
                              [config, ends = (unsigned)emulated.end_blocks,
                               thread = std::move(thread)] { run_grid(config, ends, thread); });
}
