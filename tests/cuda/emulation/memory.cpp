/* Device memory, apart from the host's: it is inaccessible except while queued work runs. */
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <utility>

#include <sys/mman.h>
#include <unistd.h>

#include "machine.h"

struct emulated_pool {
    int device;
};

namespace {

const size_t PAGE = (size_t)sysconf(_SC_PAGESIZE);
constexpr size_t MOST_POISON = size_t{1} << 24, MOST_MEMORY = size_t{1} << 40;

/* It ends within 16 bytes of a guard page. */
struct allocation {
    char *pages;
    size_t page_bytes, bytes;
    int device;
    bool freed; /* by queued work that has yet to run */
};

/* Never destroyed, since work that is still queued at exit may hold memory. */
auto &allocations = *new std::map<const char *, allocation>; /* NOLINT(cert-err58-cpp) */

const allocation *holder_of(const void *data, size_t bytes) {
    const char *first = static_cast<const char *>(data);
    auto found = allocations.upper_bound(first);
    if (found == allocations.begin())
        return nullptr;
    --found;
    return !found->second.freed && first + bytes <= found->first + found->second.bytes
               ? &found->second
               : nullptr;
}

void protect(const allocation &a, bool open) {
    if (mprotect(a.pages, a.page_bytes, open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0)
        emulation::fault("mprotect failed");
}

void unmap(const void *data) {
    const auto found = allocations.find(static_cast<const char *>(data));
    munmap(found->second.pages - PAGE, found->second.page_bytes + 2 * PAGE);
    allocations.erase(found);
}

const allocation &mark_freed(const void *data) {
    const auto found = allocations.find(static_cast<const char *>(data));
    if (found == allocations.end() || found->second.freed)
        emulation::fault("freeing what is not an allocation");
    found->second.freed = true;
    emulated.allocations--;
    return found->second;
}

/* Its pages must be open. */
void poison(const allocation &a) {
    if (!emulated.end_blocks && a.page_bytes <= MOST_POISON)
        std::memset(a.pages, 0xff, a.page_bytes);
}

cudaError_t allocate(void **data, size_t bytes) {
    if (emulation::fails_now() || bytes > MOST_MEMORY)
        return emulation::failed(cudaErrorMemoryAllocation);
    const size_t page_bytes = (bytes + PAGE - 1) / PAGE * PAGE;
    void *mapping = mmap(nullptr, page_bytes + 2 * PAGE, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return emulation::failed(cudaErrorMemoryAllocation);
    const allocation a = {static_cast<char *>(mapping) + PAGE, page_bytes, bytes,
                          emulation::current_device(), false};
    protect(a, true);
    poison(a);
    protect(a, false);
    /* A size in whole units of 256 bytes thus gets CUDA's own alignment. */
    char *const first = a.pages + (page_bytes - bytes) / 16 * 16;
    allocations[first] = a;
    emulated.allocations++;
    *data = first;
    return cudaSuccess;
}

} // namespace

bool emulation::is_on_device(const void *data, size_t bytes) {
    const allocation *holder = holder_of(data, bytes);
    return holder && holder->device == current_device();
}

void emulation::set_device_memory_open(bool open) {
    for (const auto &[data, a] : allocations)
        protect(a, open);
}

cudaError_t cudaMalloc(void **data, size_t bytes) {
    const cudaError_t error = emulation::check_uncaptured();
    return error != cudaSuccess ? error : allocate(data, bytes);
}

cudaError_t cudaFree(void *data) {
    const cudaError_t error = emulation::check_uncaptured();
    if (data && error == cudaSuccess) {
        emulation::drain_all();
        mark_freed(data);
        unmap(data);
    }
    return error;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties) {
    if (emulated.no_pools || emulation::fails_now() ||
        properties->allocType != cudaMemAllocationTypePinned ||
        properties->location.type != cudaMemLocationTypeDevice)
        return emulation::failed(cudaErrorNotSupported);
    *pool = new emulated_pool{properties->location.id};
    emulated.release_threshold = 0;
    emulated.allocations++;
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void *value) {
    emulated.release_threshold = *static_cast<const uint64_t *>(value);
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    delete pool;
    emulated.allocations--;
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **data, size_t bytes, cudaMemPool_t pool, cudaStream_t) {
    if (pool->device != emulation::current_device())
        emulation::fault("the pool is another device's");
    const cudaError_t error = allocate(data, bytes);
    if (error == cudaSuccess)
        emulated.most_scratch = std::max(emulated.most_scratch, emulated.scratch += (int64_t)bytes);
    return error;
}

/* The memory goes once this step can run no more, which in a graph is long after its first run. */
cudaError_t cudaFreeAsync(void *data, cudaStream_t stream) {
    const int failing_call = std::exchange(emulated.failing_call, 0);
    emulated.scratch -= (int64_t)mark_freed(data).bytes;
    const cudaError_t error = emulation::enqueue(
        stream, [held = std::shared_ptr<char>(static_cast<char *>(data), unmap)] {
            poison(allocations.at(held.get()));
        });
    emulated.failing_call = failing_call;
    return error;
}

cudaError_t cudaHostAlloc(void **data, size_t bytes, unsigned) {
    *data = emulation::fails_now() ? nullptr : std::malloc(bytes);
    if (*data)
        std::memset(*data, emulated.end_blocks ? 0 : 0xff, bytes);
    emulated.allocations += *data != nullptr;
    return *data ? cudaSuccess : emulation::failed(cudaErrorMemoryAllocation);
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *on_host, unsigned) {
    *on_device = on_host;
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *data) {
    emulated.allocations -= data != nullptr;
    std::free(data);
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *found, const void *data) {
    (void)emulation::current_device();
    const allocation *holder = holder_of(data, 1);
    *found = holder ? cudaPointerAttributes{cudaMemoryTypeDevice, holder->device,
                                            const_cast<void *>(data)}
                    : cudaPointerAttributes{};
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    const bool upload = kind == cudaMemcpyHostToDevice;
    const void *const other = upload ? from : to;
    if (!emulation::is_on_device(upload ? to : from, bytes) ||
        (kind == cudaMemcpyDefault ? !emulation::is_on_device(other, bytes)
                                   : holder_of(other, 1) != nullptr))
        return emulation::failed(cudaErrorInvalidValue);
    return emulation::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

/* Whole pages of zeros are given back, so that a vast sparse tensor costs no memory. */
cudaError_t cudaMemsetAsync(void *data, int value, size_t bytes, cudaStream_t stream) {
    if (!emulation::is_on_device(data, bytes))
        return emulation::failed(cudaErrorInvalidValue);
    return emulation::enqueue(stream, [=] {
        char *const first = static_cast<char *>(data);
        const size_t head = std::min(-(uintptr_t)first % PAGE, bytes),
                     whole = (bytes - head) / PAGE * PAGE;
        if (value != 0 || madvise(first + head, whole, MADV_DONTNEED) != 0)
            std::memset(first + head, value, whole);
        std::memset(first, value, head);
        std::memset(first + head + whole, value, bytes - head - whole);
    });
}
