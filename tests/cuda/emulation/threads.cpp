/* Grids, blocks and threads. Blocks run one at a time, in shuffled order. A block's threads are
 * fibers; each runs until it must wait, and the next is drawn at random. So a missing barrier soon
 * gives a wrong result. */
#undef _FORTIFY_SOURCE /* It forbids a longjmp to another stack. */

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstring>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include <link.h>
#include <ucontext.h>

#include "machine.h"

namespace {

constexpr unsigned MOST_THREADS = 1024, WARP = 32;
constexpr size_t MOST_SHARED = size_t{48} * 1024, SHARED_GUARD = 4096, MOST_ARGUMENTS = 4096;
constexpr size_t STACK_BYTES = size_t{64} * 1024 + 192; /* staggered across the cache's sets */

} // namespace

dim3 threadIdx, blockIdx, blockDim, gridDim;
alignas(16) thread_local char asz_shared_memory[MOST_SHARED + SHARED_GUARD];

namespace {

struct fiber {
    jmp_buf context;
    dim3 index;
};

/* Threads that wait for each other. What they bring is passed on once the last has come, and so
 * stays as it is until each of them has come again. */
struct block_barrier {
    std::vector<unsigned> waiting;
    bool brought = false, passed_on = false;
};

struct warp_barrier {
    std::vector<unsigned> waiting;
    emulated_step step = emulated_step::sync;
    std::array<uint64_t, WARP> brought = {}, passed_on = {};
};

fiber fibers[MOST_THREADS];
alignas(64) char stacks[MOST_THREADS][STACK_BYTES];
unsigned started, unfinished, running, block_threads;
jmp_buf host;
const std::function<void()> *kernel;
std::vector<unsigned> ready;
block_barrier barrier;
warp_barrier warps[MOST_THREADS / WARP];
std::minstd_rand dice; /* NOLINT(cert-*): runs must repeat */

/* Gives every __shared__ variable the bits of a NaN, and of the dynamic array as much as is used.
 */
void spoil_shared_memory(size_t dynamic_bytes) {
    static char *first, *end;
    if (!first)
        dl_iterate_phdr(
            [](dl_phdr_info *program, size_t, void *) {
                first = static_cast<char *>(program->dlpi_tls_data);
                for (int i = 0; i < program->dlpi_phnum; i++)
                    if (program->dlpi_phdr[i].p_type == PT_TLS)
                        end = first + program->dlpi_phdr[i].p_memsz;
                return 1;
            },
            nullptr);
    const size_t dynamic = (uintptr_t)asz_shared_memory - (uintptr_t)first;
    std::fill(first, first + dynamic + dynamic_bytes + SHARED_GUARD, (char)0xff);
    std::fill(first + dynamic + sizeof asz_shared_memory, end, (char)0xff);
}

/* NOLINTBEGIN(cert-err52-cpp): these jumps switch stacks, and unwind nothing. */

[[noreturn]] void resume_any() {
    if (ready.empty() && unfinished > 0)
        emulation::fault("threads wait at a barrier, a vote or a shuffle that others never reach");
    if (ready.empty())
        _longjmp(host, 1);
    std::swap(ready[(uint64_t)dice() * ready.size() >> 31], ready.back());
    running = ready.back();
    ready.pop_back();
    threadIdx = fibers[running].index;
    _longjmp(fibers[running].context, 1);
}

void suspend() {
    if (_setjmp(fibers[running].context) == 0)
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
    running = started++;
    if (_setjmp(host) == 0)
        setcontext(&context);
}

void run_block(size_t shared_bytes) {
    spoil_shared_memory(shared_bytes);
    ready.resize(unfinished = block_threads);
    std::iota(ready.begin(), ready.end(), 0U);
    if (_setjmp(host) == 0)
        resume_any();
    const char *guard = asz_shared_memory + shared_bytes;
    if (guard[0] != (char)0xff || std::memcmp(guard, guard + 1, SHARED_GUARD - 1) != 0)
        emulation::fault("a write past the block's shared memory");
}

/* NOLINTEND(cert-err52-cpp) */

template <class Barrier> void wait_at(Barrier &b, unsigned members) {
    b.waiting.push_back(running);
    if (b.waiting.size() == members) {
        b.passed_on = std::exchange(b.brought, {});
        ready.insert(ready.end(), b.waiting.begin(), b.waiting.end());
        b.waiting.clear();
    }
    suspend();
}

uint64_t count_of(dim3 shape) { return (uint64_t)shape.x * shape.y * shape.z; }

dim3 index_in(dim3 shape, uint64_t number) {
    return {(unsigned)(number % shape.x), (unsigned)(number / shape.x % shape.y),
            (unsigned)(number / shape.x / shape.y)};
}

void run_grid(const cudaLaunchConfig_t &config, uint64_t end_blocks,
              const std::function<void()> &thread) {
    gridDim = config.gridDim;
    blockDim = config.blockDim;
    block_threads = (unsigned)count_of(blockDim);
    kernel = &thread;
    while (started < block_threads)
        start_fiber();
    for (unsigned i = 0; i < block_threads; i++)
        fibers[i].index = index_in(blockDim, i);
    const uint64_t count = count_of(gridDim);
    std::vector<uint64_t> blocks(end_blocks ? std::min(count, 2 * end_blocks) : count);
    for (uint64_t i = 0; i < blocks.size(); i++)
        blocks[i] = i % 2 ? count - 1 - i / 2 : i / 2;
    std::shuffle(blocks.begin(), blocks.end(), dice);
    for (const uint64_t block : blocks) {
        blockIdx = index_in(gridDim, block);
        run_block(config.dynamicSmemBytes);
    }
}

bool is_valid(const cudaLaunchConfig_t &c) {
    const dim3 grid = c.gridDim, block = c.blockDim;
    return grid.x > 0 && grid.y > 0 && grid.z > 0 && grid.x <= INT32_MAX && grid.y <= 65535 &&
           grid.z <= 65535 && block.x > 0 && block.y > 0 && block.z > 0 && block.z <= 64 &&
           count_of(block) <= MOST_THREADS && c.dynamicSmemBytes <= MOST_SHARED;
}

} // namespace

