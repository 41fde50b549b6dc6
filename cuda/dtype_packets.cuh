/* Packets of f32, f16, bf16 or u8, whose elements are read and set as f32. */
#ifndef ASZ_CUDA_DTYPE_PACKETS_CUH
#define ASZ_CUDA_DTYPE_PACKETS_CUH

#include "packets.cuh"

namespace {

constexpr __host__ __device__ int size_of(asz_dtype dtype) {
    return dtype == ASZ_F32 ? 4 : dtype == ASZ_U8 ? 1 : 2;
}

template <asz_dtype DTYPE, int ELEMENTS> struct dtype_packet {
    static constexpr int COUNT = ELEMENTS, SIZE = size_of(DTYPE), IN_WORD = 4 / SIZE;
    bits_of_size<COUNT * SIZE> words;

    DEVICE float operator[](int i) const {
        const uint32_t word = words.at[i / IN_WORD];
        return DTYPE == ASZ_F32 ? float_of_bits(word) : v_unpack(DTYPE, word, i % IN_WORD);
    }

    /* For an element that is 0 so far. */
    DEVICE void set(int i, float value) {
        uint32_t bits = bits_of_float(value);
        if constexpr (DTYPE != ASZ_F32) {
            bits_of_size<SIZE> element = {};
            v_store_as(DTYPE, element.at, value);
            bits = element.at[0];
        }
        words.at[i / IN_WORD] |= bits << 8 * SIZE * (i % IN_WORD);
    }
};

} // namespace

#endif
