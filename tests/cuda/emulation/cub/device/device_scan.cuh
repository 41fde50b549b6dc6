/* CUB's exclusive sum, for the emulation. Like the real one it sums in the type of its input, and
 * does nothing but report a size when it gets no room. */
#ifndef EMULATED_CUB_DEVICE_SCAN_CUH
#define EMULATED_CUB_DEVICE_SCAN_CUH

#include "machine.h"

namespace cub {
struct DeviceScan {
    template <class In, class Out, class Count>
    static cudaError_t ExclusiveSum(void *room, size_t &bytes, In *in, Out *out, Count count,
                                    cudaStream_t stream) {
        const size_t needed = 767 + (size_t)count / 100;
        if (!room) {
            bytes = needed;
            return cudaSuccess;
        }
        if (bytes < needed || !emulation::is_on_device(room, needed) ||
            !emulation::is_on_device(in, (size_t)count * sizeof *in) ||
            !emulation::is_on_device(out, (size_t)count * sizeof *out))
            return cudaErrorInvalidValue;
        return emulation::enqueue(stream, [=] {
            In sum = 0;
            for (Count i = 0; i < count; i++) {
                const In term = in[i];
                out[i] = sum;
                sum += term;
            }
        });
    }
};
} // namespace cub

#endif
