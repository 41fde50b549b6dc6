/* Device memory, apart from the host's: it is inaccessible except while queued work runs. */
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>

#include <sys/mman.h>
#include <unistd.h>

#include "machine.h"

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

std::map<const char *, allocation> allocations;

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

void mark_freed(const void *data) {
    const auto found = allocations.find(static_cast<const char *>(data));
    if (found == allocations.end() || found->second.freed)
        emulation::fault("freeing what is not an allocation");
    found->second.freed = true;
    emulated.allocations--;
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
    if (emulation::fails_now() || bytes > MOST_MEMORY)
        return emulation::failed(cudaErrorMemoryAllocation);
    const size_t page_bytes = (bytes + PAGE - 1) / PAGE * PAGE;
    void *mapping = mmap(nullptr, page_bytes + 2 * PAGE, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return emulation::failed(cudaErrorMemoryAllocation);
    const allocation a = {static_cast<char *>(mapping) + PAGE, page_bytes, bytes,
                          emulation::current_device(), false};
    if (!emulated.end_blocks && page_bytes <= MOST_POISON) {
        protect(a, true);
        std::memset(a.pages, 0xff, page_bytes);
        protect(a, false);
    }
    char *const first = a.pages + (page_bytes - bytes) / 16 * 16;
    allocations[first] = a;
    emulated.allocations++;
    emulated.largest_allocation = std::max(emulated.largest_allocation, (int64_t)bytes);
    *data = first;
    return cudaSuccess;
}

cudaError_t cudaFree(void *data) {
    if (data) {
        emulation::drain_all();
        mark_freed(data);
        unmap(data);
    }
    return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **data, size_t bytes, cudaStream_t) {
    return emulated.no_pools ? emulation::failed(cudaErrorNotSupported) : cudaMalloc(data, bytes);
}

cudaError_t cudaFreeAsync(void *data, cudaStream_t stream) {
    const int failing_call = std::exchange(emulated.failing_call, 0);
    mark_freed(data);
    const cudaError_t error = emulation::enqueue(stream, [data] { unmap(data); });
    emulated.failing_call = failing_call;
    return error;
}

cudaError_t cudaMallocHost(void **data, size_t bytes) {
    *data = emulation::fails_now() ? nullptr : std::malloc(bytes);
    emulated.allocations += *data != nullptr;
    return *data ? cudaSuccess : emulation::failed(cudaErrorMemoryAllocation);
}

cudaError_t cudaFreeHost(void *data) {
    emulated.allocations -= data != nullptr;
    std::free(data);
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *found, const void *data) {
    const allocation *holder = holder_of(data, 1);
    *found = holder ? cudaPointerAttributes{cudaMemoryTypeDevice, holder->device,
                                            const_cast<void *>(data)}
                    : cudaPointerAttributes{};
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    const bool upload = kind == cudaMemcpyHostToDevice;
    if (!emulation::is_on_device(upload ? to : from, bytes) || holder_of(upload ? from : to, 1))
        return emulation::failed(cudaErrorInvalidValue);
    return emulation::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

/* Whole pages of zeros are given back, so that a vast sparse tensor costs no memory. */
cudaError_t cudaMemsetAsync(void *data, int value, size_t bytes, cudaStream_t stream) {
    if (!emulation::is_on_device(data, bytes))
        return emulation::failed(cudaErrorInvalidValue);
    return emulation::enqueue(stream, [=] {
        if (value != 0 || ((uintptr_t)data | bytes) % PAGE != 0 ||
            madvise(data, bytes, MADV_DONTNEED) != 0)
            std::memset(data, value, bytes);
    });
}
