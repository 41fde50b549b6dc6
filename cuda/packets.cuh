/* Packets: neighbouring elements that a thread moves with one instruction. */
#ifndef ASZ_CUDA_PACKETS_CUH
#define ASZ_CUDA_PACKETS_CUH

#include <type_traits>

#include "core.cuh"

namespace {

constexpr int PACKET_BYTES = 16; /* the widest */

template <class Element, int COUNT> struct alignas(COUNT * sizeof(Element)) packet {
    Element at[COUNT];
};
using four_floats = packet<float, 4>;

template <class Value> DEVICE Value load(const void *from) {
    return *static_cast<const Value *>(from);
}
template <class Value> DEVICE void store(void *to, const Value &value) {
    *static_cast<Value *>(to) = value;
}

/* Whether an address, and all that these strides lead to from it, are multiples of `bytes`. */
template <class... Strides>
__host__ __device__ bool is_aligned(int bytes, const void *data, Strides... strides) {
    return (((uintptr_t)data | ... | (uintptr_t)strides) & (uintptr_t)(bytes - 1)) == 0;
}

/* The same for the strides of one operand of a loop. */
inline bool is_aligned_along(int bytes, const asz_loop &loop, int operand) {
    for (int d = 0; d < loop.ndim; d++)
        if (loop.dim[d].stride[operand] % bytes != 0)
            return false;
    return true;
}

/* So many bytes, in words of up to four. */
template <int BYTES>
using bits_of_size = packet<
    std::conditional_t<BYTES == 1, uint8_t, std::conditional_t<BYTES == 2, uint16_t, uint32_t>>,
    (BYTES + 3) / 4>;

} // namespace

#endif