int __syncthreads_or(int predicate) {
    barrier.brought = barrier.brought || predicate;
    wait_at(barrier, block_threads);
    return barrier.passed_on;
}

unsigned emulated_lane() { return running % WARP; }

const uint64_t *emulated_exchange(emulated_step step, unsigned lanes, uint64_t brought) {
    warp_barrier &warp = warps[running / WARP];
    if (lanes != ~0U)
        emulation::fault("only whole warps are emulated");
    if (!warp.waiting.empty() && warp.step != step)
        emulation::fault("the lanes of a warp are at different votes or shuffles");
    warp.step = step;
    warp.brought[emulated_lane()] = brought;
    wait_at(warp, WARP);
    return warp.passed_on.data();
}

unsigned __ballot_sync(unsigned lanes, int predicate) {
    const uint64_t *bits = emulated_exchange(emulated_step::vote, lanes,
                                             (uint64_t)(predicate != 0) << emulated_lane());
    return (unsigned)std::accumulate(bits, bits + WARP, uint64_t{0});
}

void emulated_yield() {
    if (dice() % 16 == 0) {
        ready.push_back(running);
        suspend();
    }
}

cudaError_t emulated_launch(const cudaLaunchConfig_t &config, size_t argument_bytes,
                            std::function<void()> thread) {
    if (!is_valid(config) || argument_bytes > MOST_ARGUMENTS)
        return emulation::failed(cudaErrorInvalidConfiguration);
    emulated.launches++;
    emulated.largest_grid = std::max(emulated.largest_grid, (int64_t)count_of(config.gridDim));
    return emulation::enqueue(config.stream,
                              [config, ends = (unsigned)emulated.end_blocks,
                               thread = std::move(thread)] { run_grid(config, ends, thread); });
}
