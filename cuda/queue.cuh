/* One call's use of the GPU. While it lives the context's device is the current one. It keeps the
 * first failure, after which it does nothing, so a sequence of steps needs one check at its end. */
#ifndef ASZ_CUDA_QUEUE_CUH
#define ASZ_CUDA_QUEUE_CUH

#include "device.cuh"

struct asz_queue {
    explicit asz_queue(const asz_call *of);
    asz_queue(const asz_call *of, asz_device_state &device);

    const asz_device_state &device() const { return state; }
    bool ok() const { return outcome == ASZ_OK; }
    asz_status status() const { return outcome; }

    /* These return ok(). */
    bool check(cudaError_t error, const char *what);
    bool fail(const char *what, const char *why);
    bool copy(void *to, const void *from, int64_t bytes, cudaMemcpyKind kind);
    bool wait();
    /* Refuses a call that will wait, if the stream is being captured in a graph. That leaves the
     * capture sound. */
    bool may_wait();

    /* Device memory that stays until cudaFree. NULL for no bytes, or on failure. */
    void *allocate(int64_t bytes);

    /* No route of a GPU's has a `prepare`, so the plan stays as it is. */
    const asz_route &route(const asz_route_table &table, const void *plan) const {
        return *asz_take_route(call, &table, const_cast<void *>(plan));
    }

    /* Whether 32 bits hold every offset into the call's tensors, and so many items. */
    bool is_narrow(int64_t items) const {
        return call->fits_32_bits && items <= INT32_MAX && !state.limits.always_wide;
    }

  private:
    template <class Element> friend class scratch;
    void *take(int64_t bytes);
    void give_back(void *block);
    bool is_captured();
    void *take_for_graph(int64_t bytes);

    const asz_call *call;
    asz_device_state &state;
    asz_context_scope scope;
    asz_status outcome = ASZ_OK;
};

/* Device memory for the work that is queued while it lives. NULL for no elements, or on failure. */
template <class Element> class scratch {
  public:
    scratch(asz_queue &of, int64_t count)
        : queue(of),
          elements(static_cast<Element *>(of.take(mul_saturated(count, sizeof(Element))))) {}
    scratch(const scratch &) = delete;
    scratch &operator=(const scratch &) = delete;
    ~scratch() { queue.give_back(elements); }

    Element *data() const { return elements; }

  private:
    asz_queue &queue;
    Element *elements;
};

/* How many elements a call's largest block may have. An eighth is left for its small ones. */
template <class Element> int64_t room_for(const asz_queue &queue) {
    return queue.device().limits.most_scratch / 8 * 7 / (int64_t)sizeof(Element);
}

#endif
