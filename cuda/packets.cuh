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

/* So many bytes, as the machine's own words. */
template <int BYTES>
using bits_of_size =
    std::conditional_t<BYTES == 1, uint8_t,
                       std::conditional_t<BYTES == 2, uint16_t, packet<uint32_t, (BYTES + 3) / 4>>>;

/* Of f32, f16, bf16 or u8. */
constexpr __host__ __device__ int size_of(asz_dtype dtype) {
    return dtype == ASZ_F32 ? 4 : dtype == ASZ_U8 ? 1 : 2;
}

/* A packet of such a dtype, whose elements are read and set as reals. */
template <asz_dtype DTYPE, int ELEMENTS> struct dtype_packet {
    static constexpr int COUNT = ELEMENTS, SIZE = size_of(DTYPE);
    bits_of_size<COUNT * SIZE> bits;

    DEVICE real operator[](int i) const {
        std::conditional_t<DTYPE == ASZ_F32, float, bits_of_size<SIZE>> element;
        memcpy(&element, reinterpret_cast<const char *>(&bits) + (ptrdiff_t)i * SIZE, SIZE);
        return v_load_as(DTYPE, &element);
    }

    DEVICE void set(int i, real value) {
        std::conditional_t<DTYPE == ASZ_F32, float, bits_of_size<SIZE>> element;
        v_store_as(DTYPE, &element, value);
        memcpy(reinterpret_cast<char *>(&bits) + (ptrdiff_t)i * SIZE, &element, SIZE);
    }
};

} // namespace

#endif
