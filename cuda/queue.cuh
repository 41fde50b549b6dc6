/* One call's use of the GPU. While it lives the context's device is the current one. It keeps the
 * first failure, after which it does nothing, so a sequence of steps needs one check at its end. */
#ifndef ASZ_CUDA_QUEUE_CUH
#define ASZ_CUDA_QUEUE_CUH

#include "device.cuh"

class asz_queue {
  public:
    explicit asz_queue(const asz_call *of);
    asz_queue(const asz_call *of, const asz_device_state &device);
    asz_queue(const asz_queue &) = delete;
    asz_queue &operator=(const asz_queue &) = delete;
    ~asz_queue();

    const asz_device_state &device() const { return state; }
    bool ok() const { return outcome == ASZ_OK; }
    asz_status status() const { return outcome; }

    /* These return ok(). */
    bool check(cudaError_t error, const char *what);
    bool fail(const char *what, const char *why);
    bool copy(void *to, const void *from, int64_t bytes, cudaMemcpyKind kind);
    bool wait();

    /* Device memory for the work queued here; NULL on failure. */
    template <class Element> Element *scratch(int64_t count) {
        return static_cast<Element *>(scratch_bytes(mul_saturated(count, sizeof(Element))));
    }

    /* Whether 32 bits hold every offset into the call's tensors, and so many items. */
    bool is_narrow(int64_t items) const {
        return call->fits_32_bits && items <= INT32_MAX && !state.limits.always_wide;
    }

  private:
    void *scratch_bytes(int64_t bytes);

    const asz_call *call;
    const asz_device_state &state;
    asz_status outcome = ASZ_OK;
    int callers_device = -1; /* if it must be restored */
    int taken = 0;
    void *blocks[3] = {};
};

#endif
