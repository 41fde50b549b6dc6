/* A mask as bits. A thread reads those of 16 positions, mostly with one load, and so a warp has
 * those of a piece of 512. Its lanes then pass them around, to touch the data side by side. */
#ifndef ASZ_CUDA_MASK_BITS_CUH
#define ASZ_CUDA_MASK_BITS_CUH

#include "elements.cuh"
#include "packets.cuh"
#include "warps.cuh"

namespace {

constexpr int THREAD_POSITIONS = PACKET_BYTES, WARP_POSITIONS = WARP * THREAD_POSITIONS;

/* Bit i says whether byte i is not 0. */
DEVICE unsigned bits_of_bytes(uint32_t word) {
    const uint32_t tops = (((word & 0x7f7f7f7fU) + 0x7f7f7f7fU) | word) & 0x80808080U;
    return tops * 0x00204081U >> 28;
}

/* Of the positions from `first` on; false past the plan's last. */
DEVICE unsigned read_mask(const asz_mask_plan &plan, int64_t first) {
    const asz_sequence &mask = plan.mask;
    const int count = (int)min64(max64(plan.positions - first, 0), THREAD_POSITIONS);
    unsigned bits = 0;
    KEEP_LOOP
    for (int done = 0, run; done < count; done += run) {
        int64_t row = first + done;
        const int64_t column = take_digit(row, mask.length);
        const char *const from =
            mask.data + (offsets_at(mask.rows, row).of[0] + column * mask.stride);
        run = (int)min64(mask.length - column, count - done);
        if (run == THREAD_POSITIONS && mask.stride == 1 && is_aligned(PACKET_BYTES, from)) {
            const auto words = load<packet<uint32_t, 4>>(from);
            UNROLL
            for (int i = 0; i < 4; i++)
                bits |= bits_of_bytes(words.at[i]) << 4 * i;
        } else if (mask.stride == 0) {
            bits |= *from ? ((1U << run) - 1) << done : 0;
        } else {
            UNROLL_BY(4)
            for (int i = 0; i < run; i++)
                bits |= (unsigned)(from[i * mask.stride] != 0) << (done + i);
        }
    }
    return bits;
}

} // namespace

#endif
